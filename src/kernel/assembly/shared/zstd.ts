// What Zstandard's encoder and decoder both know of the format (RFC 8878).

export const MAGIC: u32 = 0xfd2fb528;
export const SINGLE_SEGMENT: usize = 0x20;
export const MAX_BLOCK_BYTES: usize = 128 * 1024;
/** The longest Huffman code. */
export const CODE_BITS = 11;

/** The kinds of block, and of a block's literals. */
export const RAW = 0;
export const ONE_BYTE = 1;
export const COMPRESSED = 2;

/** The three codes of a block's sequences (3.1.1.3.2). */
export const LITERAL_LENGTHS: usize = 0;
export const OFFSETS: usize = 1;
export const MATCH_LENGTHS: usize = 2;

/** How a block gives the table of a code. */
export const PREDEFINED = 0;
export const ONE_SYMBOL = 1;
export const DESCRIBED = 2;

export const SYMBOL_COUNTS = memory.data<u8>([36, 32, 53]);
export const FIRST_SYMBOLS = memory.data<u8>([0, 36, 68]);
export const FIRST_VALUES = memory.data<u8>([0, 1, 3]);
// biome-ignore format: one code after another
export const EXTRA_BITS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
// biome-ignore format: one code after another
export const PREDEFINED_COUNTS = memory.data<i8>([
  4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
  1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0, 0, 0,
  1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
]);

/** @inline */
export function predefinedAccuracy(code: usize): i32 {
  return code === OFFSETS ? 5 : 6;
}

/** @inline */
export function maxAccuracy(code: usize): i32 {
  return code === OFFSETS ? 8 : 9;
}

/**
 * Gives each state of a finite state entropy table its symbol, as a byte (4.1.1). `counts` has an i16 for each symbol:
 * how many states it has, or -1 for one state of less than the usual probability.
 */
export function spreadSymbols(counts: usize, symbols: i32, accuracy: i32, target: usize): void {
  const size = 1 << accuracy;
  let usual = size;
  for (let symbol = 0; symbol < symbols; symbol++) {
    if (load<i16>(counts + (symbol << 1)) < 0) store<u8>(target + --usual, symbol);
  }
  const step = (size >> 1) + (size >> 3) + 3;
  for (let symbol = 0, state = 0; symbol < symbols; symbol++) {
    for (let left = <i32>load<i16>(counts + (symbol << 1)); left > 0; left--) {
      store<u8>(target + state, symbol);
      do state = (state + step) & (size - 1);
      while (state >= usual);
    }
  }
}
