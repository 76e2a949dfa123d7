// HyperLogLog, which estimates how many distinct values there are in a few kilobytes.
import { xxHash64 } from '../shared/xxhash';

/** Every bit of the word bears on every bit of the result. @inline */
function mixed(word: u64): u64 {
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/** The first `bits` of a value's hash choose a register, which keeps the longest run of zeros seen after them, plus one. */
export function addToSketch(views: usize, count: u32, registers: usize, bits: u32): void {
  for (const end = views + (count << 3); views < end; views += 8) {
    const hash =
      load<u32>(views, 4) === 8 ? mixed(load<u64>(load<u32>(views))) : xxHash64(load<u32>(views), load<u32>(views, 4));
    const register = registers + <usize>(hash >> (64 - bits));
    store<u8>(register, max<u32>(load<u8>(register), <u32>clz((hash << bits) | 1) + 1));
  }
}

/** The sum of 2 to the minus each register. */
export function harmonicSum(registers: usize, count: u32): f64 {
  let total: f64 = 0;
  for (let i: u32 = 0; i < count; i++) total += reinterpret<f64>((1023 - <u64>load<u8>(registers + i)) << 52);
  return total;
}
