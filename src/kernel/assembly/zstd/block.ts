// A compressed block (RFC 8878, 3.1.1.3): literals, then sequences that interleave them with matches.
import { COMPRESSED, MAX_BLOCK_BYTES, ONE_BYTE, RAW } from '../shared/zstd';
import { fieldAt } from './bits';
import { decodeFourStreams, decodeOneStream } from './huffman';
import { readHuffmanTable } from './huffman-table';
import { forgetTables, readTables } from './sequence-tables';
import { finishLiterals, forgetMatches, runSequences, useLiterals } from './sequences';

let hasHuffmanTable = false;

export function startFrame(out: usize): void {
  hasHuffmanTable = false;
  forgetTables();
  forgetMatches(out);
}

/** Returns the end of the literals section, or 0 if it is damaged or holds more than `room`. */
function readLiterals(start: usize, end: usize, buffer: usize, room: usize): usize {
  const kind = fieldAt(start, 0, 2);
  const format = fieldAt(start, 2, 2);
  let at = start;
  let count: usize;
  let size: usize;
  if (kind <= ONE_BYTE) {
    count = format & 1 ? fieldAt(start, 4, 8 + 4 * format) : fieldAt(start, 3, 5);
    size = kind === RAW ? count : 1;
    at += format & 1 ? (format + 3) >> 1 : 1;
  } else {
    const width = 6 + 4 * max(format, 1);
    count = fieldAt(start, 4, width);
    size = fieldAt(start, 4 + width, width);
    at += 2 + max(format, 1);
  }
  if (at >= end || size >= end - at || count > min(room, MAX_BLOCK_BYTES)) return 0;
  const stop = at + size;
  useLiterals(kind === RAW ? at : buffer, count);
  if (kind === ONE_BYTE) memory.fill(buffer, load<u8>(at), count);
  if (kind <= ONE_BYTE) return stop;
  if (kind === COMPRESSED) {
    at = readHuffmanTable(at, stop);
    hasHuffmanTable = at !== 0;
  }
  if (!hasHuffmanTable) return 0;
  return (format === 0 ? decodeOneStream(at, stop, buffer, count) : decodeFourStreams(at, stop, buffer, count))
    ? stop
    : 0;
}

/** Returns the end of the block's output, or 0 if it is damaged or does not fit. */
export function decodeBlock(start: usize, end: usize, out: usize, outEnd: usize, buffer: usize): usize {
  let at = readLiterals(start, end, buffer, outEnd - out);
  if (at === 0) return 0;
  let count = <i32>load<u8>(at++);
  if (count === 255) {
    count = <i32>load<u16>(at) + 0x7f00;
    at += 2;
  } else if (count >= 128) {
    count = ((count - 128) << 8) + load<u8>(at++);
  }
  if (count > 0) {
    at = readTables(at, end);
    out = at === 0 || at >= end ? 0 : runSequences(at, end, count, out, outEnd);
  } else if (at !== end) return 0;
  return out === 0 ? 0 : finishLiterals(out, outEnd);
}
