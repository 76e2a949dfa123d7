// Writes ALP's vectors, each with the exponent and factor that make a sample of it smallest.
import { fraction, mostExponent, power, vectorHeader } from './scale';

const SHIFT: u32 = 10;
const LENGTH: u32 = 1 << SHIFT;
const SAMPLES: u32 = 64;
const DIGITS = memory.data(1024 * 8);
const POSITIONS = memory.data(1024 * 2);
/** Stands for a value that does not come back from its digits. */
const EXCEPTION = i64.MIN_VALUE;

/** @inline */
function digitsOf<F, I>(at: usize, exponent: u32, factor: u32): i64 {
  const scaled = nearest<F>(load<F>(at) * power<F>(exponent) * fraction<F>(factor));
  if (!(abs<F>(scaled) < <F>(sizeof<F>() === 8 ? 9e18 : 2147483648.0))) return EXCEPTION;
  const digits = <I>scaled;
  const back = <F>digits * power<F>(factor) * fraction<F>(exponent);
  return reinterpret<I>(back) === load<I>(at) ? <i64>digits : EXCEPTION;
}

/** @inline */
function bitsFor(least: i64, most: i64): u32 {
  return least > most ? 0 : 64 - <u32>clz<u64>(most - least);
}

/** The bits that a sample of the vector would take, or more than `bound` if it is. */
function costOf<F, I>(values: usize, length: u32, exponent: u32, factor: u32, bound: u32): u32 {
  const samples = min(length, SAMPLES);
  // An odd step falls in with few periods of the data.
  const step = (length / samples - 1) | 1;
  let least = i64.MAX_VALUE;
  let most = i64.MIN_VALUE;
  let cost: u32 = 0;
  for (let i: u32 = 0; i < samples && cost <= bound; i++) {
    const digits = digitsOf<F, I>(values + i * step * sizeof<F>(), exponent, factor);
    if (digits === EXCEPTION) cost += 16 + 8 * <u32>sizeof<F>();
    else {
      least = min(least, digits);
      most = max(most, digits);
    }
  }
  return cost + samples * bitsFor(least, most);
}

function pack(length: u32, frame: i64, bits: u32, target: usize): void {
  let pending: u64 = 0;
  let held: u32 = 0;
  for (let i: u32 = 0; i < length; i++) {
    const digits = load<i64>(DIGITS + (i << 3));
    const delta = <u64>select<i64>(0, digits - frame, digits === EXCEPTION);
    pending |= delta << held;
    held += bits;
    if (held < 64) continue;
    store<u64>(target, pending);
    target += 8;
    held -= 64;
    pending = held === 0 ? 0 : delta >> (bits - held);
  }
  store<u64>(target, pending);
}

/** Returns where the vector ends. */
function encodeVector<F, I>(values: usize, length: u32, exponent: u32, factor: u32, target: usize): usize {
  const width = <u32>sizeof<F>();
  let least = i64.MAX_VALUE;
  let most = i64.MIN_VALUE;
  let exceptions: u32 = 0;
  for (let i: u32 = 0; i < length; i++) {
    const digits = digitsOf<F, I>(values + i * width, exponent, factor);
    store<i64>(DIGITS + (i << 3), digits);
    if (digits === EXCEPTION) store<u16>(POSITIONS + (exceptions++ << 1), i);
    else {
      least = min(least, digits);
      most = max(most, digits);
    }
  }
  let bits = bitsFor(least, most);
  // No vector takes more than it would as exceptions alone.
  if (length * bits > (length - exceptions) * (2 + width) * 8) {
    for (exceptions = 0; exceptions < length; exceptions++) store<u16>(POSITIONS + (exceptions << 1), exceptions);
    bits = 0;
  }
  store<u32>(target, exponent | (factor << 8) | (exceptions << 16));
  store<I>(target, <I>(exceptions === length ? 0 : least), 4);
  store<u8>(target + 4 + width, bits);
  target += vectorHeader<F>();
  if (bits > 0) pack(length, least, bits, target);
  target += (length * bits + 7) >> 3;
  memory.copy(target, POSITIONS, exceptions * 2);
  target += exceptions * 2;
  for (let i: u32 = 0; i < exceptions; i++, target += width) {
    store<I>(target, load<I>(values + <u32>load<u16>(POSITIONS + (i << 1)) * width));
  }
  return target;
}

function encodePage<F, I>(values: usize, count: u32, target: usize): u32 {
  store<u32>(target, SHIFT << 16);
  store<u32>(target, count, 3);
  const offsets = target + 7;
  let out = offsets + ((count + LENGTH - 1) >> SHIFT) * 4;
  let exponent: u32 = 0;
  let factor: u32 = 0;
  let searched: u32 = 0;
  for (let first: u32 = 0; first < count; first += LENGTH) {
    const vector = values + first * sizeof<F>();
    const length = min(LENGTH, count - first);
    let best = costOf<F, I>(vector, length, exponent, factor, u32.MAX_VALUE);
    // The last choice stands while the data looks as it did then.
    if (first === 0 || best > searched + (searched >> 3) || first % (8 * LENGTH) === 0) {
      for (let e = <i32>mostExponent<F>(); e >= 0; e--) {
        for (let f = e; f >= 0; f--) {
          const cost = costOf<F, I>(vector, length, e, f, best);
          if (cost >= best) continue;
          best = cost;
          exponent = e;
          factor = f;
        }
      }
      searched = best;
    }
    store<u32>(offsets + (first >> SHIFT) * 4, <u32>(out - offsets));
    out = encodeVector<F, I>(vector, length, exponent, factor, out);
  }
  return <u32>(out - target);
}

/** Returns the size written. */
export function encodeAlp(values: usize, width: u32, count: u32, target: usize): u32 {
  return width === 8 ? encodePage<f64, i64>(values, count, target) : encodePage<f32, i32>(values, count, target);
}
