// Tests values against a set, which is given by its edges in rising order: each edge at or below a value turns
// the answer over, from `startsIn`. Every function writes a flag of 1 or 0 for each value.
import { compareBytes, compareWide } from '../shared/order';

/** Values of type T, against edges of type E. @inline */
function matchAs<T, E>(values: usize, count: u32, edges: usize, edgeCount: u32, startsIn: u32, flags: usize): void {
  if (edgeCount === 0) memory.fill(flags, <u8>startsIn, count);
  else if (edgeCount <= 2) {
    const low = load<E>(edges);
    const high = load<E>(edges, 8);
    const hasHigh = edgeCount - 1;
    for (let i: u32 = 0; i < count; i++) {
      const value = <E>load<T>(values + i * sizeof<T>());
      store<u8>(flags + i, startsIn ^ u32(value >= low) ^ (u32(value >= high) & hasHigh));
    }
  } else {
    for (let i: u32 = 0; i < count; i++) {
      const value = <E>load<T>(values + i * sizeof<T>());
      let at: u32 = 0;
      for (let left = edgeCount; left > 1; left -= left >> 1) {
        at += (left >> 1) & -u32(load<E>(edges + ((at + (left >> 1)) << 3)) <= value);
      }
      store<u8>(flags + i, (startsIn ^ at ^ u32(load<E>(edges + (at << 3)) <= value)) & 1);
    }
  }
}

/** Whether each of 8 int32s lies from `low` to `low + span`, as lanes of 16 bits. @inline */
function within(values: usize, low: v128, span: v128): v128 {
  const first = i32x4.le_u(i32x4.sub(v128.load(values), low), span);
  return i16x8.narrow_i32x4_s(first, i32x4.le_u(i32x4.sub(v128.load(values, 16), low), span));
}

/** The commonest test, 16 values at a time. */
function matchInt32Range(values: usize, count: u32, first: i32, last: i32, startsIn: u32, flags: usize): void {
  const low = i32x4.splat(first);
  const span = i32x4.splat(last - first);
  for (let i: u32 = 0; i < count; i += 16) {
    const inside = i8x16.narrow_i16x8_s(
      within(values + (i << 2), low, span),
      within(values + (i << 2) + 32, low, span),
    );
    v128.store(flags + i, v128.xor(i8x16.abs(inside), i8x16.splat(<i8>startsIn)));
  }
}

/** Whether each of 2 values turns the answer over: by lying from `low` but not from `high`, or as one of the `nans`. @inline */
function turnsOver<T>(at: usize, low: v128, high: v128, hasHigh: v128, nans: v128): v128 {
  const values = v128.load(at);
  const between = v128.xor(v128.ge<T>(values, low), v128.and(v128.ge<T>(values, high), hasHigh));
  return isFloat<T>() ? v128.or(between, v128.and(v128.ne<T>(values, values), nans)) : between;
}

/** For int64s or doubles and one or two edges, 8 values at a time. */
function matchRange<T>(
  values: usize,
  count: u32,
  edges: usize,
  edgeCount: u32,
  startsIn: u32,
  nanTurns: bool,
  flags: usize,
): void {
  const low = v128.load64_splat(edges);
  const high = v128.load64_splat(edges, 8);
  const hasHigh = i32x4.splat(1 - edgeCount);
  const nans = i32x4.splat(-i32(nanTurns));
  for (const end = flags + count; flags < end; flags += 8) {
    const front = v128.shuffle<i32>(
      turnsOver<T>(values, low, high, hasHigh, nans),
      turnsOver<T>(values + 16, low, high, hasHigh, nans),
      0,
      2,
      4,
      6,
    );
    const back = v128.shuffle<i32>(
      turnsOver<T>(values + 32, low, high, hasHigh, nans),
      turnsOver<T>(values + 48, low, high, hasHigh, nans),
      0,
      2,
      4,
      6,
    );
    const halves = i16x8.narrow_i32x4_s(front, back);
    v128.store64_lane(flags, v128.xor(i8x16.abs(i8x16.narrow_i16x8_s(halves, halves)), i8x16.splat(<i8>startsIn)), 0);
    values += 64;
  }
}

