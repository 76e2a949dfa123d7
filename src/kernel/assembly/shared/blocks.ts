// Tests a block of values side by side, so that a loop can pass over the blocks that change nothing.

export const BLOCK_ROWS: u32 = 16;

/** Whether any of a block of signed integers, each with the bits of `flip` inverted, is greater than `best`. @inline */
export function hasGreater<T>(values: usize, flip: T, best: T): bool {
  const flips = v128.splat<T>(flip);
  const bests = v128.splat<T>(best);
  let found = i64x2.splat(0);
  for (let at: u32 = 0; at < BLOCK_ROWS * sizeof<T>(); at += 64) {
    found = v128.or(found, v128.gt<T>(v128.xor(v128.load(values + at), flips), bests));
    found = v128.or(found, v128.gt<T>(v128.xor(v128.load(values + at, 16), flips), bests));
    found = v128.or(found, v128.gt<T>(v128.xor(v128.load(values + at, 32), flips), bests));
    found = v128.or(found, v128.gt<T>(v128.xor(v128.load(values + at, 48), flips), bests));
  }
  return v128.any_true(found);
}
