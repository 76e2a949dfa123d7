// Asks a chunk's bloom filter whether it can hold any of a few values.

import { bytesOf } from '../../base/bytes.js';
import { expectBadInput } from '../../base/errors.js';
import { bytesOfCounts, bytesOfKey, successor } from '../../compute/predicate/keys.js';
import type { ValueTest } from '../../compute/predicate/predicate.js';
import { type Key, runsOf, within } from '../../compute/predicate/sets.js';
import { readChecked } from '../../file/read/checksums.js';
import type { GroupReader } from '../../file/read/group-reader.js';
import { encodeKernel } from '../../kernel/generated/encode.js';
import { alloc, allocZeroed, copyIn, copyOut, heapView, withScratch } from '../../kernel/memory.js';
import { Physical } from '../../metadata/constants.js';
import { BloomFilterHeader } from '../../metadata/indexes.js';
import { ThriftReader } from '../../metadata/thrift-reader.js';
import { hasTwoForms } from '../../parquet/decode/convert.js';
import { type Leaf, physicalWidth } from '../../schema/columns.js';
import { toFloat16 } from '../../vector/float16.js';
import type { ValueStatistics } from './judge.js';

const BLOCK_BYTES = 32;
/** Holds any header that is known today. */
const HEADER_BYTES = 32;
/** Among more values than this, a false positive is all but sure. */
const MOST_VALUES = 512;

/** The matching keys between the bounds, if they are few. */
export function fewKeys({ set, matchesNaN }: ValueTest, { min, max }: ValueStatistics): Key[] | undefined {
  if (matchesNaN) return undefined;
  const keys: Key[] = [];
  for (const [start, end] of runsOf(within(set, min, max))) {
    const last = end === undefined && max !== undefined ? successor(max) : end;
    let key = start ?? min;
    if (key === undefined) return undefined;
    for (; key !== undefined && key !== last; key = successor(key)) {
      // Only integers can be enumerated. A range of any other keys must hold a single one.
      if (keys.push(key) > MOST_VALUES || (typeof key !== 'bigint' && successor(key) !== last)) return undefined;
    }
  }
  return keys;
}

/** A value in an int96, or a decimal of any length, can be stored in more than one way. */
export const isHashable = ({ physical, type }: Leaf): boolean =>
  physical !== Physical.bool &&
  physical !== Physical.int96 &&
  !(type.kind === 'decimal' && physical === Physical.bytes);

/** Every plain encoding of a key: 0.0 has two, and so has a narrow unsigned integer. */
function storedForms(leaf: Leaf, key: Key): Uint8Array[] {
  if (typeof key === 'string') return [bytesOfKey(key)];
  const width = physicalWidth(leaf);
  if (typeof key === 'bigint') {
    if (hasTwoForms(leaf)) {
      const { bits } = leaf.type as { bits: number };
      return [BigInt.asIntN(bits, key), BigInt.asUintN(bits, key)].map((form) => bytesOfCounts([form], width));
    }
    const bytes = bytesOfCounts([key], width);
    return [leaf.physical === Physical.fixed ? bytes.reverse() : bytes];
  }
  return (key === 0 ? [0, -0] : [key]).map((value) =>
    bytesOf(
      width === 8 ? Float64Array.of(value) : width === 4 ? Float32Array.of(value) : Uint16Array.of(toFloat16(value)),
    ),
  );
}

/** The high half of a value's hash, which picks its block, and the bits that it sets there. */
function hashValue(value: Uint8Array): { high: bigint; bits: Uint8Array } {
  return withScratch(() => {
    const start = copyIn(value);
    const view = copyIn(Uint32Array.of(start, value.length));
    const [hash, block] = [alloc(8), allocZeroed(BLOCK_BYTES)];
    encodeKernel().hashValues(view, 0, 1, hash);
    encodeKernel().fillBloom(hash, 1, block, 1);
    return { high: BigInt(heapView.getUint32(hash + 4, true)), bits: copyOut(block, BLOCK_BYTES) };
  });
}

/** Where the bits lie, counting from the header. */
interface BitsetPlace {
  start: number;
  size: number;
}

/** Undefined for a filter that cannot be read, or is of a kind that is not known. */
export function parseBloomHeader(bytes: Uint8Array): BitsetPlace | undefined {
  const reader = new ThriftReader(bytes, 0, bytes.length);
  try {
    const { size, algorithm, hash, compression } = BloomFilterHeader.read(reader);
    const isKnown = algorithm.block && hash.xxHash && compression.none && size > 0 && size % BLOCK_BYTES === 0;
    return isKnown ? { start: reader.at, size } : undefined;
  } catch (error) {
    return void expectBadInput(error);
  }
}

/** Fetches the header and one block for each value, not the whole filter. */
export async function bloomRulesOut(group: GroupReader, leaf: Leaf, keys: readonly Key[]): Promise<boolean> {
  const { file } = group.access;
  const { bloomFilterOffset: offset = 0, bloomFilterLength: length = 0 } = group.chunk(leaf).meta;
  const fits = (size: number): boolean => offset >= 4 && offset + size <= file.trailer.footerStart;
  if (!fits(HEADER_BYTES)) return false;
  const decrypted = group.chunk(leaf).encrypted && (await group.chunk(leaf).decryptedBloomFilter());
  const read = async (start: number, size: number): Promise<Uint8Array> =>
    decrypted?.subarray(start, start + size) ??
    readChecked(group.access, offset, length, 'the bloom filter', [start, start + size]).catch((error) =>
      Promise.reject(group.chunk(leaf).located(error)),
    );
  const hashes = keys.flatMap((key) => storedForms(leaf, key)).map(hashValue);
  function readBlocks({ start, size }: BitsetPlace): Promise<Uint8Array[]> {
    const placeOf = (high: bigint): number => Number((high * BigInt(size / BLOCK_BYTES)) >> 32n) * BLOCK_BYTES;
    if (hashes.length <= 16) return Promise.all(hashes.map(({ high }) => read(start + placeOf(high), BLOCK_BYTES)));
    return read(start, size).then((all) => hashes.map(({ high }) => all.subarray(placeOf(high))));
  }
  // The header is shorter than a block, so the whole length tells where the blocks are before it has come.
  const guess =
    length > BLOCK_BYTES && fits(length)
      ? { start: length % BLOCK_BYTES, size: length - (length % BLOCK_BYTES) }
      : undefined;
  const [header, guessed] = await Promise.all([read(0, HEADER_BYTES), guess && readBlocks(guess)]);
  const bitset = parseBloomHeader(header);
  if (!bitset || !fits(bitset.start + bitset.size)) return false;
  const blocks = bitset.start === guess?.start && bitset.size === guess.size ? guessed! : await readBlocks(bitset);
  return hashes.every(({ bits }, i) => bits.some((byte, at) => (blocks[i][at] & byte) !== byte));
}
