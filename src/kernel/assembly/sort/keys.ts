// A sort key is a column of values, described by KEY_BYTES bytes that compute/sort/sort-keys.ts writes.
import { compareInOrder, numberKey } from '../shared/order';

export const KEY_BYTES: u32 = 20;

/** @inline */
export function orderOf(key: usize): u32 {
  return load<u32>(key);
}

/** @inline */
export function widthOf(key: usize): u32 {
  return load<u32>(key, 4);
}

/** @inline */
export function valuesOf(key: usize): usize {
  return load<u32>(key, 8);
}

/** A flag for each row that is not null, or 0 if none is. An earlier key has set the nulls apart, so here they tie. @inline */
export function validOf(key: usize): usize {
  return load<u32>(key, 12);
}

/** 1 for ascending, and -1 for descending. @inline */
export function directionOf(key: usize): i32 {
  return load<i32>(key, 16);
}

/** An unsigned number that orders as a value of up to 8 bytes does, and is no wider. @inline */
export function numberWord(order: u32, width: u32, value: usize): u64 {
  return <u64>(numberKey(order, width, value) ^ i64.MIN_VALUE) >> (64 - 8 * width);
}

/** Below 0 if row `a` comes before row `b` by the keys from `key` to `end`. */
export function compareRows(key: usize, end: usize, a: u32, b: u32): i32 {
  for (; key < end; key += KEY_BYTES) {
    if (validOf(key) !== 0 && load<u8>(validOf(key) + a) === 0) continue;
    const width = widthOf(key);
    const step = compareInOrder(orderOf(key), width, valuesOf(key) + a * width, valuesOf(key) + b * width);
    if (step !== 0) return step * directionOf(key);
  }
  return 0;
}

export function isInOrder(keys: usize, end: usize, count: u32): bool {
  for (let row: u32 = 1; row < count; row++) if (compareRows(keys, end, row - 1, row) > 0) return false;
  return true;
}

/**
 * Gives each row the number of distinct rows that come before it, and returns how many there are in all. `rows` lists
 * them in order, and `differs` flags some of those in the list that do not tie with the one before.
 */
export function rankRows(keys: usize, end: usize, rows: usize, count: u32, differs: usize, ranks: usize): u32 {
  let distinct: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    if (i === 0 || load<u8>(differs + i) !== 0 || compareRows(keys, end, load<u32>(rows + (i << 2) - 4), row) !== 0)
      distinct++;
    store<u32>(ranks + (row << 2), distinct - 1);
  }
  return distinct;
}
