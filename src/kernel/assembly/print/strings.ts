// Text and bytes as JSON strings and CSV cells. The writers of text return 0 if it is not UTF-8.
import { writeByte } from '../shared/format';
import { isUtf8 } from '../shared/utf8';

export const QUOTE: u32 = 0x22;
const BACKSLASH: u32 = 0x5c;
const BASE64 = memory.data<u64>([
  0x4847464544434241, 0x504f4e4d4c4b4a49, 0x5857565554535251, 0x6665646362615a59, 0x6e6d6c6b6a696867,
  0x767574737271706f, 0x333231307a797877, 0x2f2b393837363534,
]);

/** One bit for each of the next 16 bytes that lies before `end`. @inline */
export function lanesBefore(from: usize, end: usize): u32 {
  return (1 << min<u32>(end - from, 16)) - 1;
}

/** @inline */
export function lanesOf(bytes: v128, byte: u32): v128 {
  return i8x16.eq(bytes, i8x16.splat(<i8>byte));
}

function writeEscape(at: usize, byte: u32): usize {
  at = writeByte(at, BACKSLASH);
  if (byte >= 0x20) return writeByte(at, byte);
  if (byte === 0x0a) return writeByte(at, 0x6e);
  if (byte === 0x0d) return writeByte(at, 0x72);
  if (byte === 0x09) return writeByte(at, 0x74);
  const low = byte & 15;
  store<u32>(at, 0x30303075 | ((byte >> 4) << 24));
  return writeByte(at + 4, low + (low > 9 ? 0x57 : 0x30));
}

export function writeJsonString(at: usize, start: usize, end: usize): usize {
  at = writeByte(at, QUOTE);
  let wide: u32 = 0;
  for (let from = start; from < end; ) {
    const bytes = v128.load(from);
    const lanes = lanesBefore(from, end);
    const controls = i8x16.lt_u(bytes, i8x16.splat(0x20));
    const special = v128.or(controls, v128.or(lanesOf(bytes, QUOTE), lanesOf(bytes, BACKSLASH)));
    const plain = ctz(i8x16.bitmask(special) | ~lanes);
    wide |= i8x16.bitmask(bytes) & lanes;
    v128.store(at, bytes);
    at += plain;
    from += plain;
    if (plain < 16 && from < end) at = writeEscape(at, load<u8>(from++));
  }
  return wide === 0 || isUtf8(start, end - start) ? writeByte(at, QUOTE) : 0;
}

/** Puts what lies from `start` to `end` in quotes, where it is, and doubles the quotes inside. */
export function quoteInPlace(start: usize, end: usize): usize {
  let quotes: u32 = 0;
  for (let from = start; from < end; from += 16) {
    quotes += popcnt(i8x16.bitmask(lanesOf(v128.load(from), QUOTE)) & lanesBefore(from, end));
  }
  // The text first moves far enough ahead that no store of 16 bytes reaches what is still to be read.
  const distance = quotes + 17;
  for (let from = start + ((end - start) & ~15) + 16; from > start; ) {
    from -= 16;
    v128.store(from + distance, v128.load(from));
  }
  let at = writeByte(start, QUOTE);
  end += distance;
  for (let from = start + distance; from < end; ) {
    const bytes = v128.load(from);
    const plain = ctz(i8x16.bitmask(lanesOf(bytes, QUOTE)) | ~lanesBefore(from, end));
    v128.store(at, bytes);
    at += plain;
    from += plain;
    if (plain < 16 && from < end) {
      store<u16>(at, 0x2222);
      at += 2;
      from++;
    }
  }
  return writeByte(at, QUOTE);
}

export function writeBase64(at: usize, from: usize, end: usize): usize {
  for (; from < end; from += 3, at += 4) {
    const count = min<u32>(end - from, 3);
    const group = bswap(load<u32>(from) & ((1 << (count * 8)) - 1));
    store<u8>(at, load<u8>(BASE64 + (group >> 26)));
    store<u8>(at, load<u8>(BASE64 + ((group >> 20) & 63)), 1);
    store<u8>(at, count > 1 ? load<u8>(BASE64 + ((group >> 14) & 63)) : 0x3d, 2);
    store<u8>(at, count > 2 ? load<u8>(BASE64 + ((group >> 8) & 63)) : 0x3d, 3);
  }
  return at;
}
