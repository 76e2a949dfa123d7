// A stable sort of rows by their keys. Each key is read as a series of words: unsigned numbers of 64 bits that order as
// its values do. A range of rows is radix sorted by one word, and each run that ties then becomes a range of its own,
// to be sorted by the next word.
import { BLOCK_ROWS, hasGreater } from '../shared/blocks';
import { FIXED_BYTES, FLOAT, leadOf, SIGNED, UNSIGNED, VIEWS } from '../shared/order';
import { compareRows, directionOf, KEY_BYTES, numberWord, orderOf, validOf, valuesOf, widthOf } from './keys';

/** A range of up to this many rows is sorted by comparing them. */
const FEW_ROWS: u32 = 4;
/** Up to this many entries are sorted by insertion. */
const FEW_ENTRIES: u32 = 24;
/** Under a small limit, the bound on the wanted rows is renewed after this many. It is a multiple of `BLOCK_ROWS`. */
const BOUNDED_ROWS: u32 = 16384;
const MOST_DIGIT_BITS: u32 = 11;
/** A word of text has 7 of its bytes, then how many are left. That count stops here, where another word follows. */
const MORE_TEXT: u32 = 8;
const SIGN: u64 = 0x8000000000000000;
/** Stands for SIGNED where a value has several words. */
const WIDE: u32 = 6;

/** The bounds of the words that were loaded last. */
let least: u64 = 0;
let most: u64 = 0;

/** The word that starts `depth` bytes into a value, counting from its most significant. @inline */
function wordOf(order: u32, width: u32, value: usize, depth: u32): u64 {
  if (order === VIEWS) {
    const left = load<u32>(value, 4) - depth;
    return (leadOf(load<u32>(value) + depth, left) & ~0xff) | <u64>min(left, MORE_TEXT);
  }
  if (order === FIXED_BYTES) return leadOf(value + depth, width - depth);
  if (order === WIDE) return load<u64>(value + max<i32>(0, width - 8 - depth)) ^ (depth === 0 ? SIGN : 0);
  return numberWord(order, width, value);
}

/** @inline */
function loadAs(order: u32, width: u32, key: usize, depth: u32, rows: usize, count: u32, words: usize): void {
  const values = valuesOf(key);
  const flip = <u64>(<i64>(directionOf(key) >> 1));
  let low = u64.MAX_VALUE;
  let high: u64 = 0;
  // With the views at hand, no load of text waits for another load, so more of their cache misses overlap.
  if (order === VIEWS)
    for (let i: u32 = 0; i < count; i++)
      store<u64>(words + (i << 3), load<u64>(values + (load<u32>(rows + (i << 2)) << 3)));
  for (let i: u32 = 0; i < count; i++) {
    const value = order === VIEWS ? words + (i << 3) : values + load<u32>(rows + (i << 2)) * width;
    const word = wordOf(order, width, value, depth) ^ flip;
    store<u64>(words + (i << 3), word);
    low = min(low, word);
    high = max(high, word);
  }
  least = low;
  most = high;
}

function loadWords(key: usize, depth: u32, rows: usize, count: u32, words: usize): void {
  const order = orderOf(key);
  const width = widthOf(key);
  if (order === VIEWS) loadAs(VIEWS, 8, key, depth, rows, count, words);
  else if (order === FIXED_BYTES) loadAs(FIXED_BYTES, width, key, depth, rows, count, words);
  else if (width > 8) loadAs(WIDE, width, key, depth, rows, count, words);
  else if (order === FLOAT) loadAs(FLOAT, width, key, 0, rows, count, words);
  else if (order === UNSIGNED) loadAs(UNSIGNED, width, key, 0, rows, count, words);
  else loadAs(SIGNED, width, key, 0, rows, count, words);
}

/** @inline */
function hasNextWord(key: usize, depth: u32, row: u32): bool {
  if (orderOf(key) !== VIEWS) return depth + 8 < widthOf(key);
  return load<u32>(valuesOf(key) + (row << 3), 4) - depth >= MORE_TEXT;
}

/** @inline */
function isOneWord(key: usize): bool {
  return orderOf(key) !== VIEWS && widthOf(key) <= 8;
}

/** Writes the entries to `target` in order. The two may be the same. @inline */
function insertEntries(source: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const entry = load<u64>(source + (i << 3));
    let at = target + (i << 3);
    for (; at > target && load<u64>(at - 8) > entry; at -= 8) store<u64>(at, load<u64>(at - 8));
    store<u64>(at, entry);
  }
}

/**
 * Sorts entries into `target`, which is `entries` or `spare`, by their most significant digit first. An entry has a word
 * above its low `rowBits` bits, and the rows below rise already. `ends` is room for the tables of this call and those under it.
 */
