// Scalar helpers.

export const RADIANS_PER_DEGREE = Math.PI / 180;

export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}
