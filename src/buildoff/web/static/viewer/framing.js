// The framing rule: as near as the camera can be while the build, turned any way about its
// vertical axis, stays in view. An outline is that turned shape: `radii[n]` at `n * step` blocks up.

export const FIELD_OF_VIEW = 28;
const FILL = 0.92;

export function meshOutline(corners, [width, height, depth]) {
  const radii = new Float32Array(height + 1);
  for (let at = 0; at < corners.length; at += 4) {
    const [x, z] = [corners[at] - width / 2, corners[at + 2] - depth / 2];
    radii[corners[at + 1]] = Math.max(radii[corners[at + 1]], Math.sqrt(x * x + z * z));
  }
  return { radii, step: 1 };
}

export function boxOutline({ min, max }) {
  const radius = Math.hypot(max[0] - min[0], max[2] - min[2]) / 2;
  return { radii: [radius, radius], step: max[1] - min[1] };
}

/**
 * The camera's `distance` from the middle of the outline, and the `rise` along the camera's own up
 * that centres the picture. Each edge of the view is a plane, pushed in until it touches a ring.
 */
export function fit({ radii, step }, pitch, aspect) {
  const [sin, cos] = [Math.sin(pitch), Math.cos(pitch)];
  const tall = FILL * Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
  const wide = tall * aspect;
  const reach = (perHeight, perRadius) =>
    radii.reduce((far, radius, ring) => {
      const y = (ring - (radii.length - 1) / 2) * step;
      return Math.max(far, y * perHeight + radius * Math.abs(perRadius));
    }, -Infinity);
  const top = reach(tall * sin + cos, tall * cos - sin);
  const bottom = reach(tall * sin - cos, tall * cos + sin);
  const side = reach(wide * sin, Math.hypot(1, wide * cos));
  return { distance: Math.max((top + bottom) / (2 * tall), side / wide), rise: (top - bottom) / 2 };
}