function sortEntries(entries: usize, spare: usize, target: usize, count: u32, rowBits: u32, ends: usize): void {
  if (count <= FEW_ENTRIES) {
    insertEntries(entries, count, target);
    return;
  }
  const last = entries + (count << 3);
  let low = u64.MAX_VALUE;
  let high: u64 = 0;
  for (let at = entries; at < last; at += 8) {
    low = min(low, load<u64>(at));
    high = max(high, load<u64>(at));
  }
  low = (low >> rowBits) << rowBits;
  const bits = 64 - <u32>clz((high - low) >> rowBits);
  if (bits === 0) {
    if (target !== entries) memory.copy(target, entries, count << 3);
    return;
  }
  const digitBits = min(bits, min(MOST_DIGIT_BITS, 32 - clz(count)));
  const shift = <u64>(rowBits + bits - digitBits);
  const tableEnd = ends + ((<u32>((high - low) >> shift) + 1) << 2);
  memory.fill(ends, 0, tableEnd - ends);
  for (let at = entries; at < last; at += 8) {
    const slot = ends + ((<u32>((load<u64>(at) - low) >> shift)) << 2);
    store<u32>(slot, load<u32>(slot) + 8);
  }
  let largest: u32 = 0;
  for (let slot = ends, start: u32 = 0; slot < tableEnd; slot += 4) {
    const size = load<u32>(slot);
    store<u32>(slot, start);
    start += size;
    largest = max(largest, size);
  }
  for (let at = entries; at < last; at += 8) {
    const entry = load<u64>(at);
    const slot = ends + ((<u32>((entry - low) >> shift)) << 2);
    const place = load<u32>(slot);
    store<u64>(spare + place, entry);
    store<u32>(slot, place + 8);
  }
  if (digitBits === bits) {
    if (target !== spare) memory.copy(target, spare, count << 3);
  } else if (largest <= FEW_ENTRIES << 3) insertEntries(spare, count, target);
  else {
    for (let slot = ends, start: u32 = 0; slot < tableEnd; slot += 4) {
      const size = (load<u32>(slot) - start) >> 3;
      if (size <= FEW_ENTRIES) insertEntries(spare + start, size, target + start);
      else sortEntries(spare + start, entries + start, target + start, size, rowBits, tableEnd);
      start += size << 3;
    }
  }
}

/**
 * Drops rows that cannot be among the first `wanted`, and returns how many are left. The words are cut into `wanted`
 * stretches, and at least that many words are no greater than the greatest of the stretches' least.
 */
function keepLikely(words: usize, rows: usize, count: u32, wanted: u32): u32 {
  const stretch = (count / wanted) << 3;
  let bound: u64 = 0;
  for (let at = words, i: u32 = 0; i < wanted; i++) {
    let low = u64.MAX_VALUE;
    for (const end = at + stretch; at < end; at += 8) low = min(low, load<u64>(at));
    bound = max(bound, low);
  }
  let kept: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const word = load<u64>(words + (i << 3));
    if (word > bound) continue;
    store<u64>(words + (kept << 3), word);
    store<u32>(rows + (kept++ << 2), load<u32>(rows + (i << 2)));
  }
  most = bound;
  return kept;
}

/** @inline */
function listAs(order: u32, width: u32, key: usize, row: u32, past: u32, bound: u64, rows: usize, size: u32): u32 {
  const values = valuesOf(key);
  const flip = <u64>(<i64>(directionOf(key) >> 1));
  for (; row < past; row += BLOCK_ROWS) {
    // A word is at most the bound where its inverse, taken as signed, is greater than that of the next word.
    const isTested = order === SIGNED && width === 8 && bound < u64.MAX_VALUE;
    if (isTested && !hasGreater<i64>(values + row * width, ~flip, ~(bound + 1) ^ SIGN)) continue;
    for (let next = row; next < row + BLOCK_ROWS; next++)
      if ((wordOf(order, width, values + next * width, 0) ^ flip) <= bound) store<u32>(rows + (size++ << 2), next);
  }
  return size;
}

/** Adds to the `size` rows those from `row` to `past` whose first word is at most `bound`, and returns the new size. */
function listUpTo(key: usize, row: u32, past: u32, bound: u64, rows: usize, size: u32): u32 {
  const order = orderOf(key);
  const width = widthOf(key);
  if (order === SIGNED && width <= 8) return listAs(SIGNED, width, key, row, past, bound, rows, size);
  if (order === FLOAT) return listAs(FLOAT, width, key, row, past, bound, rows, size);
  return listAs(order === SIGNED ? WIDE : order, width, key, row, past, bound, rows, size);
}

/**
 * Lists the rows that may be among the first `limit`, and returns how many they are. The best rows so far set a bound
 * for the next block, for as long as their first words tell most rows apart.
 */
function listRows(key: usize, count: u32, limit: u32, rows: usize, words: usize): u32 {
  let size: u32 = 0;
  let row: u32 = 0;
  if (limit > 0 && limit < BOUNDED_ROWS >> 4) {
    for (let bound = u64.MAX_VALUE; row + BOUNDED_ROWS < count && size < BOUNDED_ROWS; row += BOUNDED_ROWS) {
      size = listUpTo(key, row, row + BOUNDED_ROWS, bound, rows, size);
      loadWords(key, 0, rows, size, words);
      size = keepLikely(words, rows, size, limit);
      bound = most;
    }
  }
  for (; row < count; row++) store<u32>(rows + (size++ << 2), row);
  return size;
}

