// x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and stays one when x stands for a shift by
// 4 bytes. So a 4-byte word can be removed by XORing it into four later words, until only 300 words are left.
import { WORKSPACE } from '../shared/workspace';

const POLYNOMIAL: u32 = 0xedb88320;
const SLICES: usize = 16;
const TABLE_BYTES: usize = 1024;
const SPAN_BYTES: usize = 300 * 4;
const STEP_BYTES: usize = 8192;
/** The last 300 words removed, then those that the current step removes. The tables come before. */
const REMOVED: usize = WORKSPACE + SLICES * TABLE_BYTES;
const REMAINDER: usize = REMOVED + SPAN_BYTES + STEP_BYTES;

let hasTables = false;

/** Entry n of table k is the CRC of byte n followed by k zeros. */
function buildTables(): void {
  for (let byte: u32 = 0; byte < 256; byte++) {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (POLYNOMIAL * (crc & 1));
    store<u32>(WORKSPACE + (byte << 2), crc);
  }
  for (let at = WORKSPACE; at < REMOVED - TABLE_BYTES; at += 4) {
    const crc = load<u32>(at);
    store<u32>(at, (crc >> 8) ^ lookUp(0, crc), TABLE_BYTES);
  }
  hasTables = true;
}

/** @inline */
function lookUp(table: usize, byte: u32): u32 {
  return load<u32>(table * TABLE_BYTES + ((byte & 255) << 2), WORKSPACE);
}

/** @inline */
function lookUpWord(table: usize, word: u32): u32 {
  const low = lookUp(table + 3, word) ^ lookUp(table + 2, word >> 8);
  return low ^ (lookUp(table + 1, word >> 16) ^ lookUp(table, word >> 24));
}

function byTables(at: usize, end: usize, crc: u32): u32 {
  for (; end - at >= 16; at += 16) {
    const later = lookUpWord(8, load<u32>(at, 4)) ^ lookUpWord(4, load<u32>(at, 8)) ^ lookUpWord(0, load<u32>(at, 12));
    crc = later ^ lookUpWord(12, load<u32>(at) ^ crc);
  }
  for (; at < end; at++) crc = (crc >> 8) ^ lookUp(0, crc ^ load<u8>(at));
  return crc;
}

/** Adds to each word of the input the removed words that land on it. */
function fold(input: usize, size: usize, target: usize): void {
  for (let at: usize = 0; at < size; at += 16) {
    const far = v128.xor(v128.load(at, REMOVED), v128.load(at, REMOVED + 89 * 4));
    const near = v128.xor(v128.load(at, REMOVED + 117 * 4), v128.load(at, REMOVED + 155 * 4));
    v128.store(target + at, v128.xor(v128.xor(v128.load(input + at), far), near));
  }
}

export function crc32(start: usize, size: usize, previous: i32): i32 {
  if (!hasTables) buildTables();
  let crc = <u32>~previous;
  let folded: usize = 0;
  if (size >= SPAN_BYTES + 512) {
    folded = size & ~15;
    const last = start + folded - SPAN_BYTES;
    memory.fill(REMOVED, 0, SPAN_BYTES);
    store<u32>(REMOVED, crc);
    for (let at = start; at < last; ) {
      const step = min(STEP_BYTES, last - at);
      fold(at, step, REMOVED + SPAN_BYTES);
      memory.copy(REMOVED, REMOVED + step, SPAN_BYTES);
      at += step;
    }
    memory.fill(REMOVED + SPAN_BYTES, 0, SPAN_BYTES);
    fold(last, SPAN_BYTES, REMAINDER);
    crc = byTables(REMAINDER, REMAINDER + SPAN_BYTES, 0);
  }
  return ~byTables(start + folded, start + size, crc);
}
