// Writes bits from the lowest upwards, and estimates how many a symbol needs.

/** Costs are in this part of a bit. */
export const BIT = 256;

let out: usize = 0;
let pending: u64 = 0;
let pendingBits: u32 = 0;

export function startBits(target: usize): void {
  out = target;
  pending = 0;
  pendingBits = 0;
}

/** Writes the low `width` bits of `value`. */
export function putBits(value: u32, width: u32): void {
  pending |= (<u64>(value & ((1 << width) - 1))) << pendingBits;
  pendingBits += width;
  store<u64>(out, pending);
  out += pendingBits >> 3;
  pending >>= pendingBits & ~7;
  pendingBits &= 7;
}

/** Returns the end of the last byte. */
export function endBits(): usize {
  return out + <usize>(pendingBits > 0);
}

/** The position of the highest bit that is set. @inline */
export function highBit(value: u32): u32 {
  return 31 - clz(value);
}

/** The base 2 logarithms of positive integers, to within a hundredth. @inline */
export function logarithms(values: v128): v128 {
  // A float's exponent is the whole part, and a parabola through its fraction gives the rest.
  const bits = f32x4.convert_i32x4_s(values);
  const line = f32x4.mul(f32x4.convert_i32x4_s(i32x4.sub(bits, f32x4.splat(1))), f32x4.splat(1 / <f32>(1 << 23)));
  const fraction = f32x4.sub(v128.or(v128.and(bits, i32x4.splat(0x7fffff)), f32x4.splat(1)), f32x4.splat(1));
  return f32x4.add(line, f32x4.mul(f32x4.mul(fraction, f32x4.sub(f32x4.splat(1), fraction)), f32x4.splat(0.3466)));
}

/** The cost of something that happens once in `times`. @inline */
export function costOfOneIn(times: u32): i32 {
  return <i32>(f32x4.extract_lane(logarithms(i32x4.splat(times)), 0) * <f32>BIT);
}

/** The bits that an ideal code takes for `total` symbols, which occur as often as the u32s at `counts` say. */
export function entropy(counts: usize, symbols: usize, total: u32): u32 {
  const whole = logarithms(i32x4.splat(total));
  let sums = f32x4.splat(0);
  for (let at = counts; at < counts + (symbols << 2); at += 16) {
    const four = v128.load(at);
    sums = f32x4.add(sums, f32x4.mul(f32x4.convert_i32x4_s(four), f32x4.sub(whole, logarithms(four))));
  }
  sums = f32x4.add(sums, i32x4.shuffle(sums, sums, 2, 3, 0, 1));
  return <u32>(f32x4.extract_lane(sums, 0) + f32x4.extract_lane(sums, 1));
}

/** Quicker than `memory.fill` for a few hundred bytes. `size` is a multiple of 16. @inline */
export function clear(start: usize, size: usize): void {
  for (let at = start; at < start + size; at += 16) v128.store(at, i32x4.splat(0));
}
