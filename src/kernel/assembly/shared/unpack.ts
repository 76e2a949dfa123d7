// Unpacks bit-packed numbers, eight at a time.

/** For 4 values that start at the bits `starts`: which bytes hold each. @inline */
function bytesOfLanes(starts: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(starts, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** Lanes cannot shift by different amounts, so these powers of two move each value to start at bit 7. @inline */
function liftOfLanes(starts: v128): v128 {
  const powers = i64x2(0x0102040810204080, 0);
  // An index of 16 or more gives a zero byte.
  return i8x16.swizzle(powers, v128.or(v128.and(starts, i32x4.splat(7)), i32x4.splat(0x10101000)));
}

/** @inline */
function unpackFour(at: usize, bytes: v128, lift: v128, mask: v128): v128 {
  return v128.and(i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(at), bytes), lift), 7), mask);
}

/** Unpacks groups of 8 values of 1 to 32 bits into 32-bit numbers. No number is greater than the greatest lane of the result. @inline */
export function unpackWords(at: usize, bits: u32, groups: u32, target: usize): v128 {
  if (bits > 25) {
    const mask = ((<u64>1) << bits) - 1;
    for (let i: u64 = 0; i < (<u64>groups) << 3; i++) {
      const bit = i * bits;
      store<u32>(target + ((<usize>i) << 2), <u32>((load<u64>(at + <usize>(bit >> 3)) >> (bit & 7)) & mask));
    }
    return i32x4.splat(<u32>mask);
  }
  const lowStarts = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(bits));
  const highStarts = i32x4.add(lowStarts, i32x4.splat((bits * 4) & 7));
  const lowBytes = bytesOfLanes(lowStarts);
  const highBytes = bytesOfLanes(highStarts);
  const lowLift = liftOfLanes(lowStarts);
  const highLift = liftOfLanes(highStarts);
  const masks = i32x4.splat((1 << bits) - 1);
  let greatest = i32x4.splat(0);
  for (const end = target + (groups << 5); target < end; target += 32) {
    const low = unpackFour(at, lowBytes, lowLift, masks);
    const high = unpackFour(at + (bits >> 1), highBytes, highLift, masks);
    v128.store(target, low);
    v128.store(target, high, 16);
    greatest = i32x4.max_u(greatest, i32x4.max_u(low, high));
    at += bits;
  }
  return greatest;
}
