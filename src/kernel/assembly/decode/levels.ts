// Finds rows, lists and values in repetition and definition levels.

/** The entry that starts the row numbered `row` among those that start here, or `count`. */
export function rowStart(reps: usize, count: u32, row: u32): u32 {
  for (let i: u32 = 0; i < count; i += 16) {
    let starts = <u32>i8x16.bitmask(i8x16.eq(v128.load(reps + i), i8x16.splat(0)));
    if (row < popcnt(starts)) {
      for (; row > 0; row--) starts &= starts - 1;
      return min(i + ctz(starts), count);
    }
    row -= popcnt(starts);
  }
  return count;
}

/** Keeps the definition level of each entry that opens a slot of a node. Returns their number. */
export function slotLevels(defs: usize, reps: usize, count: u32, rep: u32, slotDef: u32, slots: usize): u32 {
  let length: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const def = <u32>load<u8>(defs + i);
    store<u8>(slots + length, def);
    length += u32(<u32>load<u8>(reps + i) <= rep) & u32(def >= slotDef);
  }
  return length;
}

/** As `slotLevels`, for a list: also writes where each slot's elements start, from `base` on, and then their end. */
export function listSlots(
  defs: usize,
  reps: usize,
  count: u32,
  rep: u32,
  slotDef: u32,
  listDef: u32,
  base: u32,
  slots: usize,
  offsets: usize,
): u32 {
  let length: u32 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const def = <u32>load<u8>(defs + i);
    const repetition = <u32>load<u8>(reps + i);
    store<u8>(slots + length, def);
    store<u32>(offsets + (length << 2), base);
    length += u32(repetition <= rep) & u32(def >= slotDef);
    base += u32(repetition <= rep + 1) & u32(def > listDef);
  }
  store<u32>(offsets + (length << 2), base);
  return length;
}
