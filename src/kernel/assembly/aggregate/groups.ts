// Turns the codes of key columns into one group number for each row. A code is a small whole number in 32 bits.
import { BLOCK_ROWS } from '../shared/blocks';
import { isOneRun } from './runs';

/** Makes one code of two. Each of `others` is below `size`. */
export function combineCodes(codes: usize, others: usize, size: u32, count: u32, target: usize): void {
  const sizes = i32x4.splat(size);
  for (let at: usize = 0; at < count << 2; at += 16) {
    v128.store(target + at, i32x4.add(i32x4.mul(v128.load(codes + at), sizes), v128.load(others + at)));
  }
}

/**
 * The same for codes with too many combinations to index a table. It takes the rows of one of `codes` at a time, so a
 * table for `others` alone finds the pairs. Returns how many there are.
 *
 * `starts` has 4 bytes of zeros for each of `size` codes, `known` 4 for each of the others, and `sorted` 8 for each row.
 */
export function pairCodes(
  codes: usize,
  size: u32,
  others: usize,
  count: u32,
  starts: usize,
  known: usize,
  sorted: usize,
): u32 {
  for (let at: usize = 0; at < count << 2; at += 4) {
    const start = starts + (load<u32>(codes + at) << 2);
    store<u32>(start, load<u32>(start) + 1);
  }
  for (let code: u32 = 0, total: u32 = 0; code < size; code++) {
    const rows = load<u32>(starts + (code << 2));
    store<u32>(starts + (code << 2), total);
    total += rows;
  }
  for (let at: usize = 0; at < count << 2; at += 4) {
    const start = starts + (load<u32>(codes + at) << 2);
    const place = load<u32>(start);
    store<u32>(sorted + (place << 3), at);
    store<u32>(sorted + (place << 3), load<u32>(others + at), 4);
    store<u32>(start, place + 1);
  }
  let pairs: u32 = 0;
  for (let code: u32 = 0, place: u32 = 0; code < size; code++) {
    // The table holds each pair's number plus one, so those up to this are of earlier codes.
    const earlier = pairs;
    for (const end = load<u32>(starts + (code << 2)); place < end; place++) {
      const entry = known + (load<u32>(sorted + (place << 3), 4) << 2);
      const isNew = load<u32>(entry) <= earlier;
      pairs += u32(isNew);
      const pair = select<u32>(pairs, load<u32>(entry), isNew);
      store<u32>(entry, pair);
      store<u32>(codes + load<u32>(sorted + (place << 3)), pair - 1);
    }
  }
  return pairs;
}

/**
 * Gives each integer of 4 or 8 bytes its distance from the least as its code, and returns the size of their range. It
 * returns 0 as soon as that would pass `limit`.
 */
export function codesInRange(values: usize, width: u32, count: u32, limit: u32, codes: usize): u32 {
  // Distances are first taken from a point `limit` below the first value, which makes all that can count positive.
  const origin = load<i64>(values) - limit;
  let lows = i32x4.splat(limit);
  let highs = lows;
  for (let i: u32 = count; i < count + 3; i++) memory.copy(values + i * width, values, width);
  for (let at: usize = 0; at < count << 2; at += 16) {
    let distances: v128;
    let isFar: v128;
    if (width === 4) {
      distances = i32x4.sub(v128.load(values + at), i32x4.splat(<i32>origin));
      isFar = i32x4.gt_u(distances, i32x4.splat(2 * limit));
    } else {
      const first = i64x2.sub(v128.load(values + 2 * at), i64x2.splat(origin));
      const second = i64x2.sub(v128.load(values + 2 * at, 16), i64x2.splat(origin));
      distances = v128.shuffle<i32>(first, second, 0, 2, 4, 6);
      isFar = v128.or(v128.shuffle<i32>(first, second, 1, 3, 5, 7), i32x4.gt_u(distances, i32x4.splat(2 * limit)));
    }
    if (v128.any_true(isFar)) return 0;
    lows = i32x4.min_u(lows, distances);
    highs = i32x4.max_u(highs, distances);
    v128.store(codes + at, distances);
  }
  lows = i32x4.min_u(lows, v128.shuffle<i32>(lows, lows, 2, 3, 0, 1));
  lows = i32x4.min_u(lows, v128.shuffle<i32>(lows, lows, 1, 0, 3, 2));
  highs = i32x4.sub(i32x4.max_u(highs, v128.shuffle<i32>(highs, highs, 2, 3, 0, 1)), lows);
  const size = max(i32x4.extract_lane(highs, 0), i32x4.extract_lane(highs, 1)) + 1;
  if (<u32>size > limit) return 0;
  for (let at: usize = 0; at < count << 2; at += 16) v128.store(codes + at, i32x4.sub(v128.load(codes + at), lows));
  return size;
}

/** @inline */
function tally(slots: usize, code: u32, row: u32, rows: u32): void {
  const slot = slots + (code << 3);
  store<u32>(slot, load<u32>(slot) + rows);
  store<u32>(slot, row, 4);
}

/** Finds the number of rows and the first row of each code. `slots` has 8 bytes of zeros for each, and gets those two. */
export function tallyCodes(codes: usize, count: u32, slots: usize): void {
  let row = count;
  for (; row % BLOCK_ROWS !== 0; row--) tally(slots, load<u32>(codes + (row << 2) - 4), row - 1, 1);
  while (row > 0) {
    const first = row - BLOCK_ROWS;
    if (isOneRun(codes + (first << 2))) tally(slots, load<u32>(codes + (first << 2)), first, BLOCK_ROWS);
    else {
      while (row > first) {
        row -= 4;
        const at = codes + (row << 2);
        tally(slots, load<u32>(at, 12), row + 3, 1);
        tally(slots, load<u32>(at, 8), row + 2, 1);
        tally(slots, load<u32>(at, 4), row + 1, 1);
        tally(slots, load<u32>(at), row, 1);
      }
    }
    row = first;
  }
}

