import { CR, LF } from '../shared/cell';
import { isUtf8 } from '../shared/utf8';

export function isText(start: usize, size: u32): bool {
  const end = start + size;
  // Most files are ASCII, which is quicker to tell.
  while (start + 32 <= end && i8x16.bitmask(v128.or(v128.load(start), v128.load(start, 16))) === 0) start += 32;
  return isUtf8(start, <u32>(end - start));
}

/** They lie in memory, since V8 would build a constant anew in every round of a loop. */
const LINE_ENDS = memory.data<u32>([0x0a0a0a0a, 0x0d0d0d0d]);

/** -1 for each of 16 bytes that ends a line. @inline */
function endsAt(at: usize, feeds: v128, returns: v128): v128 {
  const bytes = v128.load(at);
  return v128.or(i8x16.eq(bytes, feeds), v128.andnot(i8x16.eq(bytes, returns), i8x16.eq(v128.load(at, 1), feeds)));
}

/** The line ends of any kind from `at` to `end`. CR LF is one. */
export function countLines(at: usize, end: usize): u32 {
  const feeds = v128.load32_splat(LINE_ENDS);
  const returns = v128.load32_splat(LINE_ENDS, 4);
  let lines: u32 = 0;
  while (at + 64 < end) {
    // Each lane counts in one byte, so the lanes are added up before one can overflow.
    let counts = i8x16.splat(0);
    for (const stop = at + min<usize>(end - at - 64, 63 * 64); at < stop; at += 64) {
      counts = i8x16.sub(counts, i8x16.add(endsAt(at, feeds, returns), endsAt(at + 16, feeds, returns)));
      counts = i8x16.sub(counts, i8x16.add(endsAt(at + 32, feeds, returns), endsAt(at + 48, feeds, returns)));
    }
    const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(counts));
    lines += i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1);
    lines += i32x4.extract_lane(sums, 2) + i32x4.extract_lane(sums, 3);
  }
  for (; at < end; at++) {
    const byte = <u32>load<u8>(at);
    lines += u32(byte === LF || (byte === CR && (at + 1 === end || <u32>load<u8>(at, 1) !== LF)));
  }
  return lines;
}
