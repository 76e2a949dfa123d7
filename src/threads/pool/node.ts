// The worker threads, shared by all reads and writes of the process.

import { InlayError } from '../../errors.js';
import type { Job } from '../job.js';
import { type Reply, type Request, reviveError, type WorkerHandle } from '../messages.js';
import { coreCount, spawnWorker } from '../node.js';

/** More threads than this gain little, and each has its own memory. */
const DEFAULT_MOST = 8;
/** An idle worker ends, and frees its memory, after this long. */
const IDLE_MS = 10_000;

const threads: Thread[] = [];
/** False once a worker has failed to start, as in a program bundled into one file. */
let canStart = true;

export class Thread {
  isReady = false;
  private readonly pending: { resolve(output: unknown): void; reject(error: unknown): void }[] = [];
  private readonly handle: WorkerHandle;
  private idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(onReady: () => void) {
    this.handle = spawnWorker(
      (reply) => (reply === 'ready' ? this.becomeReady(onReady) : this.settle(reply)),
      (cause) => this.end(cause),
    );
  }

  get load(): number {
    return this.pending.length;
  }

  run(job: Job<unknown, unknown>, given: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const input = job.forWorker ? job.forWorker(given) : given;
      this.handle.post({ name: job.name, input } satisfies Request, [...(job.givenBuffers?.(input) ?? [])]);
      if (this.pending.push({ resolve, reject }) === 1) this.handle.keepAlive(true);
    });
  }

  private becomeReady(onReady: () => void): void {
    this.isReady = true;
    this.rest();
    onReady();
  }

  private settle(reply: Exclude<Reply, 'ready'>): void {
    const next = this.pending.shift();
    if (this.pending.length === 0) this.rest();
    if ('error' in reply) next?.reject(reviveError(reply.error));
    else next?.resolve(reply.output);
  }

  private rest(): void {
    this.handle.keepAlive(false);
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.pending.length === 0 && this.end(undefined), IDLE_MS);
    this.idleTimer.unref?.();
  }

  private end(cause: unknown): void {
    if (!threads.includes(this)) return;
    threads.splice(threads.indexOf(this), 1);
    canStart &&= this.isReady;
    this.handle.stop();
    for (const { reject } of this.pending.splice(0)) {
      reject(new InlayError('io', `a worker thread stopped: ${(cause as Error).message}`, { cause }));
    }
  }
}

export function workerLimit(jobs: number | undefined): number {
  return Math.min(jobs ?? Math.min(coreCount(), DEFAULT_MOST), 64) - 1;
}

export function startWorkers(count: number, onReady: () => void): void {
  try {
    while (canStart && threads.length < count) threads.push(new Thread(onReady));
  } catch {
    canStart = false;
  }
}

/** The least busy of the first `count` workers, if it has fewer than `depth` jobs. */
export function idleWorker(count: number, depth: number): Thread | undefined {
  let best: Thread | undefined;
  for (let i = 0; i < count && i < threads.length; i++) {
    if (threads[i].isReady && threads[i].load < (best?.load ?? depth)) best = threads[i];
  }
  return best;
}
