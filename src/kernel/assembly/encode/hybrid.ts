// The hybrid of runs and bit-packing, for levels (bytes) and dictionary indices (32 bits, of which up to 28 are used).

/** Returns the address after it. @inline */
export function putVarint(target: usize, value: u64): usize {
  for (; value > 127; value >>= 7) store<u8>(target++, <u32>value | 128);
  store<u8>(target, <u32>value);
  return target + 1;
}

function packBytes(values: usize, groups: u32, width: u32, target: usize): void {
  if (width === 1) {
    for (let i: u32 = 0; i < groups; i += 2) {
      store<u16>(target + i, i8x16.bitmask(i16x8.shl(v128.load(values + (i << 3)), 7)));
    }
    return;
  }
  for (let i: u32 = 0; i < groups; i++) {
    let word = load<u64>(values + (i << 3));
    word = (word & 0x00ff00ff00ff00ff) | ((word & 0xff00ff00ff00ff00) >> (8 - width));
    word = (word & 0x0000ffff0000ffff) | ((word & 0xffff0000ffff0000) >> (16 - 2 * width));
    store<u64>(target, (word & 0xffffffff) | ((word >> 32) << (4 * width)));
    target += width;
  }
}

/** @inline */
function pairAt(values: usize, width: u64): u64 {
  return <u64>load<u32>(values) | ((<u64>load<u32>(values, 4)) << width);
}

function packWords(values: usize, groups: u32, width: u32, target: usize): void {
  const end = values + (groups << 5);
  if (width <= 15) {
    const half = width << 2;
    for (; values < end; values += 32) {
      const low = pairAt(values, width) | (pairAt(values + 8, width) << (2 * width));
      const high = pairAt(values + 16, width) | (pairAt(values + 24, width) << (2 * width));
      store<u64>(target, low);
      store<u64>(target + (half >> 3), (low >> (half & ~7)) | (high << (half & 7)));
      target += width;
    }
    return;
  }
  let pending: u64 = 0;
  let bits: u32 = 0;
  for (; values < end; values += 8) {
    pending |= pairAt(values, width) << bits;
    bits += 2 * width;
    store<u64>(target, pending);
    target += bits >> 3;
    pending >>= bits & ~7;
    bits &= 7;
  }
}

/** The last group of a page, padded with zeros. */
const PADDED = memory.data(48);

function putPacked<T>(values: usize, count: u32, width: u32, target: usize): usize {
  const whole = count >> 3;
  target = putVarint(target, (((count + 7) >> 3) << 1) | 1);
  if (sizeof<T>() === 1) packBytes(values, whole, width, target);
  else packWords(values, whole, width, target);
  target += whole * width;
  if ((count & 7) === 0) return target;
  memory.fill(PADDED, 0, 32);
  memory.copy(PADDED, values + whole * 8 * sizeof<T>(), (count & 7) * sizeof<T>());
  if (sizeof<T>() === 1) packBytes(PADDED, 1, width, target);
  else packWords(PADDED, 1, width, target);
  return target + width;
}

/** How many values from `start` equal the first. @inline */
function runLength<T>(start: usize, end: usize): u32 {
  const first = sizeof<T>() === 1 ? v128.load8_splat(start) : v128.load32_splat(start);
  let at = start;
  let same: u32;
  do {
    same = ctz(~i8x16.bitmask(i8x16.eq(v128.load(at), first)));
    at += same;
  } while (same === 16 && at < end);
  return <u32>((min(at, end) - start) / sizeof<T>());
}

function hybrid<T>(values: usize, count: u32, width: u32, target: usize): u32 {
  const end = values + count * sizeof<T>();
  const valueSize = (width + 7) >> 3;
  // A run must save more than its own header and value, and the header of the packed values after it.
  const shortest = max<u32>(4, (8 * (2 + valueSize)) / width);
  const reach = (shortest - 1) * sizeof<T>();
  let out = target;
  let packedFrom = values;
  let at = values;
  while (at < end) {
    const mayRun = sizeof<T>() === 1 || load<T>(at) === load<T>(at + reach) || at + reach >= end;
    const run = mayRun ? runLength<T>(at, end) : 0;
    if (run < shortest && (at !== packedFrom || at + run * sizeof<T>() < end)) {
      at += 8 * sizeof<T>();
      continue;
    }
    if (at > packedFrom) out = putPacked<T>(packedFrom, <u32>((at - packedFrom) / sizeof<T>()), width, out);
    out = putVarint(out, run << 1);
    store<u32>(out, <u32>load<T>(at));
    out += valueSize;
    at += run * sizeof<T>();
    packedFrom = at;
  }
  if (end > packedFrom) out = putPacked<T>(packedFrom, <u32>((end - packedFrom) / sizeof<T>()), width, out);
  return <u32>(out - target);
}

export function hybridOfBytes(values: usize, count: u32, width: u32, target: usize): u32 {
  return hybrid<u8>(values, count, width, target);
}

/** What `hybridOfBytes` writes for `count` equal bytes. */
export function hybridOfRun(byte: u32, count: u32, target: usize): u32 {
  const out = putVarint(target, (<u64>count) << 1);
  store<u8>(out, byte);
  return <u32>(out + 1 - target);
}

export function hybridOfIndices(values: usize, count: u32, width: u32, target: usize): u32 {
  return hybrid<u32>(values, count, width, target);
}
