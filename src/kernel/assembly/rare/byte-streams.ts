// BYTE_STREAM_SPLIT: byte k of every value lies in stream k.

/** @inline */
function zipLow8(a: v128, b: v128): v128 {
  return i8x16.shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

/** The low four bytes of 8 values from four streams: values 0 to 3, or with `isHigh` 4 to 7. @inline */
function wordsAt(at: usize, stride: usize, isHigh: bool): v128 {
  const first = zipLow8(v128.load64_zero(at), v128.load64_zero(at + stride));
  const second = zipLow8(v128.load64_zero(at + stride * 2), v128.load64_zero(at + stride * 3));
  return isHigh
    ? i16x8.shuffle(first, second, 4, 12, 5, 13, 6, 14, 7, 15)
    : i16x8.shuffle(first, second, 0, 8, 1, 9, 2, 10, 3, 11);
}

/** @inline */
function storeZipped(target: usize, low: v128, high: v128): void {
  v128.store(target, i32x4.shuffle(low, high, 0, 4, 1, 5));
  v128.store(target, i32x4.shuffle(low, high, 2, 6, 3, 7), 16);
}

export function joinStreams(start: usize, stride: u32, width: u32, count: u32, target: usize): void {
  if (width === 4) {
    for (let i: u32 = 0; i < count; i += 8) {
      v128.store(target + (i << 2), wordsAt(start + i, stride, false));
      v128.store(target + (i << 2), wordsAt(start + i, stride, true), 16);
    }
  } else if (width === 8) {
    for (let i: u32 = 0; i < count; i += 8) {
      const high = start + i + stride * 4;
      storeZipped(target + (i << 3), wordsAt(start + i, stride, false), wordsAt(high, stride, false));
      storeZipped(target + (i << 3) + 32, wordsAt(start + i, stride, true), wordsAt(high, stride, true));
    }
  } else {
    for (let i: u32 = 0; i < count; i++) {
      for (let k: u32 = 0; k < width; k++) store<u8>(target + i * width + k, load<u8>(start + k * stride + i));
    }
  }
}
