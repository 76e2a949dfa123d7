// A worker thread's entry: the jobs that it can run, by name.
import { serve } from '#host/threads';
import { decodeJob } from './dataset/read/decode-job.js';

serve({
  decode: async () => decodeJob,
  encode: async () => (await import('./dataset/write/job.js')).encodeJob,
  encodePart: async () => (await import('./dataset/write/job.js')).partJob,
  generate: async () => (await import('./generate/run/job.js')).generateJob,
  print: async () => (await import('./convert/out/print-job.js')).printJob,
  surveyText: async () => (await import('./convert/in/jobs.js')).surveyJob,
  buildText: async () => (await import('./convert/in/jobs.js')).buildJob,
});
