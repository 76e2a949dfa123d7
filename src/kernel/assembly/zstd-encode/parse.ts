// The sequences that a search has found in a block: each is some literals, and then a match (RFC 8878, 3.1.1.3.2).
import { copyLiteral } from '../shared/match';

export const SEQUENCE_BYTES: usize = 16;
export const LITERAL_LENGTH: usize = 0;
export const MATCH_LENGTH: usize = 4;
/** 1 to 3 choose among the recent offsets. Any other offset is stored plus 3. */
export const OFFSET_VALUE: usize = 8;
export const MIN_MATCH: usize = 3;

export let literalsStart: usize = 0;
export let literalsEnd: usize = 0;
export let sequencesStart: usize = 0;
export let sequencesEnd: usize = 0;

/** The recent offsets after the sequences so far. */
export let recent1: usize = 0;
export let recent2: usize = 0;
export let recent3: usize = 0;
/** Those that a decoder has at the start of the block. */
let known1: usize = 0;
let known2: usize = 0;
let known3: usize = 0;

export function startFrame(literals: usize, sequences: usize): void {
  literalsStart = literals;
  sequencesStart = sequences;
  known1 = 1;
  known2 = 4;
  known3 = 8;
}

/** Drops what was found since the last block that `keepOffsets` was called for. */
export function startParse(): void {
  literalsEnd = literalsStart;
  sequencesEnd = sequencesStart;
  recent1 = known1;
  recent2 = known2;
  recent3 = known3;
}

/** For a block that was written with its sequences, and not raw. */
export function keepOffsets(): void {
  known1 = recent1;
  known2 = recent2;
  known3 = recent3;
}

/** After no literals, the choices among the recent offsets start at the second. @inline */
export function offsetValue(offset: usize, hasLiterals: bool, first: usize, second: usize, third: usize): usize {
  const shift = <usize>hasLiterals;
  const far = select(2 + shift, offset + 3, offset === third);
  return select<usize>(1, select(1 + shift, far, offset === second), <usize>(offset === first) & shift);
}

/** The third of the recent offsets, after a sequence with this offset value. @inline */
export function thirdAfter(value: usize, hasLiterals: bool, second: usize, third: usize): usize {
  return select(third, second, value <= 1 + <usize>hasLiterals);
}

/** The second of them. @inline */
export function secondAfter(value: usize, hasLiterals: bool, first: usize, second: usize): usize {
  return select(second, first, value <= <usize>hasLiterals);
}

/** @inline */
export function addSequence(literal: usize, literalLength: usize, offset: usize, matchLength: usize): void {
  copyLiteral(literalsEnd, literal, literalLength);
  literalsEnd += literalLength;
  const hasLiterals = literalLength > 0;
  const value = offsetValue(offset, hasLiterals, recent1, recent2, recent3);
  recent3 = thirdAfter(value, hasLiterals, recent2, recent3);
  recent2 = secondAfter(value, hasLiterals, recent1, recent2);
  recent1 = offset;
  const sequence = sequencesEnd;
  store<u32>(sequence, literalLength, LITERAL_LENGTH);
  store<u32>(sequence, matchLength, MATCH_LENGTH);
  store<u32>(sequence, value, OFFSET_VALUE);
  sequencesEnd = sequence + SEQUENCE_BYTES;
}

/** Adds the literals that follow the last sequence. */
export function endParse(literal: usize, end: usize): void {
  memory.copy(literalsEnd, literal, end - literal);
  literalsEnd += end - literal;
}
