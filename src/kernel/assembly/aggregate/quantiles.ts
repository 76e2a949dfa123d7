// Exact quantiles. Each group's values lie together, as the keys that `numberKeys` makes of doubles.
import { floatKey } from '../shared/order';

/** Puts the key of each double at its group's cursor, which it moves on. */
export function scatterKeys(values: usize, groups: usize, count: u32, cursors: usize, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const cursor = cursors + (load<u32>(groups + (i << 2)) << 2);
    const at = load<u32>(cursor);
    store<i64>(target + (at << 3), floatKey(values + (i << 3), 8));
    store<u32>(cursor, at + 1);
  }
}

/** The length of each run, in 64 bits. */
export function countRuns(offsets: usize, count: u32, counts: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4)
    store<u64>(counts + (at << 1), load<u32>(offsets + at, 4) - load<u32>(offsets + at));
}

/** As `scatterKeys`, for whole runs. */
export function scatterRuns(keys: usize, offsets: usize, groups: usize, count: u32, cursors: usize, to: usize): void {
  for (let at: usize = 0; at < count << 2; at += 4) {
    const cursor = cursors + (load<u32>(groups + at) << 2);
    const start = load<u32>(offsets + at);
    const length = load<u32>(offsets + at, 4) - start;
    memory.copy(to + (load<u32>(cursor) << 3), keys + (start << 3), length << 3);
    store<u32>(cursor, load<u32>(cursor) + length);
  }
}

/** Moves the keys of at most `limit` to the front, with no branch to mispredict, and returns where the rest start. */
function partition(start: usize, end: usize, limit: i64): usize {
  let boundary = start;
  for (; start < end; start += 8) {
    const key = load<i64>(start);
    store<i64>(start, load<i64>(boundary));
    store<i64>(boundary, key);
    boundary += usize(key <= limit) << 3;
  }
  return boundary;
}

let randomState: u64 = 1;

/** The choice changes only the time, which no order of the keys can then make quadratic. */
function anyKey(start: usize, end: usize): i64 {
  randomState = randomState * 6364136223846793005 + 1442695040888963407;
  return load<i64>(start + ((<usize>(((randomState >> 32) * <u64>((end - start) >> 3)) >> 32)) << 3));
}

/** Quickselect: leaves at `wanted` the key that sorting would, with no lesser one after it. */
function placeKey(start: usize, end: usize, wanted: usize): void {
  while (end - start > 8) {
    const a = anyKey(start, end);
    const b = anyKey(start, end);
    const pivot = max(min(a, b), min(max(a, b), anyKey(start, end)));
    const equals = partition(start, end, pivot - 1);
    if (wanted < equals) end = equals;
    else if (equals > start) start = equals;
    else {
      start = partition(start, end, pivot);
      if (wanted < start) return;
    }
  }
}

/** @inline */
function doubleOfKey(key: i64): f64 {
  return key < 0 ? -reinterpret<f64>(-key) : reinterpret<f64>(key);
}

/** Interpolates between the two nearest values of each run, which it reorders. An empty run gives 0. */
export function findQuantiles(keys: usize, offsets: usize, count: u32, fraction: f64, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const start = keys + (load<u32>(offsets + (i << 2)) << 3);
    const end = keys + (load<u32>(offsets + (i << 2), 4) << 3);
    let value: f64 = 0;
    if (start < end) {
      const rank = <f64>(((end - start) >> 3) - 1) * fraction;
      const wanted = start + ((<usize>rank) << 3);
      const weight = rank - floor(rank);
      placeKey(start, end, wanted);
      value = doubleOfKey(load<i64>(wanted));
      if (weight > 0) {
        let next = i64.MAX_VALUE;
        for (let at = wanted + 8; at < end; at += 8) next = min(next, load<i64>(at));
        if (doubleOfKey(next) !== value) value = value * (1 - weight) + doubleOfKey(next) * weight;
      }
    }
    store<f64>(target + (i << 3), value);
  }
}

/** Adds 1 to the 32-bit count of the last bin whose edge each value reaches. The edges are about evenly spaced. */
export function countInBins(values: usize, count: u32, edges: usize, bins: u32, counts: usize): void {
  const least = load<f64>(edges);
  const scale = bins > 1 ? 1 / (load<f64>(edges, 8) - least) : 0;
  for (const end = values + (count << 3); values < end; values += 8) {
    const value = load<f64>(values);
    // Adding 2 to the power of 52 rounds the guess to a whole number, which its low bits then hold.
    let bin = min<u32>(<u32>reinterpret<u64>(abs((value - least) * scale - 0.4999) + 4503599627370496.0), bins - 1);
    while (value < load<f64>(edges + (bin << 3)) && bin > 0) bin--;
    while (value >= load<f64>(edges + (bin << 3), 8) && bin + 1 < bins) bin++;
    store<u32>(counts + (bin << 2), load<u32>(counts + (bin << 2)) + 1);
  }
}
