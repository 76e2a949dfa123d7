// Little-endian integers of 4 to 32 bytes, as decimals are held.

/** A value of 4 or 8 bytes, or the low 8 bytes of a wider one. @inline */
export function loadSigned(value: usize, width: u32): i64 {
  return width === 4 ? <i64>load<i32>(value) : load<i64>(value);
}

export function negateWide(value: usize, width: u32): void {
  let carry: u64 = 1;
  for (let at: u32 = 0; at < width; at += 4) {
    carry += <u64>load<u32>(value + at) ^ 0xffffffff;
    store<u32>(value + at, <u32>carry);
    carry >>= 32;
  }
}

/** Whether every byte past the first 8 only repeats the sign. @inline */
export function fitsIn64(value: usize, width: u32): bool {
  let differences: i64 = 0;
  for (let at: u32 = 8; at < width; at += 8) differences |= load<i64>(value + at) ^ (load<i64>(value) >> 63);
  return differences === 0;
}
