import { copyLiteral, copyMatch, copySequence } from '../shared/match';
import { WORKSPACE } from '../shared/workspace';

const MAX_SHORT_LITERAL: usize = 60;
const MAX_COPY: usize = 64;
/** The table of tags lies above the encoder's hash table. */
const TAGS: usize = WORKSPACE + 32 * 1024;

let hasTags = false;

/** By the tag of a copy: its size, the high bits of its offset, and a mask for the bytes that give the rest. */
function buildTags(): void {
  for (let tag: usize = 0; tag < 256; tag++) {
    const entry = tag << 3;
    const kind = tag & 3;
    store<u16>(entry, kind === 1 ? ((tag >> 2) & 7) + 4 : (tag >> 2) + 1, TAGS);
    store<u16>(entry, kind === 1 ? (tag >> 5) << 8 : 0, TAGS + 2);
    store<u32>(entry, kind === 1 ? 0xff : kind === 2 ? 0xffff : 0, TAGS + 4);
  }
  hasTags = true;
}

let at: usize = 0;

/** Whether the tag in the low byte is a literal's is too hard to predict for a branch. @inline */
function pastLiteral(from: usize, tag: u32): usize {
  return select<usize>(from, from + 2 + ((tag >> 2) & 63), tag & 3);
}

/** Decodes the usual case, an optional short literal and a near copy, until it meets anything else or `stop`. */
function decodePairs(stop: usize, target: usize, out: usize, outStop: usize): usize {
  let from = at;
  let copy = pastLiteral(from, load<u8>(from));
  if (copy >= stop) return out;
  while (true) {
    // Each round waits for the last one's loads, so one word gives both this tag and the next.
    const word = load<u32>(copy);
    const next = copy + 1 + (word & 3);
    const nextCopy = pastLiteral(next, (word >> 8) >> (word << 3));
    if (nextCopy >= stop) break;
    if (out >= outStop) break;
    const literalSize = copy - from - usize(copy > from);
    if (literalSize > MAX_SHORT_LITERAL) break;
    const entry = (<usize>load<u8>(copy)) << 3;
    const size = <usize>load<u16>(entry, TAGS);
    const offset = <usize>((load<u32>(copy, 1) & load<u32>(entry, TAGS + 4)) | load<u16>(entry, TAGS + 2));
    if (offset - 1 >= out + literalSize - target) break;
    copySequence(out, from + 1, literalSize, offset, size);
    out += literalSize + size;
    from = next;
    copy = nextCopy;
  }
  at = from;
  return out;
}

/** Returns the size written, or -1 for data that is damaged or does not fit. */
export function decode(source: usize, size: usize, target: usize, room: usize): i32 {
  if (!hasTags) buildTags();
  const end = source + size;
  at = source;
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
    // A running call is never optimised, so each is kept short.
    out = decodePairs(min(at + 8192, end), target, out, outEnd - MAX_SHORT_LITERAL - MAX_COPY);
    const tag = <usize>load<u8>(at);
    const operand = <usize>load<u32>(at, 1);
    const kind = tag & 3;
    let length = (tag >> 2) + 1;
    if (kind === 0) {
      at++;
      if (length > MAX_SHORT_LITERAL) {
        at += length - MAX_SHORT_LITERAL;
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
