// Makes all the bytes of a small file on one thread. For a file of a few pages, the footer and the messages of a job for
// each column would cost the calling thread more than the values do.

import { free } from '#host/memory';
import { concatBytes } from '../../base/bytes.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { type BoundJob, type Job, runJob, withShared } from '../../exec/job.js';
import { FileWriter } from '../../file/write/file-writer.js';
import type { JobQueue } from '../../file/write/group-jobs.js';
import type { Sink } from '../../io/store.js';
import { addCopy, finishCopies, startCopies } from '../../parquet/encode/own-copy.js';
import type { FilePlan } from '../../parquet/encode/plan.js';
import type { KeyValues } from '../../schema/key-values.js';
import type { Vector } from '../../vector/vector.js';

export interface FileSettings {
  plan: FilePlan;
  /** Those that the options give. */
  keyValues: KeyValues | undefined;
}

interface FileRows {
  vectors: Vector[];
  /** The buffer of the vectors, once they are copied for a worker. */
  owned: ArrayBufferLike[];
}

const onThisThread: JobQueue = {
  threads: 1,
  expect() {},
  run: (job, input) => yieldToEventLoop().then(() => runJob(job, input) as never),
  async close() {},
};

export const fileJob: Job<FileRows, Uint8Array, FileSettings> = {
  name: 'file',
  async run({ vectors, owned }, { plan, keyValues }) {
    const written: Uint8Array[][] = [];
    const sink: Sink = { write: async (parts) => void written.push(parts), async commit() {}, async abort() {} };
    const writer = new FileWriter(sink, plan, { keyValues, jobs: 1 }, onThisThread);
    for (const rows of vectors) await writer.add(rows);
    await writer.close();
    if (owned.length > 0) free(owned);
    return concatBytes(written.flat());
  },
  givenBuffers: ({ owned }) => owned,
  resultBuffers: ({ buffer }) => [buffer],
};

/** The job for the files of one plan. */
export function fileJobFor(settings: FileSettings): BoundJob<FileRows, Uint8Array> {
  function forWorker({ vectors }: FileRows): FileRows {
    const copies = startCopies();
    return { vectors: vectors.map((rows) => addCopy(copies, settings.plan.type, rows)), owned: [finishCopies(copies)] };
  }
  return withShared({ ...fileJob, forWorker }, settings);
}
