// The height of a line through points, and draws from the area under it.
import { firstAbove } from '../run/shares.js';
import type { Points } from './drawing.js';

export const INTERPOLATIONS = ['linear', 'step', 'smooth'] as const;
export type Interpolation = (typeof INTERPOLATIONS)[number];

/** The straight pieces that stand for a smooth one, when its area is measured. */
const SMOOTH_PIECES = 32;

/** Slopes at the points that keep a cubic from overshooting, by Fritsch and Butland's weighted harmonic mean. */
function monotoneSlopes(xs: Float64Array, ys: Float64Array): Float64Array {
  const width = (i: number): number => xs[i + 1] - xs[i];
  const secant = (i: number): number => (ys[i + 1] - ys[i]) / width(i);
  return xs.map((_, i) => {
    const [before, after] = [secant(i - 1), secant(i)];
    // At either end, and at a vertical jump, there is only one side.
    if (!Number.isFinite(before) || !Number.isFinite(after)) return [before, after].find(Number.isFinite) ?? 0;
    if (before * after <= 0) return 0;
    const [left, right] = [2 * width(i) + width(i - 1), width(i) + 2 * width(i - 1)];
    return (left + right) / (left / before + right / after);
  });
}

/** Beyond its ends, a line keeps their heights. */
export function curveThrough(points: Points, interpolation: Interpolation): (x: number) => number {
  const [xs, ys] = [Float64Array.from(points.xs), Float64Array.from(points.ys)];
  const slopes = monotoneSlopes(xs, ys);
  const last = xs.length - 1;
  return (x) => {
    if (x >= xs[last]) return ys[last];
    if (x < xs[0]) return ys[0];
    const i = firstAbove(xs, x) - 1;
    if (interpolation === 'step') return ys[i];
    const width = xs[i + 1] - xs[i];
    const rise = ys[i + 1] - ys[i];
    const t = (x - xs[i]) / width;
    if (interpolation === 'linear') return ys[i] + rise * t;
    return ys[i] + rise * t * t * (3 - 2 * t) + width * t * (1 - t) * (slopes[i] * (1 - t) - slopes[i + 1] * t);
  };
}

/** Gives the x that has some fraction of the area between the line and `floor` to its left. */
export function quantilesUnder(
  points: Points,
  interpolation: Interpolation,
  floor: number,
): (fraction: number) => number {
  const { xs, ys } = points;
  const heightAt = curveThrough(points, interpolation);
  const count = interpolation === 'smooth' ? SMOOTH_PIECES : 1;
  const pieces = xs.slice(1).flatMap((end, i) =>
    Array.from({ length: end > xs[i] ? count : 0 }, (_, piece) => {
      const width = (end - xs[i]) / count;
      const x = xs[i] + width * piece;
      const right = interpolation === 'step' ? ys[i] : piece === count - 1 ? ys[i + 1] : heightAt(x + width);
      return { x, width, left: Math.max(heightAt(x) - floor, 0), right: Math.max(right - floor, 0) };
    }),
  );
  let total = 0;
  const areas = Float64Array.from(pieces, ({ width, left, right }) => (total += (width * (left + right)) / 2));
  if (total === 0) return (fraction) => xs[0] + fraction * (xs[xs.length - 1] - xs[0]);
  return (fraction) => {
    const index = firstAbove(areas, fraction * total);
    const { x, width, left, right } = pieces[index];
    const before = index > 0 ? areas[index - 1] : 0;
    const share = (fraction * total - before) / (areas[index] - before);
    // The root of the quadratic for a trapezoid's area, in the form that also holds for a level top.
    return (
      x +
      ((width * share * (left + right)) / (left + Math.sqrt(left * left + share * (right * right - left * left))) || 0)
    );
  };
}
