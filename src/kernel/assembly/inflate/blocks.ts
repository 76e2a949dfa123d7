// Decodes deflate data (RFC 1951).
import { copyMatch } from '../shared/match';
import {
  buildCode,
  CODE_LENGTH_BITS,
  CODE_LENGTHS,
  DISTANCES,
  END_OF_BLOCK,
  LENGTHS,
  LITERAL,
  LITERALS_AND_LENGTHS,
  MATCH,
  searchCode,
  TABLE_BITS,
} from './codes';

const DAMAGED = -1;
const NO_ROOM = -2;
const NO_INPUT = -3;

const BETWEEN_BLOCKS = 0;
const STORED_BLOCK = 1;
const FIXED_BLOCK = 2;
const CODED_BLOCK = 3;

/** The bytes that one round of `decodeSymbols` may read, and may write. */
const ROUND_INPUT = 8;
const ROUND_OUTPUT = 260;

const ORDER_OF_CODE_LENGTHS = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);

/** The addresses of the next bit of the input and of its end, in bits. */
let position: u64 = 0;
let inputEnd: u64 = 0;
let outputStart: usize = 0;
let output: usize = 0;
let outputEnd: usize = 0;
/** Decoding pauses once it has passed either of these. */
let inputPause: u64 = 0;
let outputPause: usize = 0;

/** The block that is being decoded. */
let blockKind = BETWEEN_BLOCKS;
let isLastBlock = false;
let storedLeft: u32 = 0;
let literalCount: u32 = 0;
let distanceCount: u32 = 0;
/** Whether the tables hold the fixed codes, which most short streams use. */
let hasFixedCodes = false;

/** At least 57 bits. @inline */
function bitsAt(at: u64): u64 {
  return load<u64>(<usize>(at >> 3)) >> (at & 7);
}

/** @inline */
function lowBits(bits: u64, count: u32): u32 {
  return <u32>bits & ((1 << count) - 1);
}

/** @inline */
function entryOf(code: usize, bits: u64): u32 {
  const entry = load<u32>(code + lowBits(bits, TABLE_BITS) * 4);
  return entry !== 0 ? entry : searchCode(code, <u32>bits);
}

function readBits(count: u32): u32 {
  const value = lowBits(bitsAt(position), count);
  position += count;
  return value;
}

function readStoredSize(): bool {
  position = (position + 7) & ~7;
  storedLeft = readBits(16);
  return (storedLeft ^ readBits(16)) === 0xffff;
}

function copyStored(): i32 {
  const size = min(storedLeft, min(<u32>((inputEnd - position) >> 3), <u32>(outputEnd - output)));
  memory.copy(output, <usize>(position >> 3), size);
  position += size * 8;
  output += size;
  storedLeft -= size;
  return storedLeft === 0 ? 0 : position === inputEnd ? NO_INPUT : NO_ROOM;
}

function buildCodes(): bool {
  hasFixedCodes = false;
  return (
    buildCode(LITERALS_AND_LENGTHS, LENGTHS, literalCount) &&
    buildCode(DISTANCES, LENGTHS + literalCount, distanceCount)
  );
}

function buildFixedCodes(): bool {
  if (hasFixedCodes) return true;
  memory.fill(LENGTHS, 8, 288);
  memory.fill(LENGTHS + 144, 9, 112);
  memory.fill(LENGTHS + 256, 7, 24);
  memory.fill(LENGTHS + 288, 5, 32);
  literalCount = 288;
  distanceCount = 32;
  hasFixedCodes = buildCodes();
  return hasFixedCodes;
}

function readCodes(): bool {
  literalCount = readBits(5) + 257;
  distanceCount = readBits(5) + 1;
  const codeLengths = readBits(4) + 4;
  if (literalCount > 286 || distanceCount > 30) return false;
  for (let i: u32 = 0; i < 19; i++)
    store<u8>(LENGTHS + load<u8>(i, ORDER_OF_CODE_LENGTHS), i < codeLengths ? readBits(3) : 0);
  if (!buildCode(CODE_LENGTHS, LENGTHS, 19)) return false;
  const end = LENGTHS + literalCount + distanceCount;
  for (let at = LENGTHS; at < end; ) {
    if (position > inputEnd) return false;
    const entry = load<u32>(CODE_LENGTHS + lowBits(bitsAt(position), CODE_LENGTH_BITS) * 4);
    position += entry & 15;
    const symbol = entry >> 16;
    const repeats: u32 = symbol < 16 ? 1 : symbol === 18 ? readBits(7) + 11 : readBits(symbol - 14) + 3;
    if (repeats > end - at || (symbol === 16 && at === LENGTHS)) return false;
    const length = symbol < 16 ? symbol : symbol === 16 ? <u32>load<u8>(at - 1) : 0;
    // For so few bytes, `memory.fill` costs far more. The workspace has room for those past the end.
    for (let done: u32 = 0; done < repeats; done += 16) v128.store(at + done, i8x16.splat(<i8>length));
    at += repeats;
  }
  return buildCodes();
}

/** A header is read whole or not at all. */
function readBlockHeader(): i32 {
  const start = position;
  isLastBlock = readBits(1) === 1;
  const type = readBits(2);
  const isSound = type === 0 ? readStoredSize() : type === 1 ? buildFixedCodes() : type === 2 && readCodes();
  if (position > inputPause) {
    position = start;
    return NO_INPUT;
  }
  blockKind = type === 0 ? STORED_BLOCK : type === 1 ? FIXED_BLOCK : CODED_BLOCK;
  return isSound ? 0 : DAMAGED;
}

