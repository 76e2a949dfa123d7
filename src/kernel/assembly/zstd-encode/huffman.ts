// Builds the Huffman code of a block's literals from their counts, and describes it (RFC 8878, 4.2.1).
import { CODE_BITS } from '../shared/zstd';
import { clear, endBits, highBit, putBits, startBits } from './bits';
import {
  bitsShed,
  buildTable,
  describeShares,
  firstState,
  nextState,
  shareStates,
  tableAt,
  talliesAt,
  tally,
} from './fse';
import { BYTE_COUNTS, HUFFMAN_CODES, HUFFMAN_DRAFT, HUFFMAN_LENGTHS } from './tables';

/** The bytes that occur, each as a u32 with its count above it. */
const LEAVES: usize = HUFFMAN_DRAFT;
/** The counts of the tree's inner nodes, which are then replaced by their parents, and those by their depths. */
const NODES: usize = LEAVES + 1040;
const BUCKETS: usize = NODES + 1040;
/** By length: how many codes have it. */
const LENGTH_COUNTS: usize = BUCKETS + 256;
const WEIGHTS: usize = LENGTH_COUNTS + 256;

const WEIGHT_TABLE: usize = 3;
const MAX_WEIGHT_ACCURACY = 6;
const MAX_PLAIN_WEIGHTS = 128;
const RADIX_BITS = 6;

let leaves = 0;
let longest = 0;
let lastByte = 0;

/** Lists the bytes that occur, rarest first, by a radix sort of their counts. */
function sortLeaves(): void {
  let count = 0;
  let allBits: u32 = 0;
  for (let byte = 0; byte < 256; byte++) {
    const times = load<u32>(byte << 2, BYTE_COUNTS);
    store<u32>(count << 2, (times << 8) | byte, LEAVES);
    count += <i32>(times > 0);
    allBits |= times;
  }
  leaves = count;
  lastByte = load<u8>((count - 1) << 2, LEAVES);
  for (let shift: u32 = 8; allBits !== 0; shift += RADIX_BITS, allBits >>= RADIX_BITS) {
    clear(BUCKETS, 4 << RADIX_BITS);
    for (let at = 0; at < count << 2; at += 4) {
      const leaf = load<u32>(at, LEAVES);
      const bucket = ((leaf >> shift) & ((1 << RADIX_BITS) - 1)) << 2;
      store<u32>(bucket, load<u32>(bucket, BUCKETS) + 4, BUCKETS);
      store<u32>(at, leaf, NODES);
    }
    for (let bucket = 0, before: u32 = 0; bucket < 4 << RADIX_BITS; bucket += 4) {
      const size = load<u32>(bucket, BUCKETS);
      store<u32>(bucket, before, BUCKETS);
      before += size;
    }
    for (let at = 0; at < count << 2; at += 4) {
      const leaf = load<u32>(at, NODES);
      const bucket = ((leaf >> shift) & ((1 << RADIX_BITS) - 1)) << 2;
      const place = load<u32>(bucket, BUCKETS);
      store<u32>(place, leaf, LEAVES);
      store<u32>(bucket, place + 4, BUCKETS);
    }
  }
}

/** @inline */
function addCodes(length: i32, count: i32): void {
  store<i32>(length << 2, load<i32>(length << 2, LENGTH_COUNTS) + count, LENGTH_COUNTS);
}

/** Fills LENGTH_COUNTS. Inner nodes are made in order of their counts, so the two rarest always head the two lists. */
function countLengths(most: i32): void {
  const root = (leaves - 2) << 2;
  store<i32>(leaves << 2, -1, LEAVES);
  for (let made = 0, leaf = 0, node = 0; made <= root; made += 4) {
    store<i32>(made, -1, NODES);
    let sum: u32 = 0;
    for (let child = 0; child < 2; child++) {
      const ofLeaf = load<u32>(leaf, LEAVES) >> 8;
      const ofNode = load<u32>(node, NODES);
      sum += min(ofNode, ofLeaf);
      if (ofNode < ofLeaf) {
        store<u32>(node, made, NODES);
        node += 4;
      } else leaf += 4;
    }
    store<u32>(made, sum, NODES);
  }
  // Each inner node turns a code into two longer ones. Where those would be too long, it takes a shorter code instead.
  clear(LENGTH_COUNTS, 64);
  addCodes(1, 2);
  store<i32>(root, 0, NODES);
  for (let node = root - 4; node >= 0; node -= 4) {
    const depth = load<i32>(load<u32>(node, NODES), NODES) + 1;
    store<i32>(node, depth, NODES);
    let length = min(depth, most - 1);
    while (load<i32>(length << 2, LENGTH_COUNTS) === 0) length--;
    addCodes(length, -1);
    addCodes(length + 1, 2);
  }
}

