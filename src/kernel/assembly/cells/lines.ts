import { CR, LF, matches } from '../shared/cell';
import { isUtf8 } from '../shared/utf8';

export function isText(start: usize, size: u32): bool {
  const end = start + size;
  // Most files are ASCII, which is quicker to tell.
  while (start + 32 <= end && i8x16.bitmask(v128.or(v128.load(start), v128.load(start, 16))) === 0) start += 32;
  return isUtf8(start, <u32>(end - start));
}

/** The line ends of any kind from `at` to `end`. CR LF is one. */
export function countLines(at: usize, end: usize): u32 {
  let lines: u32 = 0;
  for (let lastWasReturn: u32 = 0; at < end; at += 16) {
    const bytes = v128.load(at);
    const returns = matches(bytes, CR);
    const ends = returns | (matches(bytes, LF) & ~((returns << 1) | lastWasReturn));
    lines += popcnt(end - at < 16 ? ends & ((1 << (end - at)) - 1) : ends);
    lastWasReturn = returns >> 15;
  }
  return lines;
}
