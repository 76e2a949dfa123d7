// Decodes deflate data (RFC 1951).
import { copyMatch } from '../shared/match';
import {
  buildCode,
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

const ORDER_OF_CODE_LENGTHS = memory.data<u8>([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15]);

/** The addresses of the next bit of the input and of its end, in bits. */
let position: u64 = 0;
let inputEnd: u64 = 0;
let outputStart: usize = 0;
let output: usize = 0;
let outputEnd: usize = 0;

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

function copyStored(): i32 {
  position = (position + 7) & ~7;
  const size = readBits(16);
  if ((size ^ readBits(16)) !== 0xffff || position + size * 8 > inputEnd) return DAMAGED;
  if (size > outputEnd - output) return NO_ROOM;
  memory.copy(output, <usize>(position >> 3), size);
  position += size * 8;
  output += size;
  return 0;
}

function buildFixedCodes(): bool {
  memory.fill(LENGTHS, 8, 288);
  memory.fill(LENGTHS + 144, 9, 112);
  memory.fill(LENGTHS + 256, 7, 24);
  memory.fill(LENGTHS + 288, 5, 32);
  return buildCode(LITERALS_AND_LENGTHS, LENGTHS, 288) && buildCode(DISTANCES, LENGTHS + 288, 32);
}

function readCodes(): bool {
  const literals = readBits(5) + 257;
  const distances = readBits(5) + 1;
  const codeLengths = readBits(4) + 4;
  if (literals > 286 || distances > 30) return false;
  for (let i: u32 = 0; i < 19; i++)
    store<u8>(LENGTHS + load<u8>(i, ORDER_OF_CODE_LENGTHS), i < codeLengths ? readBits(3) : 0);
  if (!buildCode(CODE_LENGTHS, LENGTHS, 19)) return false;
  const end = LENGTHS + literals + distances;
  for (let at = LENGTHS; at < end; ) {
    if (position > inputEnd) return false;
    const entry = entryOf(CODE_LENGTHS, bitsAt(position));
    position += entry & 15;
    const symbol = entry >> 16;
    const repeats: u32 = symbol < 16 ? 1 : symbol === 18 ? readBits(7) + 11 : readBits(symbol - 14) + 3;
    if (repeats > end - at || (symbol === 16 && at === LENGTHS)) return false;
    memory.fill(at, <u8>(symbol < 16 ? symbol : symbol === 16 ? <u32>load<u8>(at - 1) : 0), repeats);
    at += repeats;
  }
  return buildCode(LITERALS_AND_LENGTHS, LENGTHS, literals) && buildCode(DISTANCES, LENGTHS + literals, distances);
}

/** Exported so that it stays a function of its own, which V8 can optimise between the blocks of one page. */
export function decodeSymbols(): i32 {
  const end = inputEnd;
  const outEnd = outputEnd;
  let at = position;
  let out = output;
  while (at <= end) {
    // Up to two literals may have been written past the end, into the spare bytes that every block of memory has.
    if (out > outEnd) return NO_ROOM;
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
  return DAMAGED;
}

/** Returns the size written, -1 for damaged data, or -2 for data that does not fit. Other bytes may follow the data. */
export function inflate(source: usize, size: usize, target: usize, room: usize): i32 {
  position = (<u64>source) << 3;
  inputEnd = (<u64>(source + size)) << 3;
  outputStart = output = target;
  outputEnd = target + room;
  let isLast = false;
  while (!isLast) {
    isLast = readBits(1) === 1;
    const type = readBits(2);
    let status = DAMAGED;
    if (type === 0) status = copyStored();
    else if (type === 1 ? buildFixedCodes() : type === 2 && readCodes()) status = decodeSymbols();
    if (status < 0) return status;
    if (position > inputEnd) return DAMAGED;
  }
  return <i32>(output - target);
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
