// Moves values of a fixed width by position.
import { copyLoosely } from '../shared/copy';
import { flagBits } from './bits';

/** The largest of `count` unsigned 32-bit numbers, or 0. */
export function largestIndex(indices: usize, count: u32): f64 {
  let lanes = i32x4.splat(0);
  let i: u32 = 0;
  for (; i + 4 <= count; i += 4) lanes = i32x4.max_u(lanes, v128.load(indices + (i << 2)));
  let largest = max(
    max(<u32>i32x4.extract_lane(lanes, 0), <u32>i32x4.extract_lane(lanes, 1)),
    max(<u32>i32x4.extract_lane(lanes, 2), <u32>i32x4.extract_lane(lanes, 3)),
  );
  for (; i < count; i++) largest = max(largest, load<u32>(indices + (i << 2)));
  return <f64>largest;
}

/** @inline */
function gatherAs<T>(values: usize, indices: usize, count: u32, target: usize): void {
  const end = indices + (count << 2);
  for (; indices + 16 <= end; indices += 16) {
    store<T>(target, load<T>(values + load<u32>(indices) * sizeof<T>()));
    store<T>(target, load<T>(values + load<u32>(indices, 4) * sizeof<T>()), sizeof<T>());
    store<T>(target, load<T>(values + load<u32>(indices, 8) * sizeof<T>()), 2 * sizeof<T>());
    store<T>(target, load<T>(values + load<u32>(indices, 12) * sizeof<T>()), 3 * sizeof<T>());
    target += 4 * sizeof<T>();
  }
  for (; indices < end; indices += 4) {
    store<T>(target, load<T>(values + load<u32>(indices) * sizeof<T>()));
    target += sizeof<T>();
  }
}

/** The caller has checked the indices. */
export function gather(values: usize, width: u32, indices: usize, count: u32, target: usize): void {
  if (width === 8) gatherAs<u64>(values, indices, count, target);
  else if (width === 4) gatherAs<u32>(values, indices, count, target);
  else if (width === 2) gatherAs<u16>(values, indices, count, target);
  else if (width === 1) gatherAs<u8>(values, indices, count, target);
  else {
    for (let i: u32 = 0; i < count; i++) {
      copyLoosely(target + i * width, values + load<u32>(indices + (i << 2)) * width, width);
    }
  }
}

/** @inline */
function spreadAs<T>(values: usize, flags: usize, count: u32, threshold: u32, target: usize): void {
  const limit = i8x16.splat(<i8>threshold);
  const zero = i64x2.splat(0);
  for (let i: u32 = 0; i < count; i += 64) {
    let word =
      <u64>(flagBits(flags + i, limit) | (flagBits(flags + i + 16, limit) << 16)) |
      ((<u64>(flagBits(flags + i + 32, limit) | (flagBits(flags + i + 48, limit) << 16))) << 32);
    const slots = min<u32>(64, count - i);
    if (slots < 64) word &= ((<u64>1) << slots) - 1;
    const block = target + i * sizeof<T>();
    const size = slots * sizeof<T>();
    if (word === <u64>-1) {
      copyLoosely(block, values, size);
      values += size;
      continue;
    }
    for (let at: usize = 0; at < size; at += 32) {
      v128.store(block + at, zero);
      v128.store(block + at, zero, 16);
    }
    for (; word !== 0; word &= word - 1) {
      store<T>(block + <usize>ctz(word) * sizeof<T>(), load<T>(values));
      values += sizeof<T>();
    }
  }
}

/** Fills `count` slots: the next value where the flag is set, and zeros elsewhere. */
export function spread(values: usize, width: u32, flags: usize, count: u32, threshold: u32, target: usize): void {
  if (width === 8) spreadAs<u64>(values, flags, count, threshold, target);
  else if (width === 4) spreadAs<u32>(values, flags, count, threshold, target);
  else if (width === 1) spreadAs<u8>(values, flags, count, threshold, target);
  else {
    memory.fill(target, 0, count * width);
    for (let i: u32 = 0; i < count; i++) {
      if (<u32>load<u8>(flags + i) < threshold) continue;
      memory.copy(target + i * width, values, width);
      values += width;
    }
  }
}

export function addToAll(numbers: usize, count: u32, amount: u32): void {
  const amounts = i32x4.splat(amount);
  for (const end = numbers + (count << 2); numbers < end; numbers += 16) {
    v128.store(numbers, i32x4.add(v128.load(numbers), amounts));
  }
}
