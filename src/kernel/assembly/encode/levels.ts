// Makes repetition and definition levels, a byte each, one step of a column's path at a time.

/** Adds one to each level that equals `level` and whose flag is 1. Without flags, to all that equal it. */
export function raiseLevels(levels: usize, count: u32, level: u32, flags: usize): void {
  const wanted = i8x16.splat(<i8>level);
  const ones = i8x16.splat(1);
  for (let i: u32 = 0; i < count; i += 16) {
    const found = v128.load(levels + i);
    v128.store(levels + i, i8x16.add(found, v128.and(i8x16.eq(found, wanted), flags ? v128.load(flags + i) : ones)));
  }
}

/**
 * Replaces each entry that reached `level` by one for each element of its list, and returns the new count.
 * An entry's slot indexes `offsets`; without `slots` it is the entry's own number. New slots count from the first offset.
 */
export function expandLists(
  defs: usize,
  reps: usize,
  slots: usize,
  count: u32,
  level: u32,
  repetition: u32,
  offsets: usize,
  newDefs: usize,
  newReps: usize,
  newSlots: usize,
): u32 {
  const base = load<u32>(offsets);
  const inside = i8x16.splat(<i8>(level + 1));
  const repeated = i8x16.splat(<i8>repetition);
  const four = i32x4.splat(4);
  const ramp = i32x4(0, 1, 2, 3);
  let at: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const def = <u32>load<u8>(defs + i);
    const range = offsets + ((slots ? load<u32>(slots + (i << 2)) : i) << 2);
    const start = load<u32>(range);
    const length = select<u32>(load<u32>(range, 4) - start, 0, def === level);
    let next = i32x4.add(i32x4.splat(start - base), ramp);
    let done: u32 = 0;
    // Eight at a time, so that short lists of any length take the same branches.
    do {
      v128.store64_lane(newDefs + at + done, inside, 0);
      v128.store64_lane(newReps + at + done, repeated, 0);
      v128.store(newSlots + ((at + done) << 2), next);
      next = i32x4.add(next, four);
      v128.store(newSlots + ((at + done) << 2), next, 16);
      next = i32x4.add(next, four);
      done += 8;
    } while (done < length);
    store<u8>(newDefs + at, def + <u32>(length !== 0));
    store<u8>(newReps + at, reps ? <u32>load<u8>(reps + i) : 0);
    at += length + <u32>(length === 0);
  }
  return at;
}

/** How many of `count` levels make up the first `rows` rows. */
export function levelsInRows(reps: usize, count: u32, rows: u32): u32 {
  const zero = i8x16.splat(0);
  for (let i: u32 = 0; i < count; i += 16) {
    let starts = <u32>i8x16.bitmask(i8x16.eq(v128.load(reps + i), zero));
    if (popcnt(starts) > rows) {
      for (; rows > 0; rows--) starts &= starts - 1;
      return min(count, i + ctz(starts));
    }
    rows -= popcnt(starts);
  }
  return count;
}

/** @inline */
function keepOne<T>(values: usize, defs: usize, i: u32, maxDef: u32, target: usize): usize {
  store<T>(target, load<T>(values + i * sizeof<T>()));
  return target + <usize>(<u32>load<u8>(defs + i) === maxDef) * sizeof<T>();
}

function keepAs<T>(values: usize, defs: usize, count: u32, maxDef: u32, target: usize): void {
  let i: u32 = 0;
  for (; i + 4 <= count; i += 4) {
    target = keepOne<T>(values, defs, i, maxDef, target);
    target = keepOne<T>(values, defs, i + 1, maxDef, target);
    target = keepOne<T>(values, defs, i + 2, maxDef, target);
    target = keepOne<T>(values, defs, i + 3, maxDef, target);
  }
  for (; i < count; i++) target = keepOne<T>(values, defs, i, maxDef, target);
}

/** Closes the gaps that nulls leave among values of 4 or 8 bytes, in place and without a branch. */
export function dropNulls(values: usize, width: u32, defs: usize, count: u32, maxDef: u32): void {
  if (width === 4) keepAs<u32>(values, defs, count, maxDef, values);
  else keepAs<u64>(values, defs, count, maxDef, values);
}
