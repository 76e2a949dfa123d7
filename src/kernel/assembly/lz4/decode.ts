import { copyLiteral, copyMatch, copySequence } from '../shared/match';

/** The most that a sequence without length bytes takes, and the most that it gives. */
const SHORT_INPUT: usize = 17;
const SHORT_OUTPUT: usize = 32;

/**
 * Decodes one block, whose matches may reach `history` bytes before `target`.
 * Returns the size written, or -1 for data that is damaged or does not fit.
 */
export function decode(source: usize, size: usize, target: usize, room: usize, history: usize): i32 {
  const end = source + size;
  const outEnd = target + room;
  const window = target - history;
  const stop = end - SHORT_INPUT;
  const outStop = outEnd - SHORT_OUTPUT;
  let at = source;
  let out = target;
  while (at < end) {
    const token = <usize>load<u8>(at++);
    let length = token >> 4;
    if (<i32>((14 - length) | (14 - (token & 15)) | (stop - at) | (outStop - out)) >= 0) {
      const offset = <usize>load<u16>(at + length);
      if (offset - 1 >= out + length - window) return -1;
      copySequence(out, at, length, offset, (token & 15) + 4);
      at += length + 2;
      out += length + (token & 15) + 4;
      continue;
    }
    if (length === 15) {
      let byte: usize;
      do {
        if (at >= end || length > room) return -1;
        length += byte = load<u8>(at++);
      } while (byte === 255);
    }
    if (length > end - at || length > outEnd - out) return -1;
    copyLiteral(out, at, length);
    at += length;
    out += length;
    if (at === end) return <i32>(out - target);

    const offset = <usize>load<u16>(at);
    at += 2;
    length = (token & 15) + 4;
    if (length === 19) {
      let byte: usize;
      do {
        if (at >= end || length > room) return -1;
        length += byte = load<u8>(at++);
      } while (byte === 255);
    }
    if (offset - 1 >= out - window || length > outEnd - out) return -1;
    copyMatch(out, offset, length);
    out += length;
  }
  return -1;
}
