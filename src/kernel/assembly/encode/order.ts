// The format's sort orders. Their numbers are those of write/order.ts.
export const SIGNED: u32 = 0;
export const UNSIGNED: u32 = 1;
export const FLOAT: u32 = 2;
export const VIEWS: u32 = 3;
export const FIXED_BYTES: u32 = 4;
export const BIG_ENDIAN: u32 = 5;

/** @inline */
export function commonPrefix(a: usize, b: usize, size: u32): u32 {
  let at: u32 = 0;
  let same: u32;
  do {
    same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(a + at), v128.load(b + at))));
    at += same;
  } while (same === 16 && at < size);
  return min(at, size);
}

/** @inline */
export function compareBytes(a: usize, aSize: u32, b: usize, bSize: u32): i32 {
  const size = min(aSize, bSize);
  const same = commonPrefix(a, b, size);
  return same === size ? <i32>(aSize - bSize) : <i32>load<u8>(a + same) - <i32>load<u8>(b + same);
}

/** A number in the same order as the float. Both zeros give 0, and every NaN the greatest. */
export function floatKey(value: usize, width: u32): i64 {
  const bits = load<i64>(value) << (64 - 8 * width);
  const magnitude = bits & i64.MAX_VALUE;
  const infinity: i64 = width === 2 ? 0x7c00000000000000 : width === 4 ? 0x7f80000000000000 : 0x7ff0000000000000;
  return magnitude > infinity ? i64.MAX_VALUE : bits < 0 ? -magnitude : magnitude;
}

export function compareValues(order: u32, width: u32, a: usize, b: usize): i32 {
  if (order === VIEWS) return compareBytes(load<u32>(a), load<u32>(a, 4), load<u32>(b), load<u32>(b, 4));
  if (order === BIG_ENDIAN && load<i8>(a) !== load<i8>(b)) return <i32>load<i8>(a) - <i32>load<i8>(b);
  if (order >= FIXED_BYTES) return compareBytes(a, width, b, width);
  const flip: i64 = order === UNSIGNED ? i64.MIN_VALUE : 0;
  const x = order === FLOAT ? floatKey(a, width) : (load<i64>(a) << (64 - 8 * width)) ^ flip;
  const y = order === FLOAT ? floatKey(b, width) : (load<i64>(b) << (64 - 8 * width)) ^ flip;
  return <i32>(x > y) - <i32>(x < y);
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
    const isNull = maxDef > 0 && <u32>load<u8>(defs + i) < maxDef;
    if (i > 0 && load<u8>(settled + i) === 0) {
      const step =
        isNull || wasNull
          ? (<i32>isNull - <i32>wasNull) * nulls
          : compareValues(order, width, values, values - width) * direction;
      if (step < 0) return i;
      store<u8>(settled + i, <u32>(step > 0));
    }
    if (!isNull) values += width;
    wasNull = isNull;
  }
  return count;
}
