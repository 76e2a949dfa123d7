// Finite state entropy tables (RFC 8878, 4.1). A state is where its entry lies in the workspace, and has these fields.
import { WORKSPACE } from '../shared/workspace';
import { spreadSymbols } from '../shared/zstd';
import { fieldAt } from './bits';

/** The least value of the state's symbol, to which extra bits are added. */
export const BASE: usize = WORKSPACE;
export const EXTRA_MASK: usize = WORKSPACE + 4;
/** The least next state, to which state bits are added. Like their mask, it counts bytes. */
const NEXT: usize = WORKSPACE + 8;
const STATE_MASK: usize = WORKSPACE + 10;
export const EXTRA_BITS: usize = WORKSPACE + 12;
export const STATE_BITS: usize = WORKSPACE + 13;
/** The extra bits and the state bits together. */
export const ALL_BITS: usize = WORKSPACE + 14;

const MAX_SYMBOLS = 64;
const TABLE_BYTES: usize = 512 * 16;
/** Four tables, and room for the symbols' templates and places while one is built. */
export const TABLES_BYTES: usize = TABLE_BYTES * 5;
/** How many states each symbol has, as i16; -1 stands for one state of less than the usual probability. */
const COUNTS = memory.data(MAX_SYMBOLS * 2);

/** Tables 0 to 2 serve the sequences, and 3 the Huffman weights. @inline */
export function tableAt(index: usize): usize {
  return index * TABLE_BYTES;
}

/** The state bits start at bit 4, as an entry has 16 bytes. @inline */
export function nextState(state: usize, bits: u64): usize {
  return <u32>load<u16>(state, NEXT) + (<u32>bits & load<u16>(state, STATE_MASK));
}

/** @inline */
export function setCount(symbol: i32, count: i32): void {
  store<i16>(symbol << 1, count, COUNTS);
}

export function clearCounts(): void {
  for (let at: usize = 0; at < <usize>MAX_SYMBOLS * 2; at += 16) v128.store(at, i32x4.splat(0), COUNTS);
}

/** The accuracy that a description states. @inline */
export function accuracyAt(start: usize): i32 {
  return (load<u8>(start) & 15) + 5;
}

/** Reads the counts in a table's description. Returns its end, or 0 if it is damaged. */
export function readCounts(start: usize, end: usize, symbols: i32, maxAccuracy: i32): usize {
  if (start >= end || accuracyAt(start) > maxAccuracy) return 0;
  clearCounts();
  const limit = (<i32>(end - start)) << 3;
  let position = 4;
  let remaining = 1 << accuracyAt(start);
  for (let symbol = 0; remaining > 0; symbol++) {
    if (symbol >= symbols || position > limit) return 0;
    const width = 31 - clz(remaining + 1);
    const shortValues = (2 << width) - remaining - 2;
    let value = fieldAt(start, position, width);
    if (value >= shortValues) {
      value += select((1 << width) - shortValues, 0, fieldAt(start, position + width, 1));
      position++;
    }
    position += width;
    setCount(symbol, value - 1);
    remaining -= abs(value - 1);
    for (let zeros = value === 1 ? 3 : 0; zeros === 3 && position <= limit; position += 2) {
      zeros = fieldAt(start, position, 2);
      symbol += zeros;
    }
  }
  return position > limit ? 0 : start + <usize>((position + 7) >> 3);
}

/**
 * Builds a table from the counts. Symbol 0 stands for `firstValue`, and each next symbol for the first value that
 * the one before cannot reach with its `extraBits`.
 */
export function buildTable(table: usize, accuracy: i32, symbols: i32, extraBits: usize, firstValue: u32): void {
  const size = 1 << accuracy;
  const templates = tableAt(4);
  const spread = WORKSPACE + templates + (MAX_SYMBOLS << 4);
  spreadSymbols(COUNTS, symbols, accuracy, spread);
  let value = firstValue;
  for (let symbol = 0; symbol < symbols; symbol++) {
    const count = <i32>load<i16>(symbol << 1, COUNTS);
    const bits = <u32>load<u8>(extraBits + symbol);
    const template = templates + (symbol << 4);
    store<u32>(template, value, BASE);
    store<u32>(template, (1 << bits) - 1, EXTRA_MASK);
    store<u32>(template, abs(count), NEXT);
    store<u8>(template, bits, EXTRA_BITS);
    value += 1 << bits;
  }
  for (let state = 0; state < size; state++) {
    const entry = table + (state << 4);
    const template = templates + ((<usize>load<u8>(spread + state)) << 4);
    const rank = load<i32>(template, NEXT);
    const bits = accuracy - 31 + clz(rank);
    store<i32>(template, rank + 1, NEXT);
    const extra = <i32>load<u8>(template, EXTRA_BITS);
    store<u64>(entry, load<u64>(template, BASE), BASE);
    store<u32>(entry, (table + (((rank << bits) - size) << 4)) | (((1 << bits) - 1) << 20), NEXT);
    store<u32>(entry, extra | (bits << 8) | ((extra + bits) << 16), EXTRA_BITS);
  }
}
