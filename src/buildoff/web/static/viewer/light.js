const towardSun = [-0.42, 0.76, 0.5];

/** The unit vector toward the sun, for every build: high, in front and to the left. */
export const SUN = towardSun.map((part) => part / Math.hypot(...towardSun));
