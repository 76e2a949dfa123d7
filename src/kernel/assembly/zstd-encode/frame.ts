// Compresses to one Zstandard frame (RFC 8878, 3.1.1), with the search that the level asks for.
import { COMPRESSED, MAGIC, MAX_BLOCK_BYTES, RAW, SINGLE_SEGMENT } from '../shared/zstd';
import { highBit } from './bits';
import { linkPositions } from './chains';
import { writeLiterals } from './literals';
import { keepOffsets, literalsEnd, literalsStart, MIN_MATCH, SEQUENCE_BYTES, startFrame, startParse } from './parse';
import { searchFast, startHashing, UNSEARCHED_BYTES } from './search-fast';
import { searchLazy } from './search-lazy';
import { guessCosts, optimalBytes, searchOptimal } from './search-optimal';
import { prepareSymbols, writeSequences } from './sequences';

/** The most that every decoder accepts. A larger input is searched in parts of this size, each by itself. */
const WINDOW_BITS: u32 = 23;
const WINDOW_BYTES: usize = 1 << WINDOW_BITS;
const FIRST_LAZY_LEVEL = 3;
const FIRST_OPTIMAL_LEVEL = 13;

// biome-ignore format: one row for each kind of search
/** By level: how many earlier positions are tried for a match. */
const DEPTHS = memory.data<u16>([
  0, 0, 0,
  1, 2, 3, 4, 6, 8, 12, 16, 32, 48,
  4, 8, 16, 24, 32, 48, 96, 128, 192, 384,
]);

function hashBits(size: usize, level: i32): u32 {
  return min<u32>(
    highBit(size | 64) + 1,
    level < FIRST_LAZY_LEVEL ? 14 + 2 * <u32>(level === 2) : 17 + <u32>(level > 8),
  );
}

function hashedBytes(size: usize, level: i32): u32 {
  if (level >= FIRST_OPTIMAL_LEVEL) return 4;
  if (level >= FIRST_LAZY_LEVEL)
    return 5 + <u32>(size > MAX_BLOCK_BYTES && level < 5) - <u32>(size <= MAX_BLOCK_BYTES && level > 5);
  return 6 - <u32>(size <= 16384);
}

/** Where each table starts in the working memory. */
let hashTable: usize = 0;
let chains: usize = 0;
let nodes: usize = 0;

/** Lays out the working memory from `work` on, and returns its end. From 0, that is the size that `encode` needs. */
export function layOut(size: usize, level: i32, work: usize): usize {
  const block = min(size, MAX_BLOCK_BYTES);
  const sequences = work + ((block + 63) & ~15);
  startFrame(work, sequences);
  hashTable = sequences + (block / MIN_MATCH) * SEQUENCE_BYTES;
  chains = hashTable + (4 << hashBits(size, level));
  nodes = chains + (level >= FIRST_LAZY_LEVEL ? min(size, WINDOW_BYTES) << 2 : 0);
  return nodes + (level >= FIRST_OPTIMAL_LEVEL ? optimalBytes(block) : 0);
}

function search(history: usize, start: usize, end: usize, level: i32): void {
  startParse();
  if (level < FIRST_LAZY_LEVEL) {
    searchFast(history, start, end, max(1 - level, 2));
    return;
  }
  const depth = <i32>load<u16>(level << 1, DEPTHS);
  linkPositions(history, start, end, chains);
  if (level < FIRST_OPTIMAL_LEVEL) {
    searchLazy(history, start, end, depth, <usize>(level > 4) + <usize>(level > 7));
    return;
  }
  if (start === history) guessCosts();
  if (level > 15 || start === history) searchOptimal(history, start, end, depth >> 3, nodes);
  if (level > 18) searchOptimal(history, start, end, depth >> 3, nodes);
  searchOptimal(history, start, end, depth, nodes);
}

/** Returns the end of the compressed block, or 0 if it is not enough smaller than the input. */
function compressBlock(history: usize, start: usize, end: usize, level: i32, out: usize): usize {
  const size = end - start;
  if (size <= 2 * UNSEARCHED_BYTES) return 0;
  search(history, start, end, level);
  const limit = out + size - (size >> (level < FIRST_OPTIMAL_LEVEL ? 7 : 9)) - 1;
  // The levels below 0 leave literals as they are, for speed.
  const stop = writeSequences(
    level >= FIRST_OPTIMAL_LEVEL,
    writeLiterals(literalsStart, literalsEnd - literalsStart, level > 0, out),
    limit,
  );
  if (stop === 0 || stop > limit) return 0;
  keepOffsets();
  return stop;
}

function writeFrameHeader(size: usize, out: usize): usize {
  const sizeFlag = <usize>(size >= 256) + <usize>(size >= 65536 + 256);
  store<u32>(out, MAGIC);
  store<u8>(out, (sizeFlag << 6) | (size <= WINDOW_BYTES ? SINGLE_SEGMENT : 0), 4);
  out += 5;
  if (size > WINDOW_BYTES) store<u8>(out++, (WINDOW_BITS - 10) << 3);
  store<u32>(out, sizeFlag === 1 ? size - 256 : size);
  return out + (1 << sizeFlag);
}

/** Returns the size written. A block that does not shrink may first overrun its place by up to 512 bytes. */
export function encode(source: usize, size: usize, target: usize, level: i32, work: usize): usize {
  prepareSymbols();
  layOut(size, level, work);
  let out = writeFrameHeader(size, target);
  let done: usize = 0;
  do {
    const history = source + (done & ~(WINDOW_BYTES - 1));
    const start = source + done;
    const length = min(size - done, MAX_BLOCK_BYTES);
    if (start === history) startHashing(history, hashTable, hashBits(size, level), hashedBytes(size, level));
    const body = out + 3;
    let stop = compressBlock(history, start, start + length, level, body);
    const kind: usize = stop === 0 ? RAW : COMPRESSED;
    if (stop === 0) {
      memory.copy(body, start, length);
      stop = body + length;
    }
    done += length;
    const header = <usize>(done === size) | (kind << 1) | ((stop - body) << 3);
    store<u16>(out, header);
    store<u8>(out, header >> 16, 2);
    out = stop;
  } while (done < size);
  return out - target;
}
