// A worker thread's entry: the jobs that it can run, by name.
import { serve } from '#host/threads';

serve({
  print: async () => (await import('./convert/out/print-job.js')).printJob,
});
