// A compressed block (RFC 8878, 3.1.1.3): literals, then sequences that interleave them with matches.
import { copySequence } from '../shared/match';
import { bitsAt, endMark, fieldAt } from './bits';
import { BASE, EXTRA_BITS, EXTRA_MASK, nextState, STATE_BITS, tableAt } from './fse';
import { decodeFourStreams, decodeOneStream } from './huffman';
import { readHuffmanTable } from './huffman-table';
import { accuracyOf, forgetTables, LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS, readTables } from './sequence-tables';

const MAX_BLOCK_BYTES: usize = 128 * 1024;
const RAW = 0;
const ONE_BYTE = 1;
const NEW_CODE = 2;

let frameStart: usize = 0;
let hasHuffmanTable = false;
let recentOffset1: usize = 0;
let recentOffset2: usize = 0;
let recentOffset3: usize = 0;
/** The block's literals that no sequence has used yet. */
let literals: usize = 0;
let literalsEnd: usize = 0;

export function startFrame(out: usize): void {
  frameStart = out;
  hasHuffmanTable = false;
  recentOffset1 = 1;
  recentOffset2 = 4;
  recentOffset3 = 8;
  forgetTables();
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
  literals = kind === RAW ? at : buffer;
  literalsEnd = literals + count;
  if (kind === ONE_BYTE) memory.fill(buffer, load<u8>(at), count);
  if (kind <= ONE_BYTE) return stop;
  if (kind === NEW_CODE) {
    at = readHuffmanTable(at, stop);
    hasHuffmanTable = at !== 0;
  }
  if (!hasHuffmanTable) return 0;
  return (format === 0 ? decodeOneStream(at, stop, buffer, count) : decodeFourStreams(at, stop, buffer, count)) ? stop : 0;
}

/** @inline */
function valueAt(state: usize, bits: u64): usize {
  return load<u32>(state, BASE) + (<u32>bits & load<u32>(state, EXTRA_MASK));
}

/** @inline */
function firstState(code: usize, stream: usize, position: i32): usize {
  return tableAt(code) + (fieldAt(stream, position, accuracyOf(code)) << 4);
}

/** Decodes and carries out the sequences. Returns the end of their output, or 0 if they are damaged. */
function runSequences(stream: usize, end: usize, count: i32, out: usize, outEnd: usize): usize {
  let position = endMark(stream, end - stream) - accuracyOf(LITERAL_LENGTHS);
  let literalState = firstState(LITERAL_LENGTHS, stream, position);
  position -= accuracyOf(OFFSETS);
  let offsetState = firstState(OFFSETS, stream, position);
  position -= accuracyOf(MATCH_LENGTHS);
  let matchState = firstState(MATCH_LENGTHS, stream, position);
  let literal = literals;
  let offset = recentOffset1;
  let unread = 0;
  do {
    if (position < 0) return 0;
    const matchBits = load<u8>(matchState, EXTRA_BITS);
    position -= <i32>load<u8>(offsetState, EXTRA_BITS) + matchBits;
    let bits = bitsAt(stream, position);
    const size = valueAt(matchState, bits);
    const offsetValue = valueAt(offsetState, bits >> matchBits);

    unread = position - load<u8>(literalState, EXTRA_BITS);
    const offsetStep = load<u8>(offsetState, STATE_BITS);
    const matchStep = load<u8>(matchState, STATE_BITS);
    const literalStep = load<u8>(literalState, STATE_BITS);
    position = unread - (<i32>offsetStep + matchStep + literalStep);
    bits = bitsAt(stream, position);
    offsetState = nextState(offsetState, bits);
    bits >>= offsetStep;
    matchState = nextState(matchState, bits);
    bits >>= matchStep;
    const literalSize = valueAt(literalState, bits >> literalStep);
    literalState = nextState(literalState, bits);

    if (offsetValue > 3) {
      recentOffset3 = recentOffset2;
      recentOffset2 = offset;
      offset = offsetValue - 3;
    } else {
      const choice = offsetValue + <usize>(literalSize === 0);
      if (choice > 1) {
        const chosen = select(recentOffset2, select(recentOffset3, offset - 1, choice === 3), choice === 2);
        recentOffset3 = select(recentOffset3, recentOffset2, choice === 2);
        recentOffset2 = offset;
        offset = chosen;
      }
    }

    if (literalSize > literalsEnd - literal) return 0;
    if (literalSize + size > outEnd - out) return 0;
    if (offset - 1 >= out + literalSize - frameStart) return 0;
    copySequence(out, literal, literalSize, offset, size);
    literal += literalSize;
    out += literalSize + size;
  } while (--count);
  literals = literal;
  recentOffset1 = offset;
  // The last sequence has no bits for next states.
  return unread === 0 ? out : 0;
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
  const rest = literalsEnd - literals;
  if (out === 0 || rest > outEnd - out) return 0;
  memory.copy(out, literals, rest);
  return out + rest;
}
