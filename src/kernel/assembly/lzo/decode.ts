// LZO1X, from the description in the Linux kernel's Documentation/staging/lzo.rst.
import { copyLiteral, copyMatch } from '../shared/match';

const FAR_OFFSET: usize = 16384;

let at: usize = 0;

/** Reads a length that starts in the `mask` bits of an opcode. A run of zeros stops at `end` or past `room`. @inline */
function readLength(opcode: usize, mask: usize, end: usize, room: usize): usize {
  if (opcode & mask) return opcode & mask;
  let length = mask;
  for (; at < end && length <= room && load<u8>(at) === 0; at++) length += 255;
  return length + load<u8>(at++);
}

/** Returns the size written, or -1 for data that is damaged or does not fit. */
export function decode(source: usize, size: usize, target: usize, room: usize): i32 {
  const end = source + size;
  const outEnd = target + room;
  let out = target;
  at = source;
  let literals: usize = size > 0 && load<u8>(at) > 17 ? <usize>load<u8>(at++) - 17 : 0;
  while (at < end && literals < end - at && literals <= outEnd - out) {
    copyLiteral(out, at, literals);
    at += literals;
    out += literals;

    const opcode = <usize>load<u8>(at++);
    let trailing = opcode;
    let length: usize;
    let offset: usize;
    if (opcode >= 64) {
      length = (opcode >> 5) + 1;
      offset = ((<usize>load<u8>(at++)) << 3) + ((opcode >> 2) & 7) + 1;
    } else if (opcode >= 16) {
      length = readLength(opcode, opcode >= 32 ? 31 : 7, end, room) + 2;
      trailing = load<u16>(at);
      at += 2;
      offset = (trailing >> 2) + (opcode >= 32 ? 1 : FAR_OFFSET + ((opcode & 8) << 11));
      if (opcode < 32 && offset === FAR_OFFSET) return at === end ? <i32>(out - target) : -1;
    } else if (literals === 0) {
      literals = readLength(opcode, 15, end, room) + 3;
      continue;
    } else {
      length = literals < 4 ? 2 : 3;
      offset = ((<usize>load<u8>(at++)) << 2) + (opcode >> 2) + (literals < 4 ? 1 : 2049);
    }
    if (offset > out - target || length > outEnd - out) return -1;
    copyMatch(out, offset, length);
    out += length;
    literals = trailing & 3;
  }
  return -1;
}