/**
 * Makes a group of each code that has rows, and returns how many there are. The tallies become the groups' 64-bit
 * sizes, with a 0 after the last. `numbers` gets the group of each code.
 */
export function numberGroups(slots: usize, size: u32, firstRows: usize, numbers: usize): u32 {
  let groups: u32 = 0;
  for (let code: u32 = 0; code < size; code++) {
    const slot = load<u64>(slots + (code << 3));
    store<u32>(numbers + (code << 2), groups);
    store<u32>(firstRows + (groups << 2), <u32>(slot >> 32));
    store<u64>(slots + (groups << 3), slot & 0xffffffff);
    groups += u32(slot !== 0);
  }
  store<u64>(slots + (groups << 3), 0);
  return groups;
}

/** Turns 64-bit counts into 32-bit offsets that start at 0, with one more for the end. */
export function offsetsOfCounts(counts: usize, count: u32, offsets: usize): void {
  let total: u32 = 0;
  for (let i: u32 = 0; i <= count; i++) {
    store<u32>(offsets + (i << 2), total);
    total += load<u32>(counts + (i << 3));
  }
}

/** Lists the row, and keeps it if its code is new to the group. `known` has the last group of each code, plus one. @inline */
function keepIfNew(row: u32, codes: usize, known: usize, group: u32, rows: usize, kept: u32): u32 {
  const entry = known + (load<u32>(codes + (row << 2)) << 2);
  const isNew = load<u32>(entry) <= group;
  store<u32>(entry, group + 1);
  store<u32>(rows + (kept << 2), row);
  return kept + u32(isNew);
}

/**
 * Lists in `rows` the first row of each code in each of `count` groups, and replaces `ends` by where each group ends in
 * that list. `order` and `ends` are those of `sortByGroup`. What it sorted were rows, or else runs of rows with the
 * offsets `runs`. `known` has 4 bytes of zeros for each code.
 */
export function listDistinct(
  order: usize,
  ends: usize,
  count: u32,
  runs: usize,
  codes: usize,
  known: usize,
  rows: usize,
): void {
  let kept: u32 = 0;
  for (let group: u32 = 0, place: u32 = 0; group < count; group++) {
    for (const end = load<u32>(ends + (group << 2)); place < end; place++) {
      const item = load<u32>(order + (place << 2));
      if (runs === 0) kept = keepIfNew(item, codes, known, group, rows, kept);
      else {
        const past = load<u32>(runs + (item << 2), 4);
        for (let row = load<u32>(runs + (item << 2)); row < past; row++)
          kept = keepIfNew(row, codes, known, group, rows, kept);
      }
    }
    store<u32>(ends + (group << 2), kept);
  }
}

/** A bit for each null among the 64 slots from `start`, of `count` in all. @inline */
function nullsFrom(validity: usize, start: u32, count: u32): u64 {
  const nulls = ~load<u64>(validity + (start >> 3));
  return count - start < 64 ? nulls & (((<u64>1) << (count - start)) - 1) : nulls;
}

/** Takes each null row off the 64-bit size of its group, and adds it to that of the group `other`. */
export function countNullsApart(groups: usize, validity: usize, count: u32, sizes: usize, other: u32): void {
  let total: u64 = 0;
  for (let start: u32 = 0; start < count; start += 64) {
    for (let nulls = nullsFrom(validity, start, count); nulls !== 0; nulls &= nulls - 1) {
      const size = sizes + (load<u32>(groups + ((start + <u32>ctz(nulls)) << 2)) << 3);
      store<u64>(size, load<u64>(size) - 1);
      total++;
    }
  }
  store<u64>(sizes + (other << 3), total);
}

/** Gives each null slot the value `filler`. Values wider than 4 bytes become zero. */
export function fillNulls(values: usize, width: u32, validity: usize, count: u32, filler: u32): void {
  for (let start: u32 = 0; start < count; start += 64) {
    for (let nulls = nullsFrom(validity, start, count); nulls !== 0; nulls &= nulls - 1) {
      const value = values + (start + <u32>ctz(nulls)) * width;
      if (width === 4) store<u32>(value, filler);
      else if (width === 8) store<u64>(value, 0);
      else memory.fill(value, 0, width);
    }
  }
}

/** Lets values of any fixed width be hashed as text is. */
export function viewsOfFixed(values: usize, width: u32, count: u32, views: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u64>(views + (i << 3), ((<u64>width) << 32) | <u64>(values + i * width));
}

/** Adds 1 to the 64-bit count of each row's group. */
export function countRows(groups: usize, count: u32, counts: usize): void {
  for (const end = groups + (count << 2); groups < end; groups += 4) {
    const total = counts + (load<u32>(groups) << 3);
    store<u64>(total, load<u64>(total) + 1);
  }
}

export function addCounts(parts: usize, groups: usize, count: u32, counts: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const total = counts + (load<u32>(groups + (i << 2)) << 3);
    store<u64>(total, load<u64>(total) + load<u64>(parts + (i << 3)));
  }
}

/** A flag for each count that reaches `least`. */
export function flagCounts(counts: usize, count: u32, least: u32, flags: usize): void {
  for (let i: u32 = 0; i < count; i++) store<u8>(flags + i, <u32>(load<u64>(counts + (i << 3)) >= <u64>least));
}
