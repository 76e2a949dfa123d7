// Checks the order of values as a page stores them.
import { compareInOrder } from '../shared/order';

export function compareValues(order: u32, width: u32, a: usize, b: usize): i32 {
  return compareInOrder(order, width, a, b);
}

/**
 * The first slot that should precede the one before it, or `count`. `direction` is 1 for ascending and `nulls` is 1 for
 * last; else -1. A slot whose byte in `settled` is set is passed over, and one that differs from the one before gets it set.
 */
export function firstOutOfOrder(
  order: u32,
  width: u32,
  values: usize,
  defs: usize,
  maxDef: u32,
  count: u32,
  direction: i32,
  nulls: i32,
  settled: usize,
): u32 {
  let wasNull = false;
  for (let i: u32 = 0; i < count; i++) {
    const isNull = defs !== 0 && <u32>load<u8>(defs + i) < maxDef;
    // Sorted values mostly repeat, and text from a dictionary then has the same view.
    const isRepeat =
      !isNull && !wasNull && width <= 8 && (load<u64>(values) ^ load<u64>(values - width)) << (64 - 8 * width) === 0;
    if (i > 0 && !isRepeat && load<u8>(settled + i) === 0) {
      const step =
        isNull || wasNull
          ? (<i32>isNull - <i32>wasNull) * nulls
          : compareInOrder(order, width, values, values - width) * direction;
      if (step < 0) return i;
      store<u8>(settled + i, <u32>(step > 0));
    }
    if (!isNull) values += width;
    wasNull = isNull;
  }
  return count;
}
