// Unpacks bit-packed numbers, eight at a time.

/** For 4 values that start at the bits `starts`: which bytes hold each. @inline */
function bytesOfLanes(starts: v128): v128 {
  return i32x4.add(i32x4.mul(i32x4.shr_u(starts, 3), i32x4.splat(0x01010101)), i32x4.splat(0x03020100));
}

/** Lanes cannot shift by different amounts, so a power of two moves each value to the top of its lane. @inline */
function liftOfLanes(first: u32, bits: u32): v128 {
  const room = 32 - bits;
  let lifts = i32x4.splat(1 << (room - (first & 7)));
  lifts = i32x4.replace_lane(lifts, 1, 1 << (room - ((first + bits) & 7)));
  lifts = i32x4.replace_lane(lifts, 2, 1 << (room - ((first + bits * 2) & 7)));
  return i32x4.replace_lane(lifts, 3, 1 << (room - ((first + bits * 3) & 7)));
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
  const starts = i32x4.mul(i32x4(0, 1, 2, 3), i32x4.splat(bits));
  const lowBytes = bytesOfLanes(starts);
  const highBytes = bytesOfLanes(i32x4.add(starts, i32x4.splat((bits * 4) & 7)));
  const lowLift = liftOfLanes(0, bits);
  const highLift = liftOfLanes(bits * 4, bits);
  let greatest = i32x4.splat(0);
  for (const end = target + (groups << 5); target < end; target += 32) {
    const low = i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(at), lowBytes), lowLift), 32 - bits);
    const high = i32x4.shr_u(i32x4.mul(i8x16.swizzle(v128.load(at + (bits >> 1)), highBytes), highLift), 32 - bits);
    v128.store(target, low);
    v128.store(target, high, 16);
    greatest = i32x4.max_u(greatest, i32x4.max_u(low, high));
    at += bits;
  }
  return greatest;
}
