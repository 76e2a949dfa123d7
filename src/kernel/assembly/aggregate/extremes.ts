// The row of the least or the greatest value of each group. `rows` starts as -1 for each; the first of equals wins.
import { BLOCK_ROWS, hasGreater } from '../shared/blocks';
import { compareInOrder, FLOAT, numberKey } from '../shared/order';
import { isOneRun } from './runs';

/** Signed 64-bit integers that order as values of up to 8 bytes do, and are equal where they are. */
export function numberKeys(order: u32, width: u32, values: usize, count: u32, keys: usize): void {
  if (order === FLOAT && width === 8) {
    // As `floatKey`, two at a time.
    for (let at: usize = 0; at < count << 3; at += 16) {
      const doubles = v128.load(values + at);
      const signs = i64x2.shr_s(doubles, 63);
      const ordered = i64x2.sub(v128.xor(f64x2.abs(doubles), signs), signs);
      v128.store(keys + at, v128.bitselect(ordered, i64x2.splat(i64.MAX_VALUE), f64x2.eq(doubles, doubles)));
    }
  } else for (let i: u32 = 0; i < count; i++) store<i64>(keys + (i << 3), numberKey(order, width, values + i * width));
}

/** For signed integers of 4 or 8 bytes. `direction` is 1 for the greatest and -1 for the least. */
function extremeIntegersAs<T>(
  values: usize,
  groups: usize,
  count: u32,
  direction: i32,
  bests: usize,
  rows: usize,
): void {
  const flip = <T>(direction >> 1);
  for (let first: u32 = 0; first < count; first += BLOCK_ROWS) {
    const only = load<u32>(groups + (first << 2));
    const isKnownRun = isOneRun(groups + (first << 2)) && load<i32>(rows + (only << 2)) >= 0;
    if (isKnownRun && !hasGreater<T>(values + first * sizeof<T>(), flip, load<T>(bests + only * sizeof<T>()))) continue;
    for (let i = first; i < min(first + BLOCK_ROWS, count); i++) {
      const group = load<u32>(groups + (i << 2));
      const value = load<T>(values + i * sizeof<T>()) ^ flip;
      if (value > load<T>(bests + group * sizeof<T>()) || load<i32>(rows + (group << 2)) < 0) {
        store<T>(bests + group * sizeof<T>(), value);
        store<u32>(rows + (group << 2), i);
      }
    }
  }
}

export function extremeIntegers(
  values: usize,
  width: u32,
  groups: usize,
  count: u32,
  direction: i32,
  bests: usize,
  rows: usize,
): void {
  if (width === 4) extremeIntegersAs<i32>(values, groups, count, direction, bests, rows);
  else extremeIntegersAs<i64>(values, groups, count, direction, bests, rows);
}

export function extremeValues(
  order: u32,
  values: usize,
  width: u32,
  groups: usize,
  count: u32,
  direction: i32,
  rows: usize,
): void {
  for (let i: u32 = 0; i < count; i++) {
    const row = rows + (load<u32>(groups + (i << 2)) << 2);
    const best = load<i32>(row);
    if (best < 0 || compareInOrder(order, width, values + i * width, values + best * width) * direction > 0) {
      store<u32>(row, i);
    }
  }
}

/** Flags the groups that have a row, and gives the others row 0. */
export function flagFound(rows: usize, count: u32, flags: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const row = load<i32>(rows + (i << 2));
    store<u8>(flags + i, <u32>(row >= 0));
    store<i32>(rows + (i << 2), max(row, 0));
  }
}
