// Turns UTF-16 into UTF-8, many strings at a time.

/** Returns where the bytes end, or 0 at a lone surrogate. @inline */
function narrow(at: usize, end: usize, text: usize): usize {
  while (at < end) {
    const unit = <u32>load<u16>(at);
    if (unit < 0x80) {
      const units = v128.load(at);
      v128.store64_lane(text, i8x16.narrow_i16x8_u(units, units), 0);
      const run = min<u32>(ctz(i16x8.bitmask(i16x8.gt_u(units, i16x8.splat(0x7f))) | 0x100), (end - at) >> 1);
      at += run << 1;
      text += run;
      continue;
    }
    at += 2;
    if (unit < 0x800) {
      store<u16>(text, 0x80c0 | (unit >> 6) | ((unit & 0x3f) << 8));
      text += 2;
    } else if ((unit & 0xf800) !== 0xd800) {
      store<u32>(text, 0x8080e0 | (unit >> 12) | ((unit & 0xfc0) << 2) | ((unit & 0x3f) << 16));
      text += 3;
    } else {
      const low = <u32>load<u16>(at);
      if (unit >= 0xdc00 || at >= end || (low & 0xfc00) !== 0xdc00) return 0;
      const point = ((unit - 0xd7c0) << 10) | (low & 0x3ff);
      const tail = ((point & 0xfc0) << 10) | ((point & 0x3f) << 24);
      store<u32>(text, 0x808080f0 | (point >> 18) | ((point >> 4) & 0x3f00) | tail);
      at += 2;
      text += 4;
    }
  }
  return text;
}

/** Copies `size` units as bytes for as long as they are ASCII, and says whether all are. */
function narrowAscii(units: usize, size: u32, text: usize): bool {
  const beyond = i16x8.splat(<i16>0xff80);
  // Zeros after the last unit let the loop run past it.
  v128.store(units + (size << 1), i16x8.splat(0));
  v128.store(units + (size << 1), i16x8.splat(0), 16);
  for (let i: u32 = 0; i < size; i += 16) {
    const first = v128.load(units + (i << 1));
    const second = v128.load(units + (i << 1), 16);
    if (v128.any_true(v128.and(v128.or(first, second), beyond))) return false;
    v128.store(text + i, i8x16.narrow_i16x8_u(first, second));
  }
  return true;
}

/** Rewrites the offsets, which count units from 0, to count bytes. Returns the first ill-formed string, or -1. */
export function utf16ToUtf8(units: usize, offsets: usize, count: u32, text: usize): i32 {
  if (narrowAscii(units, load<u32>(offsets + (count << 2)), text)) return -1;
  let start = units;
  let at = text;
  for (let i: u32 = 0; i < count; i++) {
    const end = units + (load<u32>(offsets + (i << 2), 4) << 1);
    at = narrow(start, end, at);
    if (at === 0) return i;
    store<u32>(offsets + (i << 2), at - text, 4);
    start = end;
  }
  return -1;
}
