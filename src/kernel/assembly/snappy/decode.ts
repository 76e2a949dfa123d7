import { copyLiteral, copyMatch } from '../shared/match';

/** Returns the size written, or -1 for data that is damaged or does not fit. */
export function decode(source: usize, size: usize, target: usize, room: usize): i32 {
  const end = source + size;
  let at = source;
  let claimed: u64 = 0;
  for (let shift: u64 = 0; ; shift += 7) {
    if (at === end || shift > 28) return -1;
    const byte = load<u8>(at++);
    claimed |= (<u64>(byte & 127)) << shift;
    if (byte < 128) break;
  }
  if (claimed > <u64>room) return -1;
  const outEnd = target + <usize>claimed;
  let out = target;
  while (at < end) {
    const tag = <usize>load<u8>(at);
    const operand = <usize>load<u32>(at, 1);
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === 0) {
      at++;
      if (length > 60) {
        at += length - 60;
        length = (operand & (<usize>-1 >> ((64 - length) << 3))) + 1;
      }
      if (at > end || length - 1 >= min(end - at, outEnd - out)) return -1;
      copyLiteral(out, at, length);
      at += length;
    } else {
      let offset = operand;
      if (kind === 1) {
        length = ((tag >> 2) & 7) + 4;
        offset = ((tag >> 5) << 8) | (operand & 0xff);
      } else if (kind === 2) offset &= 0xffff;
      at += kind === 3 ? 5 : kind + 1;
      if (offset - 1 >= out - target || length > outEnd - out) return -1;
      copyMatch(out, offset, length);
    }
    out += length;
  }
  return at === end && out === outEnd ? <i32>claimed : -1;
}
