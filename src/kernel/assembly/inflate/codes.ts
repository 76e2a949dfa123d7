// The Huffman codes of a deflate block (RFC 1951, section 3.2), as tables that the next bits of the stream index.
import { WORKSPACE } from '../shared/workspace';

// An entry has its code's length in bits 0 to 3, its count of extra bits in 4 to 7, a kind, and a value from bit 16 on.
export const LITERAL: u32 = 1 << 8;
export const MATCH: u32 = 1 << 9;
export const END_OF_BLOCK: u32 = 1 << 10;

/** Longer codes are rare, and are found by a search. Their entries in the table are 0. */
export const TABLE_BITS: u32 = 11;
const LONGEST_CODE: u32 = 15;
/** No code of a code length is longer, so that table ends here. */
export const CODE_LENGTH_BITS: u32 = 7;

// A code is its table, the number of symbols of each length, and the entries in the order of their codes.
const COUNTS: usize = 4 << TABLE_BITS;
const SORTED: usize = COUNTS + 64;
const CODE_BYTES: usize = SORTED + 288 * 4;

export const LITERALS_AND_LENGTHS: usize = WORKSPACE;
export const DISTANCES: usize = WORKSPACE + CODE_BYTES;
export const CODE_LENGTHS: usize = WORKSPACE + 2 * CODE_BYTES;
const NEXT_PLACES: usize = WORKSPACE + 3 * CODE_BYTES;
/** A byte for each symbol. */
export const LENGTHS: usize = NEXT_PLACES + 64;

/** The symbols that the fixed codes have but no stream may use get no kind. */
function meaningOf(code: usize, symbol: u32): u32 {
  if (code === DISTANCES) {
    const extra = symbol < 4 ? 0 : (symbol >> 1) - 1;
    const distance = symbol < 4 ? symbol + 1 : ((2 + (symbol & 1)) << extra) + 1;
    return symbol < 30 ? MATCH | (extra << 4) | (distance << 16) : 0;
  }
  if (symbol < 256) return LITERAL | (symbol << 16);
  if (symbol === 256) return END_OF_BLOCK;
  if (symbol >= 285) return symbol === 285 ? MATCH | (258 << 16) : 0;
  const rank = symbol - 257;
  const extra = rank < 8 ? 0 : (rank >> 2) - 1;
  const length = rank < 8 ? rank + 3 : ((4 + (rank & 3)) << extra) + 3;
  return MATCH | (extra << 4) | (length << 16);
}

/** The table starts with the entries of one bit, and is doubled for each further bit. */
function fillTable(code: usize, bits: u32): void {
  store<u64>(code, 0);
  let sorted = code + SORTED;
  // The stream gives a code from its highest bit down, so the index counts up with its bits reversed.
  let index: u32 = 0;
  for (let length: u32 = 1; length <= bits; length++) {
    const half: usize = 2 << length;
    if (length === 2) store<u64>(code, load<u64>(code), 8);
    else if (length > 2) for (let at = code; at < code + half; at += 16) v128.store(at + half, v128.load(at));
    for (let left = load<u32>(code + length * 4, COUNTS); left > 0; left--, sorted += 4) {
      store<u32>(code + index * 4, load<u32>(sorted));
      let bit: u32 = 1 << (length - 1);
      for (; index & bit; bit >>= 1) index ^= bit;
      index |= bit;
    }
  }
}

/** Makes `code` from its symbols' lengths. Returns false for lengths that zlib refuses too. */
export function buildCode(code: usize, lengths: usize, symbols: u32): bool {
  memory.fill(code + COUNTS, 0, 64);
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const counter = code + <usize>load<u8>(lengths + symbol) * 4;
    if (counter !== code) store<u32>(counter, load<u32>(counter, COUNTS) + 1, COUNTS);
  }
  let unused = 1;
  let used: u32 = 0;
  for (let length: u32 = 1; length <= LONGEST_CODE; length++) {
    const count = load<u32>(code + length * 4, COUNTS);
    store<u32>(NEXT_PLACES + length * 4, used);
    used += count;
    unused = unused * 2 - count;
    if (unused < 0) return false;
  }
  // A code may leave bit patterns unused only if it is empty, or has a single symbol of one bit.
  if (unused > 0 && (code === CODE_LENGTHS || used !== load<u32>(code + 4, COUNTS))) return false;
  for (let symbol: u32 = 0; symbol < symbols; symbol++) {
    const length = <u32>load<u8>(lengths + symbol);
    if (length === 0) continue;
    const place = load<u32>(NEXT_PLACES + length * 4);
    store<u32>(NEXT_PLACES + length * 4, place + 1);
    store<u32>(code + place * 4, meaningOf(code, symbol) | length, SORTED);
  }
  fillTable(code, code === CODE_LENGTHS ? CODE_LENGTH_BITS : TABLE_BITS);
  return true;
}

/** The entry of the code that `bits` start with, or 0 if there is none. */
export function searchCode(code: usize, bits: u32): u32 {
  let rank: u32 = 0;
  let shorter: u32 = 0;
  for (let length: u32 = 1; length <= LONGEST_CODE; length++, bits >>= 1) {
    const count = load<u32>(code + length * 4, COUNTS);
    rank = rank * 2 + (bits & 1);
    if (rank < count) return load<u32>(code + (shorter + rank) * 4, SORTED);
    rank -= count;
    shorter += count;
  }
  return 0;
}
