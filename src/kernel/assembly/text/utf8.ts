// Checks UTF-8 and turns it into UTF-16, many strings at a time.

export function isAscii(start: usize, size: u32): bool {
  let seen = i8x16.splat(0);
  let at: u32 = 0;
  for (; at + 16 <= size; at += 16) seen = v128.or(seen, v128.load(start + at));
  return (i8x16.bitmask(seen) | (i8x16.bitmask(v128.load(start + at)) & ((1 << (size - at)) - 1))) === 0;
}

/** Returns where the units end, or 0 if the bytes are not UTF-8. @inline */
function widen(at: usize, end: usize, units: usize): usize {
  while (at < end) {
    const word = load<u32>(at);
    if ((word & 0x80) === 0) {
      if ((word & 0x8080) === 0) {
        const bytes = v128.load(at);
        v128.store(units, i16x8.extend_low_i8x16_u(bytes));
        v128.store(units, i16x8.extend_high_i8x16_u(bytes), 16);
        const run = min<u32>(ctz(i8x16.bitmask(bytes) | 0x10000), end - at);
        at += run;
        units += run << 1;
        continue;
      }
      store<u16>(units, word & 0x7f);
      at += 1;
    } else if ((word & 0xc0e0) === 0x80c0) {
      if ((word & 0x1e) === 0) return 0;
      store<u16>(units, ((word & 0x1f) << 6) | ((word >> 8) & 0x3f));
      at += 2;
    } else if ((word & 0xc0c0f0) === 0x8080e0) {
      const point = ((word & 15) << 12) | ((word >> 2) & 0xfc0) | ((word >> 16) & 0x3f);
      if (point < 0x800 || (point & 0xf800) === 0xd800) return 0;
      store<u16>(units, point);
      at += 3;
    } else if ((word & 0xc0c0c0f8) === 0x808080f0) {
      const point = ((word & 7) << 18) | ((word & 0x3f00) << 4) | ((word >> 10) & 0xfc0) | ((word >> 24) & 0x3f);
      if (point - 0x10000 > 0xfffff) return 0;
      store<u16>(units, 0xd7c0 + (point >> 10));
      units += 2;
      store<u16>(units, 0xdc00 | (point & 0x3ff));
      at += 4;
    } else return 0;
    units += 2;
  }
  return at === end ? units : 0;
}

/**
 * `text` holds the bytes from the first offset on. Rewrites the offsets to count units from 0.
 * Returns the first string that is not UTF-8, or -1.
 */
export function utf8ToUtf16(text: usize, offsets: usize, count: u32, units: usize): i32 {
  const base = text - load<u32>(offsets);
  let at = units;
  store<u32>(offsets, 0);
  for (let i: u32 = 0; i < count; i++) {
    const end = base + load<u32>(offsets + (i << 2), 4);
    at = widen(text, end, at);
    if (at === 0) return i;
    store<u32>(offsets + (i << 2), (at - units) >> 1, 4);
    text = end;
  }
  return -1;
}