/** Exported so that it stays a function of its own, which V8 can optimise between the blocks of one page. */
export function decodeSymbols(): i32 {
  const end = inputPause;
  const outPause = outputPause;
  const outEnd = outputEnd;
  let at = position;
  let out = output;
  // Up to two literals may be written past the end, into the spare bytes that every block of memory has.
  while (at <= end && out <= outPause) {
    let bits = bitsAt(at);
    let entry = entryOf(LITERALS_AND_LENGTHS, bits);
    if (entry & LITERAL) {
      store<u8>(out++, entry >> 16);
      at += entry & 15;
      entry = entryOf(LITERALS_AND_LENGTHS, bits >> (entry & 15));
      if (entry & LITERAL) {
        store<u8>(out++, entry >> 16);
        at += entry & 15;
        continue;
      }
      if (out > outEnd) return NO_ROOM;
      bits = bitsAt(at);
    }
    at += entry & 15;
    if (!(entry & MATCH)) {
      position = at;
      output = out;
      return entry & END_OF_BLOCK ? 0 : DAMAGED;
    }
    bits >>= entry & 15;
    const lengthBits = (entry >> 4) & 15;
    const length = (entry >> 16) + lowBits(bits, lengthBits);
    bits >>= lengthBits;
    entry = entryOf(DISTANCES, bits);
    const distanceBits = (entry >> 4) & 15;
    const distance = (entry >> 16) + lowBits(bits >> (entry & 15), distanceBits);
    at += lengthBits + (entry & 15) + distanceBits;
    // An entry of no kind gives the distance 0.
    if (distance - 1 >= out - outputStart) return DAMAGED;
    if (length > outEnd - out) return NO_ROOM;
    copyMatch(out, distance, length);
    out += length;
  }
  position = at;
  output = out;
  return at > end ? NO_INPUT : NO_ROOM;
}

/** Returns 0 after the last block, or why it stopped. */
function decodeBlocks(): i32 {
  do {
    let status = blockKind === BETWEEN_BLOCKS ? readBlockHeader() : 0;
    if (status === 0) status = blockKind === STORED_BLOCK ? copyStored() : decodeSymbols();
    if (status < 0) return status;
    if (position > inputEnd) return DAMAGED;
    blockKind = BETWEEN_BLOCKS;
  } while (!isLastBlock);
  return 0;
}

function start(source: usize, size: usize, target: usize, room: usize): void {
  position = (<u64>source) << 3;
  inputPause = inputEnd = (<u64>(source + size)) << 3;
  outputStart = output = target;
  outputPause = outputEnd = target + room;
  blockKind = BETWEEN_BLOCKS;
}

/** Returns the size written, -1 for damaged data, or -2 for data that does not fit. Other bytes may follow the data. */
export function inflate(source: usize, size: usize, target: usize, room: usize): i32 {
  start(source, size, target, room);
  const status = decodeBlocks();
  return status === 0 ? <i32>(output - target) : status === NO_ROOM ? NO_ROOM : DAMAGED;
}

/**
 * Decodes as much of a stream as the input and the room allow. At least 8 bytes must follow the data, as in gzip.
 * The `history` bytes before `target` are the output so far. `state` has 352 bytes, which are 0 or as the end of another
 * stream left them; its first two words get the bytes that were read and written. Returns 0 at the end of the data, -1
 * for damaged data, and -2 or -3 for more room or more input.
 */
export function inflatePart(state: usize, source: usize, size: usize, target: usize, room: usize, history: usize): i32 {
  start(source, size, target, room);
  inputPause -= ROUND_INPUT * 8;
  outputPause -= ROUND_OUTPUT;
  outputStart -= history;
  position += load<u32>(state, 8);
  blockKind = load<i32>(state, 12);
  isLastBlock = load<u32>(state, 16) !== 0;
  storedLeft = load<u32>(state, 20);
  literalCount = load<u32>(state, 24);
  distanceCount = load<u32>(state, 28);
  if (blockKind === FIXED_BLOCK) buildFixedCodes();
  if (blockKind === CODED_BLOCK) {
    memory.copy(LENGTHS, state + 32, 320);
    buildCodes();
  }
  const status = decodeBlocks();
  if (status === 0) position = (position + 7) & ~7;
  const read = <u32>(position >> 3) - <u32>source;
  v128.store(state, i32x4(read, <u32>(output - target), <u32>position & 7, blockKind));
  v128.store(state, i32x4(i32(isLastBlock), storedLeft, literalCount, distanceCount), 16);
  if (blockKind === CODED_BLOCK) memory.copy(state + 32, LENGTHS, 320);
  return status;
}

/** The bytes that followed the data in the last call of `inflate`. */
export function unreadSize(): i32 {
  return <i32>((inputEnd - position) >> 3);
}

/** The checksum of zlib's format (RFC 1950). */
export function adler32(start: usize, size: usize): i32 {
  let low: u32 = 1;
  let high: u32 = 0;
  for (let at: usize = 0; at < size; ) {
    // This many bytes cannot overflow the sums.
    for (const stop = min<usize>(at + 5552, size); at < stop; at++) {
      low += load<u8>(start + at);
      high += low;
    }
    low %= 65521;
    high %= 65521;
  }
  return (high << 16) | low;
}
