"""Colours the texels of faces: sun with cast shadows, sky with ambient occlusion, and edges."""

import numpy as np
from numpy.typing import NDArray

from buildoff.voxel.build import Build
from buildoff.voxel.render.camera import Floats, mix
from buildoff.voxel.render.faces import ACROSS, Faces, Indices, Solid
from buildoff.voxel.render.raster import TILE, Canvas, rasterize

SUN = np.array([0.66, 0.60, 0.50], np.float32)
SKY = np.array([0.56, 0.60, 0.68], np.float32)
SHEEN = 0.008
"""Light that even a black block gives back, so that its shape shows."""
CORNER_LIGHT = np.array([1, 0.70, 0.50, 0.36], np.float32)
"""By how many of the three cells about a corner are filled."""
MAX_SHADOW_MAP = 2048


class Shadows:
    """How near to the sun the first block is, along each of its rays."""

    def __init__(self, solid: Solid, sun: Floats, scale: float) -> None:
        faces = solid.facing(sun[2])
        flat = mix(sun[:2], faces.centres)
        low = flat.min(axis=1, keepdims=True) - 3
        span = float((flat.max(axis=1, keepdims=True) + 3 - low).max())
        scale = min(scale, MAX_SHADOW_MAP / span)
        side = (int(span * scale) // TILE + 2) * TILE
        self.canvas = Canvas(sun, scale, TILE / 2 - low * scale, side)
        self.toward = sun[2]
        depths = np.append(mix(self.toward, faces.centres), np.float32(-np.inf))
        self.nearest = depths.take(rasterize(faces, self.canvas).ravel() // 3)

    def lit(self, cells: Floats, offsets: Floats) -> NDArray[np.bool_]:
        """(offsets, cells): whether the sun reaches points inside the empty cells at `cells`."""
        steps = self.canvas.project(offsets) - self.canvas.shift
        x, y = (self.canvas.project(cells)[:, None] + steps[:, :, None]).astype(np.int32)
        # Whatever shades a cell is nearer the sun than the cell is, so no bias needs tuning.
        first: Floats = self.nearest.take(y * self.canvas.side + x)
        return first < mix(self.toward, cells) + 0.01


class Lighting:
    def __init__(
        self, build: Build, solid: Solid, camera: Floats, shadows: Shadows, texels: int
    ) -> None:
        self.build, self.solid, self.camera, self.shadows = build, solid, camera, shadows
        self.texels = texels
        self.across = (np.arange(texels, dtype=np.float32) + 0.5) / texels
        # Squaring stands in for sRGB's curve: the square root undoes it exactly.
        self.palette = (build.colors.T.astype(np.float32) / 255) ** 2 * (1 - SHEEN) + SHEEN

    def paint(self, faces: Faces, chosen: Indices, axis: int) -> NDArray[np.uint32]:
        """(chosen, texels**2): opaque RGBA for the chosen blocks' faces on one axis."""
        normal = np.zeros(3, np.float32)
        normal[axis] = np.sign(self.camera[2, axis])
        centres = faces.centres.take(chosen, axis=1)
        ahead = faces.cells.take(chosen) + int(normal[axis]) * self.solid.steps[axis]
        openness = self._openness(ahead, axis)
        sky = openness * (0.66 + 0.2 * normal[1] + 0.26 * (normal @ self.camera[2]))
        sun = self._sunshine(centres + normal[:, None], normal, axis) * (0.5 + 0.5 * openness)
        numbers = self.build.cells[tuple(centres.astype(np.intp))]
        colors, edges = self.palette.take(numbers - 1, axis=1), self._edges() * 255**2
        packed = np.full(sky.shape, 0xFF000000, np.uint32)
        for channel in range(3):
            light = (sky * SKY[channel] + sun * SUN[channel]) * colors[channel] * edges
            packed |= np.sqrt(np.minimum(light, 255**2)).astype(np.uint32) << 8 * channel
        return packed.T

    def _openness(self, ahead: Indices, axis: int) -> Floats:
        """(texels**2, faces): each corner's share of the sky, blended across the face."""
        u, v = (self.solid.steps[other] for other in ACROSS[axis])
        filled = self.solid.filled.view(np.uint8)
        sides = {step: filled.take(ahead + step) for step in (-u, u, -v, v)}
        corners = [
            sides[a] + sides[b] + (filled.take(ahead + (a + b)) | sides[a] & sides[b])
            for a in (-u, u)
            for b in (-v, v)
        ]
        blend = np.stack([1 - self.across, self.across], axis=1)
        return _spread(blend, CORNER_LIGHT.take(corners))

    def _sunshine(self, ahead: Floats, normal: Floats, axis: int) -> Floats:
        """(texels**2, faces): the sun's strength, with the edges of shadows softened."""
        strength = max(0, normal @ self.shadows.toward)
        if not strength:
            return np.zeros((1, 1), np.float32)
        samples = max(2, min(self.texels, 24))
        spots = (np.arange(samples, dtype=np.float32) + 0.5) / samples
        # Far enough above the face that the shadow map's coarse pixels do not land on it.
        lift = np.float32(min(0.5, 0.03 + 1.1 / self.shadows.canvas.scale) - 0.5)
        offsets = np.repeat(normal[:, None] * lift, samples**2, axis=1)
        offsets[ACROSS[axis], :] = np.stack([spots.repeat(samples), np.tile(spots, samples)]) - 0.5
        blur = np.exp(-(((self.across[:, None] - spots) * samples / 1.3) ** 2))
        blur /= blur.sum(axis=1, keepdims=True)
        return _spread(blur, self.shadows.lit(ahead, offsets) * np.float32(strength))

    def _edges(self) -> Floats:
        """(texels**2, 1): a faint line between blocks that are large enough to count."""
        line = np.ones(self.texels, np.float32)
        line[[0, -1]] -= np.clip((self.texels - 6) * 0.012, 0, 0.14)
        return np.minimum.outer(line, line).reshape(-1, 1)


def _spread(weights: Floats, samples: Floats) -> Floats:
    """(texels**2, faces) from a square of samples on each face, weighted along both its sides."""
    texels, side = weights.shape
    rows = mix(weights, samples.reshape(side, -1)).reshape(texels, side, -1)
    spread: Floats = np.einsum("vs,usn->uvn", weights, rows)
    return spread.reshape(texels**2, -1)