/** Edges have 8 bytes. */
export function matchIntegers(
  values: usize,
  width: u32,
  isSigned: bool,
  count: u32,
  edges: usize,
  edgeCount: u32,
  startsIn: bool,
  flags: usize,
): void {
  const first = u32(startsIn);
  const low = max(load<i64>(edges), i32.MIN_VALUE);
  const high = edgeCount === 2 ? min(load<i64>(edges, 8), <i64>i32.MAX_VALUE + 1) : <i64>i32.MAX_VALUE + 1;
  if (isSigned && width === 4 && edgeCount - 1 < 2 && low < high) {
    matchInt32Range(values, count, <i32>low, <i32>(high - 1), first, flags);
  } else if (isSigned) {
    if (width === 8 && edgeCount - 1 < 2) matchRange<i64>(values, count, edges, edgeCount, first, false, flags);
    else if (width === 8) matchAs<i64, i64>(values, count, edges, edgeCount, first, flags);
    else if (width === 4) matchAs<i32, i64>(values, count, edges, edgeCount, first, flags);
    else if (width === 2) matchAs<i16, i64>(values, count, edges, edgeCount, first, flags);
    else matchAs<i8, i64>(values, count, edges, edgeCount, first, flags);
  } else if (width === 8) matchAs<u64, u64>(values, count, edges, edgeCount, first, flags);
  else if (width === 4) matchAs<u32, u64>(values, count, edges, edgeCount, first, flags);
  else if (width === 2) matchAs<u16, u64>(values, count, edges, edgeCount, first, flags);
  else matchAs<u8, u64>(values, count, edges, edgeCount, first, flags);
}

/** Edges are doubles. */
export function matchFloats(
  values: usize,
  width: u32,
  matchesNaN: bool,
  count: u32,
  edges: usize,
  edgeCount: u32,
  startsIn: bool,
  flags: usize,
): void {
  if (width === 8 && edgeCount - 1 < 2) {
    matchRange<f64>(values, count, edges, edgeCount, u32(startsIn), matchesNaN !== startsIn, flags);
    return;
  }
  if (width === 8) matchAs<f64, f64>(values, count, edges, edgeCount, u32(startsIn), flags);
  else matchAs<f32, f64>(values, count, edges, edgeCount, u32(startsIn), flags);
  // No edge lies at or below a NaN.
  if (matchesNaN === startsIn) return;
  for (let i: u32 = 0; i < count; i++) {
    const value = width === 8 ? load<f64>(values + (i << 3)) : <f64>load<f32>(values + (i << 2));
    if (isNaN(value)) store<u8>(flags + i, u8(matchesNaN));
  }
}

/** Signed little-endian integers of more than 8 bytes, with edges of the same width. */
export function matchWide(
  values: usize,
  width: u32,
  count: u32,
  edges: usize,
  edgeCount: u32,
  startsIn: bool,
  flags: usize,
): void {
  for (let i: u32 = 0; i < count; i++) {
    let low: u32 = 0;
    for (let high = edgeCount; low < high; ) {
      const middle = (low + high) >> 1;
      if (compareWide(edges + middle * width, values + i * width, width) <= 0) low = middle + 1;
      else high = middle;
    }
    store<u8>(flags + i, (u32(startsIn) ^ low) & 1);
  }
}

/** Bytes of a fixed width, or views for a width of 0. Edges are views. */
export function matchBytes(
  values: usize,
  width: u32,
  count: u32,
  edges: usize,
  edgeCount: u32,
  startsIn: bool,
  flags: usize,
): void {
  for (let i: u32 = 0; i < count; i++) {
    const bytes = width === 0 ? <usize>load<u32>(values + (i << 3)) : values + i * width;
    const size = width === 0 ? load<u32>(values + (i << 3), 4) : width;
    let low: u32 = 0;
    for (let high = edgeCount; low < high; ) {
      const middle = (low + high) >> 1;
      const edge = edges + (middle << 3);
      if (compareBytes(load<u32>(edge), load<u32>(edge, 4), bytes, size) <= 0) low = middle + 1;
      else high = middle;
    }
    store<u8>(flags + i, (u32(startsIn) ^ low) & 1);
  }
}
