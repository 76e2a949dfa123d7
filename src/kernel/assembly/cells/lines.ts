import { CR, LF, matches } from '../shared/cell';
import { isUtf8 } from '../shared/utf8';

export function isText(start: usize, size: u32): bool {
  return isUtf8(start, size);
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
