import { copyLiteral, copyMatch } from '../shared/match';

/**
 * Decodes one block, whose matches may reach `history` bytes before `target`.
 * Returns the size written, or -1 for data that is damaged or does not fit.
 */
export function decode(source: usize, size: usize, target: usize, room: usize, history: usize): i32 {
  const end = source + size;
  const outEnd = target + room;
  const window = target - history;
  let at = source;
  let out = target;
  while (at < end) {
    const token = <usize>load<u8>(at++);
    let length = token >> 4;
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
