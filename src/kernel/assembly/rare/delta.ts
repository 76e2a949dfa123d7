// DELTA_BINARY_PACKED. All sums wrap around, which writers rely on.
import { unpackWords } from '../shared/unpack';
import { afterVarint, readVarint } from '../shared/varint';

/** The most values that are unpacked at a time. */
const STEP: u32 = 256;
const UNPACKED = memory.data(1024 + 64, 16);

/** @inline */
function unzigzag(value: u64): u64 {
  return (value >> 1) ^ -(value & 1);
}

/** Adds up `count` packed deltas from `value` on, and returns the last sum. @inline */
function addDeltas<T>(at: usize, bits: u32, count: u32, least: u64, value: u64, target: usize): u64 {
  if (bits === 0) {
    for (let i: u32 = 0; i < count; i++) store<T>(target + i * sizeof<T>(), <T>(value += least));
  } else if (bits <= 25) {
    for (let done: u32 = 0; done < count; done += STEP) {
      const length = min(STEP, count - done);
      unpackWords(at + (done >> 3) * bits, bits, (length + 7) >> 3, UNPACKED);
      for (let i: u32 = 0; i < length; i++) {
        store<T>(target, <T>(value += least + <u64>load<u32>(UNPACKED + (i << 2))));
        target += sizeof<T>();
      }
    }
  } else {
    const mask = <u64>-1 >> (64 - bits);
    for (let i: u32 = 0; i < count; i++) {
      const bit = <u64>i * bits;
      const byte = at + <usize>(bit >> 3);
      const delta = (load<u64>(byte) >> (bit & 7)) | (((<u64>load<u8>(byte, 8)) << 56) << (8 - (bit & 7)));
      store<T>(target + i * sizeof<T>(), <T>(value += least + (delta & mask)));
    }
  }
  return value;
}

/** Decodes the first `count` values, of 4 or 8 bytes. Returns the size of the whole encoding, or -1. */
export function decodeDeltas(start: usize, size: u32, width: u32, count: u32, target: usize): f64 {
  const end = start + size;
  const blockLength = readVarint(start, end);
  const parts = readVarint(afterVarint, end);
  let left = readVarint(afterVarint, end);
  let value = unzigzag(readVarint(afterVarint, end));
  let at = afterVarint;
  if (at > end || left < <u64>count) return -1;
  if (left === 0) return <f64>(at - start);
  if (count > 0) {
    store<u64>(target, value);
    target += width;
    count--;
  }
  if (
    --left > 0 &&
    (parts === 0 || blockLength >> 31 !== 0 || parts > blockLength || blockLength % (parts * 8) !== 0)
  ) {
    return -1;
  }
  while (left > 0) {
    const least = unzigzag(readVarint(at, end));
    const widths = afterVarint;
    if (widths > end || parts > <u64>(end - widths)) return -1;
    at = widths + <usize>parts;
    const partLength = <u32>blockLength / <u32>parts;
    for (let part: u32 = 0; part < <u32>parts && left > 0; part++) {
      const bits = <u32>load<u8>(widths + part);
      const held = min<u64>(partLength, left);
      if (bits > 64 || (held * bits + 7) >> 3 > <u64>(end - at)) return -1;
      const length = min(<u32>held, count);
      if (width === 8) value = addDeltas<u64>(at, bits, length, least, value, target);
      else value = addDeltas<u32>(at, bits, length, least, value, target);
      target += length * width;
      count -= length;
      left -= held;
      at += <usize>min<u64>(<u64>(partLength >> 3) * bits, end - at);
    }
  }
  return <f64>(at - start);
}
