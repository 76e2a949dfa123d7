// Cuts the body of a message into buffers, decompresses them, and groups them into arrays.

import { allocateUnset } from '#host/bytes';
import { readDescriptor } from '#host/files';
import { corrupt, InlayError } from '../../base/errors.js';
import type { Job } from '../../exec/job.js';
import { type ByteRange, subRange } from '../../io/byte-range.js';
import { alloc, copyIn, copyOut, withScratch } from '../../kernel/memory.js';
import { decompress as decompressLz4 } from '../../parquet/codec/lz4-frame.js';
import { decompress as decompressZstd } from '../../parquet/codec/zstd.js';
import type { Vector } from '../../vector/vector.js';
import { type ArrowArray, type ArrowField, type BatchHeader, Id, isListView, isView, offsetWidth } from './model.js';

/** By their number in the format, each with the most that one of its bytes can stand for. */
const CODECS = [
  { decompress: decompressLz4, maxRatio: 256 },
  { decompress: decompressZstd, maxRatio: 32768 },
];

const outsideMessage = (): InlayError => corrupt('a buffer lies outside its Arrow message');

function expand(bytes: Uint8Array, { codec, method }: NonNullable<BatchHeader['compression']>): Uint8Array {
  if (method !== 0 || !CODECS[codec]) throw new InlayError('unsupported', `Arrow's codec number ${codec} is unknown`);
  if (bytes.length === 0) return bytes;
  const size = bytes.length < 8 ? -2 : Number(new DataView(bytes.buffer, bytes.byteOffset).getBigInt64(0, true));
  const packed = bytes.subarray(8);
  if (size === -1) return packed;
  const { decompress, maxRatio } = CODECS[codec];
  if (size < 0 || size > packed.length * maxRatio) throw corrupt('a compressed buffer claims an impossible size');
  return withScratch(() => {
    const source = copyIn(packed);
    const target = alloc(size);
    decompress(source, packed.length, target, size);
    return copyOut(target, size);
  });
}

export interface StoredBody extends Pick<BatchHeader, 'regions' | 'compression'> {
  range: ByteRange;
}

/** Buffers that are smaller than this on average are read from a file in one call. */
const LEAST_SEPARATE_BYTES = 2 ** 14;

function read(range: ByteRange): Uint8Array {
  if ('bytes' in range) return range.bytes;
  const bytes = allocateUnset(range.size);
  readDescriptor(range.descriptor, range.offset, range.size, bytes, 0);
  return bytes;
}

/** From a file, each large buffer gets memory of its own, so that its column can move to another thread alone. */
export function buffersOfBody({ range, regions, compression }: StoredBody): Uint8Array[] {
  const { size } = range;
  const body = size < regions.length * LEAST_SEPARATE_BYTES ? { size, bytes: read(range) } : range;
  let unclaimed = size;
  return regions.map(({ offset, length }) => {
    if (offset < 0 || length < 0 || (length > 0 && offset + length > size) || (unclaimed -= length) < 0)
      throw outsideMessage();
    const bytes = read(subRange(body, offset, offset + length));
    return compression ? expand(bytes, compression) : bytes;
  });
}

/** Only for a body in a file that has a descriptor. */
export const bodyJob: Job<StoredBody, Uint8Array[]> = {
  name: 'arrowBody',
  run: async (body) => buffersOfBody(body),
  resultBuffers: (buffers) => new Set(buffers.map(({ buffer }) => buffer)),
};

export function arraysOfBody(
  fields: readonly ArrowField[],
  { nodes, variadic }: BatchHeader,
  buffers: Uint8Array[],
  dictionaryOf: (id: number) => Vector,
): ArrowArray[] {
  let [node, taken, views] = [0, 0, 0];
  const next = (): Uint8Array => {
    if (taken === buffers.length) throw outsideMessage();
    return buffers[taken++];
  };
  const arrayOf = ({ type }: ArrowField): ArrowArray => {
    if (node === nodes.length) throw corrupt('an Arrow batch has fewer arrays than its schema');
    const array: ArrowArray = { ...nodes[node++], children: [] };
    if (type.typeId === Id.null) return array;
    if (type.typeId !== Id.runEnds) array.validity = next();
    if (offsetWidth(type) > 0) array.offsets = next();
    if (isListView(type)) array.sizes = next();
    if (type.children) array.children = type.children.map(arrayOf);
    else array.values = next();
    if (isView(type)) {
      array.buffers = [];
      for (const count = variadic[views++]; array.buffers.length < count; ) array.buffers.push(next());
    }
    if (type.typeId === Id.dictionary) array.dictionary = dictionaryOf(type.id!);
    return array;
  };
  return fields.map(arrayOf);
}
