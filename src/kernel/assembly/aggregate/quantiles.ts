// Exact quantiles. Each group's values lie together, as signed keys: the 64 bits that `numberKeys` makes of a
// double, or the 32 of a small integer.
import { floatKey } from '../shared/order';

/** @inline */
function scatterAs<T>(values: usize, width: u32, groups: usize, count: u32, cursors: usize, target: usize): void {
  for (const end = groups + (count << 2); groups < end; groups += 4) {
    const cursor = cursors + (load<u32>(groups) << 2);
    const at = load<u32>(cursor);
    store<T>(target + at * sizeof<T>(), sizeof<T>() === 4 ? load<T>(values) : <T>floatKey(values, 8));
    store<u32>(cursor, at + 1);
    values += width;
  }
}

/** Puts the key of each value at its group's cursor, which it moves on. Values are integers where `keyWidth` is 4. */
export function scatterKeys(
  values: usize,
  width: u32,
  groups: usize,
  count: u32,
  cursors: usize,
  keys: usize,
  keyWidth: u32,
): void {
  if (keyWidth === 4) scatterAs<i32>(values, width, groups, count, cursors, keys);
  else scatterAs<i64>(values, 8, groups, count, cursors, keys);
}

/** The length of each run, in 64 bits. */
export function countRuns(offsets: usize, count: u32, counts: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4)
    store<u64>(counts + (at << 1), load<u32>(offsets + at, 4) - load<u32>(offsets + at));
}

/** As `scatterKeys`, for whole runs. */
export function scatterRuns(
  keys: usize,
  width: u32,
  offsets: usize,
  groups: usize,
  count: u32,
  cursors: usize,
  to: usize,
): void {
  for (let at: usize = 0; at < count << 2; at += 4) {
    const cursor = cursors + (load<u32>(groups + at) << 2);
    const start = load<u32>(offsets + at);
    const length = load<u32>(offsets + at, 4) - start;
    memory.copy(to + load<u32>(cursor) * width, keys + start * width, length * width);
    store<u32>(cursor, load<u32>(cursor) + length);
  }
}

/** Moves the keys of at most `limit` to the front, with no branch to mispredict, and returns where the rest start. */
function partition<T>(start: usize, end: usize, limit: i64): usize {
  let boundary = start;
  for (; start < end; start += sizeof<T>()) {
    const key = load<T>(start);
    store<T>(start, load<T>(boundary));
    store<T>(boundary, key);
    boundary += usize(<i64>key <= limit) << alignof<T>();
  }
  return boundary;
}

let randomState: u64 = 1;

/** The choice changes only the time, which no order of the keys can then make quadratic. */
function anyPlace<T>(start: usize, end: usize): usize {
  randomState = randomState * 6364136223846793005 + 1442695040888963407;
  return start + ((<usize>(((randomState >> 32) * <u64>((end - start) >> alignof<T>())) >> 32)) << alignof<T>());
}

const LEAST_SAMPLED: u32 = 512;

/**
 * A pivot for the key that belongs at `wanted`. Among many keys it comes from a sample, as in Floyd and Rivest's
 * selection, and lies a little nearer the middle than that key does. Two partitions then leave very few.
 */
function pivotFor<T>(start: usize, end: usize, wanted: usize): T {
  const count = <u32>((end - start) >> alignof<T>());
  if (count < LEAST_SAMPLED) {
    const a = load<T>(anyPlace<T>(start, end));
    const b = load<T>(anyPlace<T>(start, end));
    return max(min(a, b), min(max(a, b), load<T>(anyPlace<T>(start, end))));
  }
  const size = floor(sqrt(<f64>count));
  const past = start + ((<u32>size) << alignof<T>());
  for (let at = start; at < past; at += sizeof<T>()) {
    const place = anyPlace<T>(at, end);
    const key = load<T>(place);
    store<T>(place, load<T>(at));
    store<T>(at, key);
  }
  const share = <f64>(wanted - start) / <f64>(end - start);
  const margin = 1 + 1.5 * sqrt(size * share * (1 - share));
  const place = start + ((<u32>(size * share + (share < 0.5 ? margin : -margin))) << alignof<T>());
  placeKey<T>(start, past, place);
  return load<T>(place);
}

/** Quickselect: leaves at `wanted` the key that sorting would. The next in order is among those from there to the result. */
function placeKey<T>(start: usize, end: usize, wanted: usize): usize {
  let past = end;
  while (end - start > sizeof<T>()) {
    const pivot = <i64>pivotFor<T>(start, end, wanted);
    const equals = partition<T>(start, end, pivot - 1);
    if (wanted + sizeof<T>() < equals) past = equals;
    if (wanted < equals) end = equals;
    else if (equals > start) start = equals;
    else {
      start = partition<T>(start, end, pivot);
      if (wanted < start) return wanted + sizeof<T>() < start ? wanted + 2 * sizeof<T>() : past;
    }
  }
  return past;
}

/** @inline */
function doubleOfKey<T>(key: i64, unit: f64): f64 {
  if (sizeof<T>() === 4) return <f64>key / unit;
  return key < 0 ? -reinterpret<f64>(-key) : reinterpret<f64>(key);
}

function quantileOf<T>(start: usize, end: usize, fraction: f64, unit: f64): f64 {
  const rank = <f64>(((end - start) >> alignof<T>()) - 1) * fraction;
  const wanted = start + ((<usize>rank) << alignof<T>());
  const weight = rank - floor(rank);
  const past = placeKey<T>(start, end, wanted);
  const value = doubleOfKey<T>(<i64>load<T>(wanted), unit);
  if (weight === 0) return value;
  let least = i64.MAX_VALUE;
  for (let at = wanted + sizeof<T>(); at < past; at += sizeof<T>()) least = min(least, <i64>load<T>(at));
  const next = doubleOfKey<T>(least, unit);
  return next === value ? value : value * (1 - weight) + next * weight;
}

/**
 * Interpolates between the two nearest values of each run, which it reorders. An empty run gives 0. Keys of 4 bytes count
 * parts of `unit`.
 */
export function findQuantiles(
  keys: usize,
  width: u32,
  unit: f64,
  offsets: usize,
  count: u32,
  fraction: f64,
  target: usize,
): void {
  for (let i: u32 = 0; i < count; i++) {
    const start = keys + load<u32>(offsets + (i << 2)) * width;
    const end = keys + load<u32>(offsets + (i << 2), 4) * width;
    let value: f64 = 0;
    if (start < end)
      value = width === 4 ? quantileOf<i32>(start, end, fraction, unit) : quantileOf<i64>(start, end, fraction, 1);
    store<f64>(target + (i << 3), value);
  }
}

/** How many of the doubles reach `edge`. */
export function countFrom(values: usize, count: u32, edge: f64): u32 {
  const edges = f64x2.splat(edge);
  const end = values + (count << 3);
  let lanes = i64x2.splat(0);
  for (; values + 64 <= end; values += 64) {
    const front = i64x2.add(f64x2.ge(v128.load(values), edges), f64x2.ge(v128.load(values, 16), edges));
    const back = i64x2.add(f64x2.ge(v128.load(values, 32), edges), f64x2.ge(v128.load(values, 48), edges));
    lanes = i64x2.sub(lanes, i64x2.add(front, back));
  }
  let total = <u32>(i64x2.extract_lane(lanes, 0) + i64x2.extract_lane(lanes, 1));
  for (; values < end; values += 8) total += u32(load<f64>(values) >= edge);
  return total;
}