/** @inline */
function insertRows(key: usize, end: usize, rows: usize, count: u32, differs: usize): void {
  for (let i: u32 = 1; i < count; i++) {
    const row = load<u32>(rows + (i << 2));
    let at = rows + (i << 2);
    for (; at > rows && compareRows(key, end, load<u32>(at - 4), row) > 0; at -= 4) store<u32>(at, load<u32>(at - 4));
    store<u32>(at, row);
  }
  // The rows are in the cache now, and would not be for `rankRows`.
  for (let i: u32 = 1; differs !== 0 && i < count; i++)
    store<u8>(
      differs + i,
      u32(compareRows(key, end, load<u32>(rows + (i << 2) - 4), load<u32>(rows + (i << 2))) !== 0),
    );
}

/** Adds a range to the stack of those that wait to be sorted, and returns the new top. @inline */
function push(top: usize, start: u32, count: u32, key: usize, depth: u32): usize {
  v128.store(top, i32x4(start, count, <i32>key, depth));
  return top + 16;
}

/**
 * Sorts the range on top of the stack by one word, and pushes the runs that tie. Returns the new top. It is exported so
 * that it stays a function of its own, which V8 can switch to optimised code between ranges.
 */
export function sortRange(
  top: usize,
  end: usize,
  limit: u32,
  rowBits: u32,
  rows: usize,
  entries: usize,
  spare: usize,
  tables: usize,
  differs: usize,
): usize {
  top -= 16;
  const start = load<u32>(top);
  let size = load<u32>(top, 4);
  const key = <usize>load<u32>(top, 8);
  const depth = load<u32>(top, 12);
  const range = rows + (start << 2);
  const nextKey = key + KEY_BYTES;
  if (validOf(key) !== 0 && load<u8>(validOf(key) + load<u32>(range)) === 0)
    return nextKey < end ? push(top, start, size, nextKey, 0) : top;
  loadWords(key, depth, range, size, entries);
  const wanted = limit - start;
  if (wanted < size >> 4 && least < most) size = keepLikely(entries, range, size, wanted);
  // A word that does not fit beside its row loses its low bits, and rows that then tie are sorted by those again.
  // Text loses whole bytes, so that its next word can start with them.
  const isText = orderOf(key) === VIEWS;
  let lost = <u64>max<i32>(0, rowBits - <i32>clz(most - least));
  if (isText && lost > 0) lost = (lost + 8) & ~7;
  const low = isText ? (least >> lost) << lost : least;
  for (let i: u32 = 0; i < size; i++) {
    const word = (load<u64>(entries + (i << 3)) - low) >> lost;
    store<u64>(entries + (i << 3), (word << rowBits) | <u64>load<u32>(range + (i << 2)));
  }
  if (least < most) sortEntries(entries, spare, entries, size, rowBits, tables);
  const rowMask = ((<u64>1) << rowBits) - 1;
  for (let i: u32 = 0; i < size; i++) store<u32>(range + (i << 2), <u32>(load<u64>(entries + (i << 3)) & rowMask));
  if (lost === 0 && nextKey === end && isOneWord(key)) return top;
  for (let first: u32 = 0, past: u32 = 1; first < min(size, wanted); first = past++) {
    const tied = load<u64>(entries + (first << 3)) | rowMask;
    while (past < size && load<u64>(entries + (past << 3)) <= tied) past++;
    if (differs !== 0 && first > 0) store<u8>(differs + start + first, 1);
    if (past - first === 1) continue;
    const run = range + (first << 2);
    const isKeyOver = lost === 0 && !hasNextWord(key, depth, load<u32>(run));
    const from = isKeyOver ? nextKey : key;
    if (from === end) continue;
    if (past - first <= FEW_ROWS) insertRows(from, end, run, past - first, differs && differs + start + first);
    else {
      // A last byte of 0 may stand for text that has ended.
      const lastByte = <u8>(((tied >> rowBits) + (low >> lost)) ^ <u64>(<i64>(directionOf(key) >> 1)));
      const step = lost === 0 ? (isText ? 7 : 8) : isText && lastByte !== 0 ? 8 - (<u32>lost >> 3) : 0;
      top = push(top, start + first, past - first, from, isKeyOver ? 0 : depth + step);
    }
  }
  return top;
}

/**
 * Lists the first `limit` of `count` rows in `rows`, which has room for all. `entries` and `spare` have 8 bytes for each
 * row, `stack` has 4, and `tables` has 128 KiB. Unless `differs` is 0, it gets the flags that `rankRows` takes.
 */
export function sortRows(
  keys: usize,
  end: usize,
  count: u32,
  limit: u32,
  rows: usize,
  entries: usize,
  spare: usize,
  stack: usize,
  tables: usize,
  differs: usize,
): void {
  const listed = listRows(keys, count, keys === end ? count : limit, rows, entries);
  if (count < 2 || limit === 0 || keys === end) return;
  for (let top = push(stack, 0, listed, keys, 0); top > stack; )
    top = sortRange(top, end, limit, 32 - clz(count - 1), rows, entries, spare, tables, differs);
}
