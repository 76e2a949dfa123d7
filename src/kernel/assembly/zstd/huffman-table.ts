// The Huffman code of a block's literals (RFC 8878, 4.2.1).
import { CODE_BITS } from '../shared/zstd';
import { bitsAt, endMark, fieldAt } from './bits';
import { accuracyAt, BASE, buildTable, nextState, readCounts, STATE_BITS, tableAt } from './fse';

/** By the next 11 bits of a stream: the symbol that they start with, and the length of its code. */
export const SYMBOLS = memory.data(2048 + 16, 16);
export const LENGTHS = memory.data(2048 + 16, 16);

const WEIGHTS = memory.data(256 + 16);
/** By weight: how many symbols have it, and then where the next of them goes in SORTED. */
const RANKS = memory.data(16 * 4);
const SORTED = memory.data(256);
const NO_EXTRA_BITS = memory.data(16);

/** Returns how many weights there are, or 0 if they are damaged. */
function readCodedWeights(start: usize, end: usize): i32 {
  const stream = readCounts(start, end, CODE_BITS + 1, 6);
  if (stream === 0 || stream === end) return 0;
  const accuracy = accuracyAt(start);
  buildTable(tableAt(3), accuracy, CODE_BITS + 1, NO_EXTRA_BITS, 0);
  let position = endMark(stream, end - stream) - 2 * accuracy;
  if (position < 0) return 0;
  let state = tableAt(3) + (fieldAt(stream, position + accuracy, accuracy) << 4);
  let other = tableAt(3) + (fieldAt(stream, position, accuracy) << 4);
  for (let count = 0; count < 255; ) {
    store<u8>(count++, load<u8>(state, BASE), WEIGHTS);
    if (position < 0) return count;
    position -= load<u8>(state, STATE_BITS);
    const next = nextState(state, bitsAt(stream, position) << 4);
    state = other;
    other = next;
  }
  return 0;
}

/** Adds the last weight, which the others imply, and fills the table. */
function buildCode(count: i32): bool {
  memory.fill(RANKS, 0, 16 * 4);
  let total = 0;
  for (let symbol = 0; symbol < count; symbol++) total += (1 << load<u8>(symbol, WEIGHTS)) >> 1;
  const longest = 32 - clz(total);
  const rest = (1 << longest) - total;
  if (total === 0 || longest > CODE_BITS || popcnt(rest) !== 1) return false;
  store<u8>(count, ctz(rest) + 1, WEIGHTS);

  for (let symbol = 0; symbol <= count; symbol++) {
    const rank = RANKS + ((<usize>load<u8>(symbol, WEIGHTS)) << 2);
    store<i32>(rank, load<i32>(rank) + 1);
  }
  for (let weight = 0, before = 0; weight <= longest; weight++) {
    const symbols = load<i32>(weight << 2, RANKS);
    store<i32>(weight << 2, before, RANKS);
    before += symbols;
  }
  for (let symbol = 0; symbol <= count; symbol++) {
    const rank = RANKS + ((<usize>load<u8>(symbol, WEIGHTS)) << 2);
    store<u8>(load<i32>(rank), symbol, SORTED);
    store<i32>(rank, load<i32>(rank) + 1);
  }
  for (let index = load<i32>(RANKS), entry = 0; index <= count; index++) {
    const symbol = load<u8>(index, SORTED);
    const length = longest + 1 - <i32>load<u8>(symbol, WEIGHTS);
    const stop = entry + (1 << (CODE_BITS - length));
    for (; entry < stop; entry += 16) {
      v128.store(entry, i8x16.splat(<i8>symbol), SYMBOLS);
      v128.store(entry, i8x16.splat(<i8>length), LENGTHS);
    }
    entry = stop;
  }
  return true;
}

/** Reads the description of a code. Returns its end, or 0 if it is damaged. */
export function readHuffmanTable(start: usize, end: usize): usize {
  const header = <i32>load<u8>(start);
  let count = header - 127;
  const stop = start + 1 + <usize>(count > 0 ? (count + 1) >> 1 : header);
  if (stop > end) return 0;
  if (count <= 0) count = readCodedWeights(start + 1, stop);
  else for (let at = 0; at < count; at++) store<u8>(at, fieldAt(start + 1, (at ^ 1) << 2, 4), WEIGHTS);
  return buildCode(count) ? stop : 0;
}
