// The loop that a worker runs.

import { asInlayError } from '../base/errors.js';
import type { AnyJob } from './job.js';
import { runJob } from './job.js';
import type { JobReference, PostReply, WorkerRequest } from './messages.js';
import { plainError } from './messages.js';

export type JobLoaders = Record<string, () => Promise<AnyJob>>;

/** Runs each request, one at a time. */
export function responder(loaders: JobLoaders, post: PostReply): (request: WorkerRequest) => void {
  const jobs = new Map<string, AnyJob>();
  const slots: object[] = [];

  async function loadJob({ name, slot }: JobReference): Promise<AnyJob> {
    if (!jobs.has(name)) jobs.set(name, await loaders[name]());
    return slot === undefined ? jobs.get(name)! : { ...jobs.get(name)!, shared: slots[slot] };
  }

  async function respond(request: WorkerRequest): Promise<void> {
    for (const reference of [request, request.next]) if (reference?.shared) slots[reference.slot!] = reference.shared;
    try {
      const [job, next] = [await loadJob(request), request.next && (await loadJob(request.next))];
      const buffers: ArrayBufferLike[] = [];
      const output = await runJob(job, request.input, next, (result) => buffers.push(...next!.resultBuffers(result)));
      post({ output }, [...new Set([...buffers, ...job.resultBuffers(output)])]);
    } catch (thrown) {
      post({ error: plainError(asInlayError(thrown)) }, []);
    }
  }

  let previous = Promise.resolve();
  post('ready', []);
  return (request) => {
    previous = previous.then(() => respond(request));
  };
}
