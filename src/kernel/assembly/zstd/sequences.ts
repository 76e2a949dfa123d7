// A block's sequences (RFC 8878, 3.1.1.3.2): each copies some literals, then a match.
// They are decoded a batch at a time and then carried out, since one loop for both would run out of registers.
import { copySequence } from '../shared/match';
import { WORKSPACE } from '../shared/workspace';
import { LITERAL_LENGTHS, MATCH_LENGTHS, OFFSETS } from '../shared/zstd';
import { bitsAt, endMark, fieldAt } from './bits';
import { BASE, EXTRA_BITS, EXTRA_MASK, nextState, STATE_BITS, TABLES_BYTES, tableAt } from './fse';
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
/** The position before the bits for the next states, which the last sequence lacks. */
let unreadBits = 0;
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

function decodeBatch(stream: usize, batchBytes: usize): bool {
  let position = streamPosition;
  let literalState = <usize>load<u32>(LITERAL_LENGTHS << 2, STATES);
  let offsetState = <usize>load<u32>(OFFSETS << 2, STATES);
  let matchState = <usize>load<u32>(MATCH_LENGTHS << 2, STATES);
  for (let sequence: usize = 0; sequence < batchBytes; sequence += SEQUENCE_BYTES) {
    if (position < 0) return false;
    const matchBits = load<u8>(matchState, EXTRA_BITS);
    position -= <i32>load<u8>(offsetState, EXTRA_BITS) + matchBits;
    let bits = bitsAt(stream, position);
    store<u32>(sequence, valueAt(matchState, bits), SIZE);
    store<u32>(sequence, valueAt(offsetState, bits >> matchBits), OFFSET_VALUE);

    unreadBits = position -= load<u8>(literalState, EXTRA_BITS);
    const offsetStep = load<u8>(offsetState, STATE_BITS);
    const matchStep = load<u8>(matchState, STATE_BITS);
    const literalStep = load<u8>(literalState, STATE_BITS);
    position -= <i32>offsetStep + matchStep + literalStep;
    bits = bitsAt(stream, position);
    offsetState = advance(OFFSETS, offsetState, bits);
    bits >>= offsetStep;
    matchState = advance(MATCH_LENGTHS, matchState, bits);
    bits >>= matchStep;
    store<u32>(sequence, valueAt(literalState, bits >> literalStep), LITERAL_SIZE);
    literalState = advance(LITERAL_LENGTHS, literalState, bits);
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

/** Returns the end of the sequences' output, or 0 if they are damaged or do not fit. */
export function runSequences(stream: usize, end: usize, count: i32, out: usize, outEnd: usize): usize {
  streamPosition = endMark(stream, end - stream);
  for (let code = 0; code < 3; code++) {
    streamPosition -= accuracyOf(code);
    store<u32>(code << 2, tableAt(code) + (fieldAt(stream, streamPosition, accuracyOf(code)) << 4), STATES);
  }
  for (; count > 0 && out !== 0; count -= BATCH_SEQUENCES) {
    const batchBytes = min(count, BATCH_SEQUENCES) * SEQUENCE_BYTES;
    out = decodeBatch(stream, batchBytes) ? runBatch(batchBytes, out, outEnd) : 0;
  }
  return unreadBits === 0 ? out : 0;
}

/** Copies the literals that follow the last sequence. Returns their end, or 0 if they do not fit. */
export function finishLiterals(out: usize, outEnd: usize): usize {
  const rest = literalsEnd - literals;
  if (rest > outEnd - out) return 0;
  memory.copy(out, literals, rest);
  return out + rest;
}
