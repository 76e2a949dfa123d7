// The work that threads share in a sort that spills: making a run, and merging a part of the runs.

import { free } from '#host/memory';
import type { SortField } from '../../compute/sort/order-by.js';
import { sortColumnsOf, sortedIndices } from '../../compute/sort/sort-keys.js';
import { takeRows } from '../../compute/sort/take.js';
import type { Job } from '../../exec/job.js';
import type { ByteRange } from '../../io/byte-range.js';
import type { Type } from '../../schema/types.js';
import { packVector, unpackVector } from '../../vector/packed.js';
import { startsOf, type Vector } from '../../vector/vector.js';
import { type BlockFormat, type Blocks, blocksOf, readBlocks } from './blocks.js';
import { buffersOfAll } from './in-memory.js';

export interface SortSettings extends BlockFormat {
  fields: readonly SortField[];
}

/** Rows that go to a worker are packed on the way. */
interface Rows {
  type: Type;
  chunks: Vector[];
  packed?: Uint8Array[];
}

const chunksOf = ({ type, chunks, packed }: Rows): Vector[] =>
  packed?.map((bytes) => unpackVector(type, bytes)) ?? chunks;

const crossing = {
  forWorker: <Input extends Rows>(input: Input): Input => ({
    ...input,
    chunks: [],
    packed: input.chunks.map((chunk) => packVector(input.type, chunk, false)),
  }),
  givenBuffers: ({ packed = [] }: Rows) => packed.map(({ buffer }) => buffer),
};

/** Frees vectors that nothing else holds, but for the dictionaries that `kept` shares with them. */
function freeAll(vectors: readonly Vector[], kept: readonly Vector[] = []): void {
  const spared = buffersOfAll(kept);
  free([...buffersOfAll(vectors)].filter((buffer) => !spared.has(buffer)));
}

export const sortRunJob: Job<Rows & { limit: number }, Blocks[], SortSettings> = {
  name: 'sortRun',
  ...crossing,
  async run(input, settings) {
    const { type, fields } = settings;
    const chunks = chunksOf(input);
    const sorted = takeRows(type, chunks, sortedIndices(sortColumnsOf(type, chunks, fields), input.limit));
    if (input.packed) freeAll(chunks, sorted);
    const blocks: Blocks[] = [];
    for (const rows of sorted) blocks.push(await blocksOf(settings, rows));
    freeAll(sorted, input.packed ? [] : chunks);
    return blocks;
  },
  resultBuffers: (blocks) => blocks.map(({ bytes }) => bytes.buffer),
};

/** The rows from the first of block `from` up to the first of block `to`, or to the end. The blocks are in input order. */
export interface MergeInput {
  blocks: ByteRange[];
  from: number;
  to: number | undefined;
}

export const mergeJob: Job<MergeInput, Vector[], SortSettings> = {
  name: 'merge',
  async run({ blocks, from, to }, settings) {
    const { type, fields } = settings;
    const chunks = await readBlocks(settings, blocks);
    const starts = startsOf(chunks);
    const order = sortedIndices(sortColumnsOf(type, chunks, fields));
    const end = to === undefined ? order.length : order.indexOf(starts[to]);
    const merged = takeRows(type, chunks, order.subarray(order.indexOf(starts[from]), end));
    freeAll(chunks, merged);
    free([order.buffer]);
    return merged;
  },
  resultBuffers: buffersOfAll,
};
