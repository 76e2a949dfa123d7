// The hybrid of run lengths and bit packing, which stores levels, dictionary indices and some booleans.
import { unpackWords } from '../shared/unpack';
import { afterVarint, readVarint } from '../shared/varint';

/** Unpacks groups of 8 values of up to 8 bits into bytes, by moving halves apart three times. @inline */
function unpackBytes(at: usize, bits: u32, groups: u32, target: usize): void {
  const one = ((<u64>1) << bits) - 1;
  const ones = one * 0x0001000100010001;
  const twos = (((<u64>1) << (bits * 2)) - 1) * 0x100000001;
  const four = ((<u64>1) << (bits * 4)) - 1;
  for (const end = target + (groups << 3); target < end; target += 8) {
    let word = load<u64>(at);
    word = (word & four) | (((word >> (bits * 4)) & four) << 32);
    word = (word & twos) | (((word >> (bits * 2)) & twos) << 16);
    store<u64>(target, (word & ones) | (((word >> bits) & ones) << 8));
    at += bits;
  }
}

/** Returns -1 if the runs are malformed or too few. Otherwise no 32-bit value passes the result. @inline */
function decodeRuns<T>(at: usize, size: u32, bits: u32, count: u32, target: usize): f64 {
  if (bits === 0) {
    memory.fill(target, 0, count * sizeof<T>());
    return 0;
  }
  const end = at + size;
  let greatest = i32x4.splat(0);
  while (count > 0) {
    const header = readVarint(at, end);
    at = afterVarint;
    if (at > end || header > 0xffffffff) return -1;
    const length = <u32>min<u64>((header & 1) === 0 ? header >> 1 : (header >> 1) << 3, count);
    if ((header & 1) === 0) {
      const bytes = (bits + 7) >> 3;
      const value = load<u32>(at) & (<u32>-1 >> (32 - bytes * 8));
      if (bytes > end - at || <u64>value >> bits !== 0) return -1;
      at += bytes;
      const copies = sizeof<T>() === 1 ? i8x16.splat(<i8>value) : i32x4.splat(value);
      for (let done: u32 = 0; done < length * sizeof<T>(); done += 16) v128.store(target + done, copies);
      greatest = i32x4.max_u(greatest, copies);
    } else {
      // Some writers leave out the spare values of the last group.
      const bytes = (<u64>length * bits + 7) >> 3;
      if (bytes > <u64>(end - at)) return -1;
      if (sizeof<T>() === 1) unpackBytes(at, bits, (length + 7) >> 3, target);
      else greatest = i32x4.max_u(greatest, unpackWords(at, bits, (length + 7) >> 3, target));
      at += <usize>bytes;
    }
    target += length * sizeof<T>();
    count -= length;
  }
  greatest = i32x4.max_u(greatest, v128.shuffle<i32>(greatest, greatest, 2, 3, 0, 1));
  return <f64>max(<u32>i32x4.extract_lane(greatest, 0), <u32>i32x4.extract_lane(greatest, 1));
}

/** For up to 8 bits. False if the runs are malformed or too few. */
export function hybridToBytes(at: usize, size: u32, bits: u32, count: u32, target: usize): bool {
  return decodeRuns<u8>(at, size, bits, count, target) >= 0;
}

/** Returns a number that no value passes, or -1. */
export function hybridToWords(at: usize, size: u32, bits: u32, count: u32, target: usize): f64 {
  return decodeRuns<u32>(at, size, bits, count, target);
}

/** Whether the first run repeats the byte `value` at least `count` times. */
export function startsWithRun(at: usize, size: u32, value: u32, count: u32): bool {
  const header = readVarint(at, at + size);
  return afterVarint < at + size && (header & 1) === 0 && header >> 1 >= count && <u32>load<u8>(afterVarint) === value;
}

/** The deprecated packing of levels, which starts at each byte's highest bit. */
export function unpackHighFirst(at: usize, bits: u32, count: u32, target: usize): void {
  for (let i: u32 = 0; i < count; i++) {
    const bit = <u64>i * bits;
    store<u8>(target + i, (bswap(load<u32>(at + <usize>(bit >> 3))) << (<u32>(bit & 7))) >> (32 - bits));
  }
}
