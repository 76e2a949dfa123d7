// x^300 + x^155 + x^117 + x^89 + 1 is a multiple of the CRC's polynomial, and stays one when x stands for a shift by
// 16 bytes. So a 16-byte word can be removed by XORing it into four later words, until only 300 words are left.
import { WORKSPACE } from '../shared/workspace';

const POLYNOMIAL: u32 = 0xedb88320;
const SLICES: usize = 16;
const TABLE_BYTES: usize = 1024;
const RING_BYTES: usize = 300 * 16;
/** Where, in the workspace, the last 300 words removed are kept. The tables come before. */
const RING: usize = SLICES * TABLE_BYTES;
const REMAINDER: usize = RING + RING_BYTES;

let hasTables = false;

/** Entry n of table k is the CRC of byte n followed by k zeros. */
function buildTables(): void {
  for (let byte: u32 = 0; byte < 256; byte++) {
    let crc = byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (POLYNOMIAL * (crc & 1));
    store<u32>(WORKSPACE + (byte << 2), crc);
  }
  for (let at = WORKSPACE; at < WORKSPACE + RING - TABLE_BYTES; at += 4) {
    const crc = load<u32>(at);
    store<u32>(at, (crc >> 8) ^ lookUp(0, crc), TABLE_BYTES);
  }
  hasTables = true;
}

/** @inline */
function lookUp(table: usize, byte: u32): u32 {
  return load<u32>(WORKSPACE + table * TABLE_BYTES + ((byte & 255) << 2));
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

/** @inline */
function ringAt(position: usize): usize {
  return WORKSPACE + RING + (position % RING_BYTES);
}

/** Adds to each word from `from` to `to` the removed words that land on it; then removes it, or else keeps it. @inline */
function fold(start: usize, from: usize, to: usize, keeps: bool): void {
  for (let position = from; position < to; ) {
    const own = ringAt(position);
    const a = ringAt(position + 89 * 16);
    const b = ringAt(position + 117 * 16);
    const c = ringAt(position + 155 * 16);
    const input = start + position;
    const run = min(to - position, WORKSPACE + REMAINDER - max(max(own, a), max(b, c)));
    for (let at: usize = 0; at < run; at += 16) {
      const near = v128.xor(v128.xor(v128.load(a + at), v128.load(b + at)), v128.load(c + at));
      const word = v128.xor(v128.xor(v128.load(input + at), v128.load(own + at)), near);
      v128.store(own + at, keeps ? i32x4.splat(0) : word);
      if (keeps) v128.store(WORKSPACE + REMAINDER + position - from + at, word);
    }
    position += run;
  }
}

export function crc32(start: usize, size: usize, previous: i32): i32 {
  if (!hasTables) buildTables();
  let crc = <u32>~previous;
  let folded: usize = 0;
  if (size >= RING_BYTES + 1024) {
    folded = size & ~15;
    memory.fill(WORKSPACE + RING, 0, RING_BYTES);
    store<u32>(WORKSPACE + RING, crc);
    fold(start, 0, folded - RING_BYTES, false);
    fold(start, folded - RING_BYTES, folded, true);
    crc = byTables(WORKSPACE + REMAINDER, WORKSPACE + REMAINDER + RING_BYTES, 0);
  }
  return ~byTables(start + folded, start + size, crc);
}
