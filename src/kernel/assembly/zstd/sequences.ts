// A block's sequences (RFC 8878, 3.1.1.3.2): each copies some literals, then a match.
// They are decoded a batch at a time and then carried out, since one loop for both would run out of registers.
import { copySequence } from '../shared/match';
import { WORKSPACE } from '../shared/workspace';
import { LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS } from '../shared/zstd';
import { bitsAt, bitsBelow, endMark, fieldAt } from './bits';
import { ALL_BITS, BASE, EXTRA_BITS, EXTRA_MASK, nextState, STATE_BITS, TABLES_BYTES, tableAt } from './fse';
import { accuracyOf } from './sequence-tables';

const BATCH_SEQUENCES = 256;
const SEQUENCE_BYTES = 12;
/** The fields of the batch's first sequence. */
const SIZE: usize = WORKSPACE + TABLES_BYTES;
const OFFSET_VALUE: usize = SIZE + 4;
const LITERAL_SIZE: usize = SIZE + 8;
/** By code: its state between batches. */
const STATES = memory.data(12);

let streamPosition = 0;
let frameStart: usize = 0;
let recentOffset1: usize = 0;
let recentOffset2: usize = 0;
let recentOffset3: usize = 0;
/** The block's literals that no sequence has used yet. */
let literals: usize = 0;
let literalsEnd: usize = 0;

export function forgetMatches(out: usize): void {
  frameStart = out;
  recentOffset1 = 1;
  recentOffset2 = 4;
  recentOffset3 = 8;
}

export function useLiterals(start: usize, count: usize): void {
  literals = start;
  literalsEnd = start + count;
}

/** @inline */
function valueAt(state: usize, bits: u64): usize {
  return load<u32>(state, BASE) + (<u32>bits & load<u32>(state, EXTRA_MASK));
}

/** Storing each state at once also keeps the compiler from putting off the step, and spilling its inputs. @inline */
function advance(code: usize, state: usize, bits: u64): usize {
  const next = nextState(state, bits);
  store<u32>(code << 2, next, STATES);
  return next;
}

// It is exported only so that it stays a function of its own, which keeps its values in registers.
export function decodeBatch(stream: usize, batchBytes: usize): bool {
  let position = streamPosition;
  let literalState = <usize>load<u32>(LITERAL_LENGTHS << 2, STATES);
  let offsetState = <usize>load<u32>(OFFSETS << 2, STATES);
  let matchState = <usize>load<u32>(MATCH_LENGTHS << 2, STATES);
  for (let sequence: usize = 0; sequence < batchBytes; sequence += SEQUENCE_BYTES) {
    if (position < 0) return false;
    const width =
      <i32>load<u8>(literalState, ALL_BITS) + load<u8>(offsetState, ALL_BITS) + load<u8>(matchState, ALL_BITS);
    // Bits that are loaded from the end of the last sequence need not wait for this one's width.
    let bits = bitsBelow(stream, position) >> <u64>(60 - width);
    position -= width;
    if (width > 56) bits = bitsAt(stream, position) << 4;
    const offset = offsetState;
    const match = matchState;
    const literal = literalState;
    offsetState = advance(OFFSETS, offset, bits);
    matchState = advance(MATCH_LENGTHS, match, (bits >>= load<u8>(offset, STATE_BITS)));
    literalState = advance(LITERAL_LENGTHS, literal, (bits >>= load<u8>(match, STATE_BITS)));
    bits = (bits >> load<u8>(literal, STATE_BITS)) >> 4;
    store<u32>(sequence, valueAt(literal, bits), LITERAL_SIZE);
    bits >>= load<u8>(literal, EXTRA_BITS);
    if (width > 56)
      bits = bitsAt(stream, position + width - load<u8>(match, EXTRA_BITS) - load<u8>(offset, EXTRA_BITS));
    store<u32>(sequence, valueAt(match, bits), SIZE);
    store<u32>(sequence, valueAt(offset, bits >> load<u8>(match, EXTRA_BITS)), OFFSET_VALUE);
  }
  streamPosition = position;
  return true;
}

/** Values up to 3 choose among the recent offsets, of which `last` is the first. @inline */
function nextOffset(value: usize, literalSize: usize, last: usize): usize {
  if (value > 3) {
    recentOffset3 = recentOffset2;
    recentOffset2 = last;
    return value - 3;
  }
  const choice = value + <usize>(literalSize === 0);
  if (choice === 1) return last;
  const chosen = select(recentOffset2, select(recentOffset3, last - 1, choice === 3), choice === 2);
  recentOffset3 = select(recentOffset3, recentOffset2, choice === 2);
  recentOffset2 = last;
  return chosen;
}

function runBatch(batchBytes: usize, out: usize, outEnd: usize): usize {
  let literal = literals;
  let offset = recentOffset1;
  for (let sequence: usize = 0; sequence < batchBytes; sequence += SEQUENCE_BYTES) {
    const size = <usize>load<u32>(sequence, SIZE);
    const literalSize = <usize>load<u32>(sequence, LITERAL_SIZE);
    offset = nextOffset(load<u32>(sequence, OFFSET_VALUE), literalSize, offset);
    if (literalSize > literalsEnd - literal) return 0;
    if (literalSize + size > outEnd - out) return 0;
    if (offset - 1 >= out + literalSize - frameStart) return 0;
    copySequence(out, literal, literalSize, offset, size);
    literal += literalSize;
    out += literalSize + size;
  }
  literals = literal;
  recentOffset1 = offset;
  return out;
}

/** The last sequence has no bits for next states, and must use up the stream. */
function endsAfterExtraBits(): bool {
  let left = streamPosition;
  for (let code = 0; code < 3; code++) left -= load<u8>(load<u32>(code << 2, STATES), EXTRA_BITS);
  return left === 0;
}

/** Returns the end of the sequences' output, or 0 if they are damaged or do not fit. */
export function runSequences(stream: usize, end: usize, count: i32, out: usize, outEnd: usize): usize {
  streamPosition = endMark(stream, end - stream);
  for (let code = 0; code < 3; code++) {
    streamPosition -= accuracyOf(code);
    store<u32>(code << 2, tableAt(code) + (fieldAt(stream, streamPosition, accuracyOf(code)) << 4), STATES);
  }
  while (count > 0 && out !== 0) {
    if (count === 1 && !endsAfterExtraBits()) return 0;
    const sequences = max(1, min(count - 1, BATCH_SEQUENCES));
    out = decodeBatch(stream, sequences * SEQUENCE_BYTES) ? runBatch(sequences * SEQUENCE_BYTES, out, outEnd) : 0;
    count -= sequences;
  }
  return out;
}

/** Copies the literals that follow the last sequence. Returns their end, or 0 if they do not fit. */
export function finishLiterals(out: usize, outEnd: usize): usize {
  const rest = literalsEnd - literals;
  if (rest > outEnd - out) return 0;
  memory.copy(out, literals, rest);
  return out + rest;
}
