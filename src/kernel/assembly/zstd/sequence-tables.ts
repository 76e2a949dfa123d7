// The three codes of a block's sequences (RFC 8878, 3.1.1.3.2).
import { accuracyAt, buildTable, clearCounts, readCounts, setCount, tableAt } from './fse';

export const LITERAL_LENGTHS: usize = 0;
export const OFFSETS: usize = 1;
export const MATCH_LENGTHS: usize = 2;

const PREDEFINED = 0;
const ONE_SYMBOL = 1;
const DESCRIBED = 2;

const SYMBOL_COUNTS = memory.data<u8>([36, 32, 53]);
const FIRST_SYMBOLS = memory.data<u8>([0, 36, 68]);
const FIRST_VALUES = memory.data<u8>([0, 1, 3]);
// biome-ignore format: one code after another
const EXTRA_BITS = memory.data<u8>([
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31,
  0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0,
    1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
]);
// biome-ignore format: one code after another
const PREDEFINED_COUNTS = memory.data<i8>([
  4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, -1, -1, -1, -1,
  1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, 0, 0, 0,
  1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1, -1,
]);
/** By code: the accuracy of its table, or -1 while the frame has given none. */
const ACCURACIES = memory.data(4);

export function forgetTables(): void {
  store<i32>(ACCURACIES, -1);
}

/** @inline */
export function accuracyOf(code: usize): i32 {
  return load<i8>(code, ACCURACIES);
}

function readTable(code: usize, mode: i32, start: usize, end: usize): usize {
  const symbols = <i32>load<u8>(code, SYMBOL_COUNTS);
  const first = <usize>load<u8>(code, FIRST_SYMBOLS);
  let accuracy = 0;
  let stop = start;
  if (mode === PREDEFINED) {
    accuracy = code === OFFSETS ? 5 : 6;
    for (let symbol = 0; symbol < symbols; symbol++) setCount(symbol, load<i8>(first + symbol, PREDEFINED_COUNTS));
  } else if (mode === ONE_SYMBOL) {
    if (++stop > end || <i32>load<u8>(start) >= symbols) return 0;
    clearCounts();
    setCount(load<u8>(start), 1);
  } else if (mode === DESCRIBED) {
    accuracy = accuracyAt(start);
    stop = readCounts(start, end, symbols, code === OFFSETS ? 8 : 9);
    if (stop === 0) return 0;
  } else {
    return accuracyOf(code) < 0 ? 0 : start;
  }
  store<i8>(code, accuracy, ACCURACIES);
  buildTable(tableAt(code), accuracy, symbols, EXTRA_BITS + first, load<u8>(code, FIRST_VALUES));
  return stop;
}

/** Reads the byte of modes and the tables that it announces. Returns their end, or 0 if they are damaged. */
export function readTables(start: usize, end: usize): usize {
  const modes = <i32>load<u8>(start);
  if (start >= end || modes & 3) return 0;
  let at = start + 1;
  for (let code = 0; code < 3 && at !== 0; code++) at = readTable(code, (modes >> (6 - 2 * code)) & 3, at, end);
  return at;
}
