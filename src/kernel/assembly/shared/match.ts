import { copyLoosely } from './copy';

// biome-ignore format: row n repeats the first n bytes of a vector
const REPEATS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
  0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1,
  0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0,
  0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3,
  0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0, 1, 2, 3, 4, 0,
  0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3,
  0, 1, 2, 3, 4, 5, 6, 0, 1, 2, 3, 4, 5, 6, 0, 1,
  0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 1, 2, 3, 4, 5, 6,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 0, 1, 2, 3, 4,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2, 3,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 1, 2,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 0, 1,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 0,
], 16);
/** By offset: the most whole repeats that fit in a vector, in bytes. */
const STRIDES = memory.data<u8>([16, 16, 16, 15, 16, 15, 12, 14, 16, 9, 10, 11, 12, 13, 14, 15]);

/** Repeats the bytes that start `offset` (1 or more) before `target`. May write 16 bytes too many. @inline */
export function copyMatch(target: usize, offset: usize, size: usize): void {
  if (offset >= 16) {
    copyLoosely(target, target - offset, size);
  } else {
    const pattern = i8x16.swizzle(v128.load(target - offset), v128.load(offset << 4, REPEATS));
    const stride = <usize>load<u8>(offset, STRIDES);
    let at: usize = 0;
    do {
      v128.store(target + at, pattern);
      at += stride;
    } while (at < size);
  }
}

/** Copies a literal of any length. May touch 32 bytes past both blocks. @inline */
export function copyLiteral(target: usize, source: usize, size: usize): void {
  v128.store(target, v128.load(source));
  for (let at: usize = 16; at < size; at += 32) {
    v128.store(target + at, v128.load(source + at));
    v128.store(target + at, v128.load(source + at, 16), 16);
  }
}

/** For a literal of up to 16 bytes, and a match of up to 32 that ends before the literal starts. @inline */
export function copyShortSequence(target: usize, literal: usize, match: usize, offset: usize): void {
  // Loading first spares the processor a wait for the literal's store, in columns where each value repeats the last.
  const first = v128.load(match - offset);
  const second = v128.load(match - offset, 16);
  v128.store(target, v128.load(literal));
  v128.store(match, first);
  v128.store(match, second, 16);
}

/** Copies a literal and the match that follows it. May write 32 bytes too many. @inline */
export function copySequence(target: usize, literal: usize, literalSize: usize, offset: usize, size: usize): void {
  const match = target + literalSize;
  // One test of signs is faster than three comparisons.
  if (<i32>((16 - literalSize) | (32 - size) | (offset - literalSize - size)) >= 0) {
    copyShortSequence(target, literal, match, offset);
  } else {
    copyLiteral(target, literal, literalSize);
    copyMatch(match, offset, size);
  }
}