/** Builds the code for BYTE_COUNTS, which add up to `total` and have two bytes or more. Returns the bits that they take in it. */
export function buildCode(total: u32): u32 {
  sortLeaves();
  // For a few bytes, codes of like lengths save more in the description than they lose in the streams.
  countLengths(min<i32>(max(highBit(total - 1) - 1, highBit(leaves - 1) + 2), CODE_BITS));
  longest = CODE_BITS;
  while (load<i32>(longest << 2, LENGTH_COUNTS) === 0) longest--;
  clear(HUFFMAN_LENGTHS, 256);
  let bits: u32 = 0;
  // The longest codes are the lowest numbers. Each count of LENGTH_COUNTS gives way to the first code of that length.
  for (let length = longest, leaf = 0, code = 0; length > 0; length--) {
    const count = load<i32>(length << 2, LENGTH_COUNTS);
    for (const end = leaf + (count << 2); leaf < end; leaf += 4) {
      store<u8>(load<u8>(leaf, LEAVES), length, HUFFMAN_LENGTHS);
      bits += (load<u32>(leaf, LEAVES) >> 8) * length;
    }
    store<i32>(length << 2, code, LENGTH_COUNTS);
    code = (code + count) >> 1;
  }
  for (let byte = 0; byte <= lastByte; byte++) {
    const length = <i32>load<u8>(byte, HUFFMAN_LENGTHS);
    store<u32>(byte << 2, load<u32>(length << 2, LENGTH_COUNTS), HUFFMAN_CODES);
    addCodes(length, 1);
    store<u8>(byte, select(longest + 1 - length, 0, length), WEIGHTS);
  }
  return bits;
}

/** Returns the end of the weights in finite state entropy coding, or 0 if they are all the same, which it cannot hold. */
function writeCodedWeights(count: i32, out: usize): usize {
  const table = tableAt(WEIGHT_TABLE);
  const tallies = talliesAt(WEIGHT_TABLE);
  clear(tallies, 64);
  for (let byte = 0; byte < count; byte++) tally(WEIGHT_TABLE, load<u8>(byte, WEIGHTS));
  if (load<i32>(tallies + ((<usize>load<u8>(WEIGHTS)) << 2)) === count) return 0;
  const accuracy = shareStates(tallies, longest + 1, count, MAX_WEIGHT_ACCURACY);
  buildTable(table, longest + 1, accuracy);
  startBits(describeShares(accuracy, out));
  // Two states take turns.
  let state = firstState(table, load<u8>(count - 1, WEIGHTS), accuracy);
  let other = firstState(table, load<u8>(count - 2, WEIGHTS), accuracy);
  for (let byte = count - 3; byte >= 0; byte--) {
    const weight = load<u8>(byte, WEIGHTS);
    const shed = bitsShed(table, weight, state);
    putBits(state, shed);
    const next = nextState(table, weight, state, shed);
    state = other;
    other = next;
  }
  putBits(state, accuracy);
  putBits(other, accuracy);
  putBits(1, 1);
  return endBits();
}

/** Describes the code that was built last. Returns the end, or 0 for a code that the format cannot describe. */
export function describeCode(out: usize): usize {
  // The last byte's weight follows from the others.
  const count = lastByte;
  const plainBytes: usize = (count + 1) >> 1;
  const end = writeCodedWeights(count, out + 1);
  if (end !== 0 && end - out - 1 < (count > MAX_PLAIN_WEIGHTS ? 128 : plainBytes)) {
    store<u8>(out, end - out - 1);
    return end;
  }
  if (count > MAX_PLAIN_WEIGHTS) return 0;
  store<u8>(out, 127 + count);
  store<u8>(count, 0, WEIGHTS);
  for (let at: usize = 0; at < plainBytes; at++)
    store<u8>(out + at, (load<u8>(at << 1, WEIGHTS) << 4) | load<u8>(at << 1, WEIGHTS + 1), 1);
  return out + 1 + plainBytes;
}
