// Sums, and lengths that are laid end to end.

export const total = (numbers: readonly number[]): number => numbers.reduce((sum, number) => sum + number, 0);

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));

/** The whole numbers from `start` up to, but without, `end`. */
export const range = (start: number, end: number): number[] => Array.from({ length: end - start }, (_, i) => start + i);

/** Where each span starts, and then where the last one ends. */
export function startsOf(lengths: readonly number[]): number[] {
  const starts = [0];
  for (const length of lengths) starts.push(starts.at(-1)! + length);
  return starts;
}

/** The place of the span that holds `position`, or of the nearest. `starts` is as `startsOf` gives it. */
export const spanAt = (starts: readonly number[], position: number): number =>
  clamp(
    starts.findLastIndex((start) => start <= position),
    0,
    starts.length - 2,
  );
