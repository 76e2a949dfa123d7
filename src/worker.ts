// A worker thread's entry: the jobs that it can run, by name.

import { serve } from '#host/threads';
import type { JobLoaders } from './exec/responder.js';
import { responder } from './exec/responder.js';
import { withScratch } from './kernel/memory.js';
import { decodeJob } from './scan/decode-job.js';
import { windowJob } from './scan/window-job.js';

const jobs: JobLoaders = {
  window: async () => windowJob,
  decode: async () => decodeJob,
  encode: async () => (await import('./file/write/job.js')).encodeJob,
  encodePart: async () => (await import('./file/write/job.js')).partJob,
  file: async () => (await import('./catalog/write/file-job.js')).fileJob,
  partition: async () => (await import('./catalog/write/partition-job.js')).partitionJob,
  aggregate: async () => (await import('./scan/aggregate/job.js')).aggregateJob,
  describe: async () => (await import('./api/aggregate/describe-job.js')).describeJob,
  order: async () => (await import('./api/sort/in-memory.js')).orderJob,
  take: async () => (await import('./api/sort/in-memory.js')).takeJob,
  sortRun: async () => (await import('./api/sort/jobs.js')).sortRunJob,
  merge: async () => (await import('./api/sort/jobs.js')).mergeJob,
  generate: async () => (await import('./api/generate/job.js')).generateJob,
  print: async () => (await import('./formats/text/write/print-job.js')).printJob,
  printWindow: async () => (await import('./formats/text/write/window-job.js')).printWindowJob,
  surveyText: async () => (await import('./formats/text/read/jobs.js')).surveyJob,
  arrowBody: async () => (await import('./formats/arrow/body.js')).bodyJob,
  verify: async () => (await import('./api/repair/verify-job.js')).verifyJob,
  buildText: async () => (await import('./formats/text/read/jobs.js')).buildJob,
};

serve((post) => {
  // A worker that cannot have its WebAssembly memory ends here, before it is given a job.
  withScratch(() => {});
  return responder(jobs, post);
});
