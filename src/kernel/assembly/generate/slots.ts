// Finds a batch's slots, and moves values between them.

const FIRST_FOUR = memory.data<u32>([0, 1, 2, 3]);

export function countUp(count: u32, slots: usize): void {
  let four = v128.load(FIRST_FOUR);
  const step = i32x4.splat(4);
  for (let at = slots; at < slots + (count << 2); at += 16, four = i32x4.add(four, step)) v128.store(at, four);
}

/** @inline */
function findSlotsAs<T>(marks: usize, count: u32, wanted: T, slots: usize): u32 {
  let found: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    store<u32>(slots + (found << 2), slot);
    found += u32(load<T>(marks + slot * sizeof<T>()) === wanted);
  }
  return found;
}

/** Lists the slots whose mark is `wanted`, and returns how many they are. Marks of 8 bytes are doubles. */
export function findSlots(marks: usize, width: u32, count: u32, wanted: i32, slots: usize): u32 {
  if (width === 1) return findSlotsAs<u8>(marks, count, <u8>wanted, slots);
  return width === 4 ? findSlotsAs<i32>(marks, count, wanted, slots) : findSlotsAs<f64>(marks, count, wanted, slots);
}

/** Lists those of `slots` whose length is above `least`, and then the shortest such length. Returns how many they are. */
export function findLonger(lengths: usize, least: u32, slots: usize, count: u32, kept: usize): u32 {
  let found: u32 = 0;
  let shortest: u32 = i32.MAX_VALUE;
  for (let i: u32 = 0; i < count; i++) {
    const slot = load<u32>(slots + (i << 2));
    const length = load<u32>(lengths + (slot << 2));
    store<u32>(kept + (found << 2), slot);
    found += u32(length > least);
    shortest = select<u32>(length, shortest, u32(length > least) & u32(length < shortest));
  }
  store<u32>(kept + (found << 2), shortest);
  return found;
}

/** Puts each value of 8 bytes in its slot. */
export function scatter(values: usize, slots: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    store<u64>(target + (load<u32>(slots + (i << 2)) << 3), load<u64>(values + (i << 3)));
  }
}

/** The same for words, each of which gains `shift`. */
export function scatterWords(values: usize, shift: u32, slots: usize, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    store<u32>(target + (load<u32>(slots + (i << 2)) << 2), load<u32>(values + (i << 2)) + shift);
  }
}

/** Writes `count + 1` offsets. */
export function findStarts(lengths: usize, count: u32, starts: usize): void {
  let total: u32 = 0;
  store<u32>(starts, 0);
  for (let i: u32 = 0; i < count; i++) store<u32>(starts + (i << 2), (total += load<u32>(lengths + (i << 2))), 4);
}

/**
 * Gives each element of `count` lists its list's number, and an id from that of its list. `lists` holds zeros.
 * It marks where each list starts and then sweeps once, since a loop for each list would be mispredicted at its end.
 */
export function expandSlots(starts: usize, count: u32, listIds: usize, stride: f64, lists: usize, ids: usize): void {
  for (let list: u32 = 0; list < count; list++) store<u32>(lists + (load<u32>(starts + (list << 2)) << 2), list);
  let list: u32 = 0;
  for (let at: i32 = 0, end = load<i32>(starts + (count << 2)); at < end; at++) {
    const mark = load<u32>(lists + (at << 2));
    list = select<u32>(mark, list, mark > list);
    store<u32>(lists + (at << 2), list);
    const first = load<i32>(starts + (list << 2));
    store<f64>(ids + (at << 3), load<f64>(listIds + (list << 3)) * stride + <f64>at - <f64>first);
  }
}

/**
 * Numbers the options in the order of their first use, and returns how many are used. `firsts` has the first option
 * with each option's text, and `entries` a -1 for each. `used` gets the option of each number.
 */
export function numberOptions(
  picks: usize,
  count: u32,
  firsts: usize,
  entries: usize,
  used: usize,
  numbers: usize,
): u32 {
  let found: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    const option = load<u32>(firsts + (load<u32>(picks + (slot << 2)) << 2));
    let entry = load<i32>(entries + (option << 2));
    if (entry < 0) {
      store<u32>(used + (found << 2), option);
      store<i32>(entries + (option << 2), (entry = found++));
    }
    store<i32>(numbers + (slot << 2), entry);
  }
  return found;
}
