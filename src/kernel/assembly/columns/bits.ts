// Bitmaps, and flags: bytes that count as set from a threshold on, such as definition levels.

/** One bit for each of 16 flags. @inline */
export function flagBits(flags: usize, threshold: v128): u32 {
  return i8x16.bitmask(i8x16.ge_u(v128.load(flags), threshold));
}

export function countFlags(flags: usize, count: u32, threshold: u32): u32 {
  const limit = i8x16.splat(<i8>threshold);
  let total: u32 = 0;
  let i: u32 = 0;
  for (; i + 16 <= count; i += 16) total += popcnt(flagBits(flags + i, limit));
  return total + popcnt(flagBits(flags + i, limit) & ((1 << (count - i)) - 1));
}

/** Writes `shift` clear bits (under 8), then one bit for each flag. Returns the number set. */
export function packFlags(flags: usize, count: u32, threshold: u32, shift: u32, bits: usize): u32 {
  const limit = i8x16.splat(<i8>threshold);
  let total: u32 = 0;
  let carry: u32 = 0;
  let i: u32 = 0;
  for (; i + 16 <= count; i += 16) {
    const word = flagBits(flags + i, limit);
    total += popcnt(word);
    carry |= word << shift;
    store<u16>(bits + (i >> 3), carry);
    carry >>= 16;
  }
  const last = flagBits(flags + i, limit) & ((1 << (count - i)) - 1);
  store<u32>(bits + (i >> 3), carry | (last << shift));
  return total + popcnt(last);
}

/** Writes 1 or 0 for each bit. */
export function unpackFlags(bits: usize, count: u32, flags: usize): void {
  const lanes = i64x2.splat(0x8040201008040201);
  const one = i8x16.splat(1);
  for (let i: u32 = 0; i < count; i += 16) {
    const pair = v128.load16_splat(bits + (i >> 3));
    const copies = i8x16.shuffle(pair, pair, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    v128.store(flags + i, i8x16.min_u(v128.and(copies, lanes), one));
  }
}

/** Lists where flags are set, as 32-bit numbers, and returns how many are. */
export function flagPositions(flags: usize, count: u32, threshold: u32, positions: usize): u32 {
  const limit = i8x16.splat(<i8>threshold);
  let at = positions;
  for (let i: u32 = 0; i < count; i += 16) {
    let word = flagBits(flags + i, limit);
    if (count - i < 16) word &= (1 << (count - i)) - 1;
    for (; word !== 0; word &= word - 1) {
      store<u32>(at, i + ctz(word));
      at += 4;
    }
  }
  return <u32>(at - positions) >> 2;
}
