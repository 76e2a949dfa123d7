// Reads ALP's vectors: decimal digits as bit-packed integers, and the values that are no such decimal as exceptions.
import { fraction, mostExponent, power, vectorHeader } from './scale';

function decodeVector<F, I>(at: usize, size: u32, length: u32, target: usize): bool {
  const width = <u32>sizeof<F>();
  if (size < vectorHeader<F>()) return false;
  const exponent = <u32>load<u8>(at);
  const factor = <u32>load<u8>(at, 1);
  const exceptions = <u32>load<u16>(at, 2);
  const frame = <u64>load<I>(at, 4);
  const bits = <u32>load<u8>(at + 4 + width);
  const packedSize = (length * bits + 7) >> 3;
  if (exponent > mostExponent<F>() || factor > exponent || bits > width * 8) return false;
  if (vectorHeader<F>() + packedSize + exceptions * (2 + width) > size) return false;
  const packed = at + vectorHeader<F>();
  const mask: u64 = bits === 0 ? 0 : <u64>-1 >> (64 - bits);
  const up = power<F>(factor);
  const down = fraction<F>(exponent);
  for (let i: u32 = 0, bit: u32 = 0; i < length; i++, bit += bits) {
    const byte = packed + (bit >> 3);
    let delta = load<u64>(byte) >> (bit & 7);
    if (bits > 57) delta |= ((<u64>load<u8>(byte, 8)) << 56) << (8 - (bit & 7));
    store<F>(target + i * width, <F>(<I>(frame + (delta & mask))) * up * down);
  }
  const positions = packed + packedSize;
  for (let i: u32 = 0; i < exceptions; i++) {
    const position = <u32>load<u16>(positions + i * 2);
    if (position >= length) return false;
    store<I>(target + position * width, load<I>(positions + exceptions * 2 + i * width));
  }
  return true;
}

/** Decodes the vectors that hold the first `count` of `total` values. `start` is that of the offsets, which are all there. */
export function decodeVectors(
  start: usize,
  size: u32,
  width: u32,
  shift: u32,
  total: u32,
  count: u32,
  target: usize,
): bool {
  for (let first: u32 = 0; first < count; first += 1 << shift) {
    const offset = load<u32>(start + (first >> shift) * 4);
    const length = min<u32>(1 << shift, total - first);
    if (offset > size) return false;
    const isSound =
      width === 8
        ? decodeVector<f64, i64>(start + offset, size - offset, length, target + first * 8)
        : decodeVector<f32, i32>(start + offset, size - offset, length, target + first * 4);
    if (!isSound) return false;
  }
  return true;
}
