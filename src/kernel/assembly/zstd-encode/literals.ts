// Writes the literals section of a block (RFC 8878, 3.1.1.3.1).
import { COMPRESSED, ONE_BYTE, RAW } from '../shared/zstd';
import { clear, entropy } from './bits';
import { buildCode, describeCode } from './huffman';
import { BYTE_COUNTS, HUFFMAN_CODES, HUFFMAN_LENGTHS } from './tables';

/** Fewer literals than this do not pay for a code's description. */
const LEAST_CODED: usize = 48;
const LEAST_FOR_FOUR_STREAMS: usize = 256;
/** A long run of literals is first judged by this many bytes in each SAMPLE_STEP. */
const SAMPLE_BYTES: usize = 128;
const SAMPLE_STEP: usize = 1024;
const LEAST_SAMPLED: usize = 16 * SAMPLE_STEP;

/** @inline */
function countByte(at: usize, set: usize): void {
  const place = ((<usize>load<u8>(at)) << 2) + (set << 10);
  store<u32>(place, load<u32>(place, BYTE_COUNTS) + 1, BYTE_COUNTS);
}

/** Fills BYTE_COUNTS from the first `taken` bytes of each `step`. Returns how many bytes those are. */
export function countBytes(start: usize, size: usize, taken: usize, step: usize): usize {
  clear(BYTE_COUNTS, 4096);
  let total: usize = 0;
  for (let from: usize = 0; from < size; from += step) {
    let at = start + from;
    const end = at + min(taken, size - from);
    total += end - at;
    for (; at + 4 <= end; at += 4) {
      countByte(at, 0);
      countByte(at + 1, 1);
      countByte(at + 2, 2);
      countByte(at + 3, 3);
    }
    for (; at < end; at++) countByte(at, 0);
  }
  for (let at = BYTE_COUNTS; at < BYTE_COUNTS + 1024; at += 16) {
    const half = i32x4.add(v128.load(at), v128.load(at, 1024));
    v128.store(at, i32x4.add(half, i32x4.add(v128.load(at, 2048), v128.load(at, 3072))));
  }
  return total;
}

/** Whether `bytes` in place of `count` are worth the time that a reader takes to decode them. @inline */
function savesEnough(bytes: usize, count: usize): bool {
  return bytes + (count >> 6) + 2 < count;
}

/** Whether a code might save enough on the `count` bytes that BYTE_COUNTS has. */
function looksCompressible(count: usize): bool {
  let distinct: usize = 0;
  for (let at = BYTE_COUNTS; at < BYTE_COUNTS + 1024; at += 16)
    distinct += popcnt(i32x4.bitmask(i32x4.gt_s(v128.load(at), i32x4.splat(0))));
  // A description takes about two bits for each byte that occurs.
  return savesEnough((entropy(BYTE_COUNTS, 256, count) + 2 * distinct) >> 3, count);
}

/** @inline */
function codeOf(byte: usize): u64 {
  return <u64>load<u32>(byte << 2, HUFFMAN_CODES);
}

/** @inline */
function lengthOf(byte: usize): u64 {
  return <u64>load<u8>(byte, HUFFMAN_LENGTHS);
}

/** A stream is read backwards, so it starts with the last literal. Returns its end. */
export function writeStream(start: usize, end: usize, out: usize): usize {
  let bits: u64 = 0;
  let width: u64 = 0;
  let at = end;
  for (; at >= start + 5; at -= 5) {
    // Five codes are joined apart from `bits`, so that the processor can work on several groups at once.
    const first = at - 5;
    let group = codeOf(load<u8>(first));
    let groupWidth = lengthOf(load<u8>(first));
    group = (group << lengthOf(load<u8>(first, 1))) | codeOf(load<u8>(first, 1));
    groupWidth += lengthOf(load<u8>(first, 1));
    group = (group << lengthOf(load<u8>(first, 2))) | codeOf(load<u8>(first, 2));
    groupWidth += lengthOf(load<u8>(first, 2));
    group = (group << lengthOf(load<u8>(first, 3))) | codeOf(load<u8>(first, 3));
    groupWidth += lengthOf(load<u8>(first, 3));
    group = (group << lengthOf(load<u8>(first, 4))) | codeOf(load<u8>(first, 4));
    groupWidth += lengthOf(load<u8>(first, 4));
    bits |= group << width;
    width += groupWidth;
    store<u64>(out, bits);
    out += <usize>(width >> 3);
    bits >>= width & 56;
    width &= 7;
  }
  while (at > start) {
    const byte = load<u8>(--at);
    bits |= codeOf(byte) << width;
    width += lengthOf(byte);
  }
  store<u64>(out, bits | ((<u64>1) << width));
  return out + <usize>(width >> 3) + 1;
}

/** Returns the end of the section, or 0 if a code does not pay. */
function writeCoded(start: usize, count: usize, out: usize): usize {
  const format: usize = <usize>(count >= LEAST_FOR_FOUR_STREAMS) + <usize>(count >= 1024) + <usize>(count >= 16384);
  const body = out + 2 + max(format, 1);
  const streamBytes = buildCode(count) >> 3;
  let at = describeCode(body);
  if (at === 0 || !savesEnough(at - body + streamBytes + (format === 0 ? 1 : 10), count)) return 0;
  if (format === 0) at = writeStream(start, start + count, at);
  else {
    const sizes = at;
    const part = (count + 3) >> 2;
    at += 6;
    for (let stream: usize = 0; stream < 4; stream++) {
      const end = writeStream(start + stream * part, start + min((stream + 1) * part, count), at);
      if (stream < 3) store<u16>(sizes + (stream << 1), end - at);
      at = end;
    }
  }
  const width = <u64>(6 + 4 * max(format, 1));
  const header = <u64>(COMPRESSED | (format << 2) | (count << 4)) | ((<u64>(at - body)) << (4 + width));
  store<u64>(out, header | (load<u64>(out) & ((<u64>-1) << (4 + 2 * width))));
  return at;
}

function writeHeader(kind: usize, count: usize, out: usize): usize {
  const bytes: usize = 1 + <usize>(count >= 32) + <usize>(count >= 4096);
  store<u32>(out, kind | (bytes === 1 ? count << 3 : ((2 * bytes - 3) << 2) | (count << 4)));
  return out + bytes;
}

/** Returns the end of the section, which takes at most three bytes more than the literals. */
export function writeLiterals(start: usize, count: usize, mayCode: bool, out: usize): usize {
  if (
    mayCode &&
    count >= LEAST_CODED &&
    (count < LEAST_SAMPLED || looksCompressible(countBytes(start, count, SAMPLE_BYTES, SAMPLE_STEP)))
  ) {
    countBytes(start, count, count, count);
    if (load<u32>((<usize>load<u8>(start)) << 2, BYTE_COUNTS) === count) {
      out = writeHeader(ONE_BYTE, count, out);
      store<u8>(out, load<u8>(start));
      return out + 1;
    }
    const end = looksCompressible(count) ? writeCoded(start, count, out) : 0;
    if (end !== 0) return end;
  }
  out = writeHeader(RAW, count, out);
  memory.copy(out, start, count);
  return out + count;
}
