// The blocks in which sorted rows lie in a temporary file. They are encrypted whatever the input, with a key that only
// the sort has, so that no value reaches a disk in the clear.
import { aesOf } from '#host/aes';
import { allocateUnset } from '#host/bytes';
import { readDescriptor } from '#host/files';
import { free } from '#host/memory';
import { planCast } from '../../compute/cast/plan.js';
import { takeRows } from '../../compute/sort/take.js';
import type { ByteRange } from '../../io/byte-range.js';
import { NONCE_BYTES } from '../../parquet/crypto/aes.js';
import { childTypes, type StructType, type Type } from '../../schema/types.js';
import { packVector, sizeOfVector, unpackVector } from '../../vector/packed.js';
import { sliceVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';

export interface BlockFormat {
  type: StructType;
  /** Only the fields that the rows are sorted by. */
  keyType: StructType;
  secret: Uint8Array;
}

/** Rows in order, ready to be appended to a file. */
export interface Blocks {
  bytes: Uint8Array;
  sizes: number[];
  /** The keys of each block's first row, packed. */
  fences: Uint8Array[];
}

/** Each column of a block costs some work of its own, so more columns make larger blocks, up to `USUAL_MOST_BYTES`. */
const COLUMN_BYTES = 2 ** 14;
const LEAST_BYTES = 2 ** 16;
/** A merge reads a block of each run again for every part. So blocks pass this only where a column would get very little. */
const USUAL_MOST_BYTES = 2 ** 18;
const LEAST_COLUMN_BYTES = 2 ** 11;

const vectorsIn = (type: Type): number => childTypes(type).reduce((total, child) => total + vectorsIn(child), 1);

function blockBytesFor(type: Type): number {
  const vectors = vectorsIn(type);
  return Math.max(LEAST_BYTES, Math.min(vectors * COLUMN_BYTES, USUAL_MOST_BYTES), vectors * LEAST_COLUMN_BYTES);
}

export async function blocksOf({ type, keyType, secret }: BlockFormat, rows: Vector): Promise<Blocks> {
  const aes = aesOf(secret);
  const count = Math.ceil(sizeOfVector(rows) / blockBytesFor(type));
  const step = Math.ceil(rows.length / Math.max(1, count));
  const starts = Int32Array.from({ length: Math.ceil(rows.length / step) }, (_, i) => i * step);
  const parts: Uint8Array[] = [];
  const sizes: number[] = [];
  for (const start of starts) {
    const packed = packVector(type, sliceVector(type, rows, start, Math.min(start + step, rows.length)));
    const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
    parts.push(nonce, ...(await aes.encrypt(nonce, packed)));
    sizes.push(NONCE_BYTES + packed.length);
    free([packed.buffer]);
  }
  const bytes = allocateUnset(sizes.reduce((total, size) => total + size, 0));
  let at = 0;
  for (const part of parts) {
    bytes.set(part, at);
    at += part.length;
  }
  free(parts.map(({ buffer }) => buffer));
  const firsts = takeRows(keyType, [planCast(type, keyType)(rows)], starts);
  return { bytes, sizes, fences: firsts.map((keys) => packVector(keyType, keys)) };
}

export async function readBlocks({ type, secret }: BlockFormat, blocks: readonly ByteRange[]): Promise<Vector[]> {
  const aes = aesOf(secret);
  const room = new Uint8Array(blocks.reduce((most, { size }) => Math.max(most, size), 0));
  const vectors: Vector[] = [];
  for (const block of blocks) {
    if ('descriptor' in block) readDescriptor(block.descriptor, block.offset, block.size, room, 0);
    const bytes = 'bytes' in block ? block.bytes : room.subarray(0, block.size);
    vectors.push(unpackVector(type, (await aes.decrypt(bytes.subarray(0, NONCE_BYTES), bytes.subarray(NONCE_BYTES)))!));
  }
  return vectors;
}
