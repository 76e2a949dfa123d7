// The work that threads share: encoding some chunks of one row group.

import { loadCompressor } from '../../codec/load.js';
import { loadEncoder } from '../../encoding/encode/values.js';
import type { ChunkEncryption } from '../../encryption/encrypt-chunk.js';
import { located } from '../../errors.js';
import type { Leaf } from '../../schema/columns.js';
import { isGeo, type Type } from '../../schema/types.js';
import { loadCodeFor } from '../../table/optional.js';
import type { Vector } from '../../table/vector.js';
import type { Job } from '../../threads/job.js';
import { release } from '../../threads/release.js';
import { type EncodedChunk, encodeChunk } from '../../write/chunk.js';
import { VectorCopier } from '../../write/own-copy.js';
import type { ChunkSettings } from '../../write/settings.js';

export interface ChunkTask {
  leaf: Leaf;
  settings: ChunkSettings;
  encryption?: ChunkEncryption;
  /** The leaf's top-level field: its type and its values. */
  type: Type;
  vectors: Vector[];
}

export interface EncodeInput {
  tasks: ChunkTask[];
  /** On the way to a worker, it holds all the vectors. */
  buffer?: ArrayBuffer;
}

let encrypting: typeof import('../../encryption/encrypt-chunk.js') | undefined;

export const encodeJob: Job<EncodeInput, EncodedChunk[]> = {
  name: 'encode',
  async run({ tasks, buffer }) {
    const chunks: EncodedChunk[] = [];
    for (const { leaf, settings, vectors, encryption } of tasks) {
      const compressor = settings.codec === 'none' ? undefined : await loadCompressor(settings.codec);
      if (isGeo(leaf.type)) await loadCodeFor(leaf.type);
      await loadEncoder(settings.encoding);
      if (encryption) encrypting ??= await import('../../encryption/encrypt-chunk.js');
      try {
        const chunk = encodeChunk(leaf, vectors, settings, compressor);
        chunks.push(encryption ? await encrypting!.encryptChunk(chunk, encryption) : chunk);
      } catch (error) {
        throw located(error, { column: leaf.name });
      }
    }
    if (buffer) release([buffer]);
    return chunks;
  },
  forWorker({ tasks }) {
    const copier = new VectorCopier();
    const copies = tasks.map((task) => ({
      ...task,
      vectors: task.vectors.map((vector) => copier.add(task.type, vector, task.leaf.steps)),
    }));
    return { tasks: copies, buffer: copier.finish() };
  },
  givenBuffers: ({ buffer }) => [buffer!],
  resultBuffers: (chunks) => chunks.map((chunk) => chunk.bytes.buffer),
};
