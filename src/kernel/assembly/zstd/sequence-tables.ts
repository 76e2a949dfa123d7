// The three codes of a block's sequences (RFC 8878, 3.1.1.3.2).
import {
  DESCRIBED,
  EXTRA_BITS,
  FIRST_SYMBOLS,
  FIRST_VALUES,
  maxAccuracy,
  ONE_SYMBOL,
  PREDEFINED,
  PREDEFINED_COUNTS,
  predefinedAccuracy,
  SYMBOL_COUNTS,
} from '../shared/zstd';
import { accuracyAt, buildTable, clearCounts, readCounts, setCount, tableAt } from './fse';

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
    accuracy = predefinedAccuracy(code);
    for (let symbol = 0; symbol < symbols; symbol++) setCount(symbol, load<i8>(first + symbol, PREDEFINED_COUNTS));
  } else if (mode === ONE_SYMBOL) {
    if (++stop > end || <i32>load<u8>(start) >= symbols) return 0;
    clearCounts();
    setCount(load<u8>(start), 1);
  } else if (mode === DESCRIBED) {
    accuracy = accuracyAt(start);
    stop = readCounts(start, end, symbols, maxAccuracy(code));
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
