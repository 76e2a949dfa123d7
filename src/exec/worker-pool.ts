// The worker threads, shared by all reads and writes of the process.

import { InlayError } from '../base/errors.js';
import { TESTS_WORKERS } from '../base/test-mode.js';
import { keepSpecimen } from '../base/v8-tuning.js';
import { withScratch } from '../kernel/memory.js';
import { makeVector } from '../vector/vector.js';
import type { AnyJob } from './job.js';
import { type JobReference, reviveError, type WorkerHandle, type WorkerReply } from './messages.js';

export interface SpawnedWorker extends WorkerHandle {
  /** Whether it must live as long as the process, even when idle. */
  isPermanent: boolean;
}

export type SpawnWorker = (onReply: (reply: WorkerReply) => void, onEnd: (cause: unknown) => void) => SpawnedWorker;

/** An idle worker ends, and frees its memory, after this long. */
const IDLE_MS = 10_000;
/** A queue of this cost keeps a worker busy until the calling thread next looks at its replies. */
const QUEUED_COST = 6 * 2 ** 20;
/** How many shared values (see `withShared`) a worker keeps. */
const MOST_SHARED_VALUES = 8;

export class Thread {
  /** Under `npm run test:workers` it is true from the start, so that jobs wait for the worker. */
  isReady = TESTS_WORKERS;
  /** The cost of the jobs that it has in hand. */
  load = 0;
  private readonly pending: { cost: number; resolve(output: unknown): void; reject(error: unknown): void }[] = [];
  /** The slot of each shared value that the worker holds, with the least recently used first. */
  private readonly slots = new Map<object, number>();
  private readonly handle: SpawnedWorker;
  private idleTimer: ReturnType<typeof setTimeout> | undefined;
  private hasEnded = false;

  constructor(
    spawnWorker: SpawnWorker,
    onReady: () => void,
    private readonly onEnd: (cause: unknown) => void,
  ) {
    this.handle = spawnWorker(
      (reply) => {
        if (reply !== 'ready') return this.settle(reply);
        this.isReady = true;
        this.restIfIdle();
        onReady();
      },
      (cause) => this.end(cause),
    );
  }

  run(job: AnyJob, given: unknown, cost: number, next?: AnyJob): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const input = job.forWorker ? job.forWorker(given) : given;
      try {
        const request = { ...this.referTo(job), input, next: next && this.referTo(next) };
        this.handle.post(request, [...(job.givenBuffers?.(input) ?? [])]);
      } catch (error) {
        // The worker got none of the shared values that the request carried.
        this.slots.clear();
        throw error;
      }
      this.load += cost;
      this.pending.push({ cost, resolve, reject });
      if (this.pending.length === 1) this.handle.keepAlive(true);
    });
  }

  private referTo({ name, shared }: AnyJob): JobReference {
    if (!shared) return { name };
    const { slots } = this;
    const isHeld = slots.has(shared);
    const replaced = isHeld || slots.size < MOST_SHARED_VALUES ? shared : slots.keys().next().value!;
    const slot = slots.get(replaced) ?? slots.size;
    slots.delete(replaced);
    slots.set(shared, slot);
    return isHeld ? { name, slot } : { name, slot, shared };
  }

  private settle(reply: Exclude<WorkerReply, 'ready'>): void {
    const first = this.pending.shift();
    this.load = this.pending.reduce((total, { cost }) => total + cost, 0);
    this.restIfIdle();
    if ('error' in reply) first?.reject(reviveError(reply.error));
    else first?.resolve(reply.output);
  }

  private restIfIdle(): void {
    if (this.pending.length > 0) return;
    this.handle.keepAlive(false);
    if (this.handle.isPermanent) return;
    clearTimeout(this.idleTimer);
    this.idleTimer = setTimeout(() => this.pending.length === 0 && this.end(undefined), IDLE_MS);
    this.idleTimer.unref?.();
  }

  private end(cause: unknown): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.onEnd(cause);
    this.handle.stop();
    for (const { reject } of this.pending.splice(0)) {
      reject(new InlayError('io', `a worker thread stopped: ${(cause as Error).message}`, { cause }));
    }
  }
}

/** What the executor knows when it looks for a worker. The numbers are costs. */
export interface Workload {
  job: number;
  /** The job that the calling thread is about to do. */
  callersJob: number;
  /** All the work that is still to be shared out. */
  left: number;
  /** Whether the calling thread looks at replies after each of its own jobs. */
  pollsReplies: boolean;
}

export class WorkerPool {
  private readonly threads: Thread[] = [];
  /**
   * Why a worker could not start: its script is missing from a bundle, say, or the address space is limited. No more are
   * tried after that, and the calling thread does their work.
   */
  private startFailure: { cause: unknown } | undefined;

  constructor(private readonly spawnWorker: SpawnWorker) {}

  /** Starts workers until there are `count`. */
  start(count: number, onReady: () => void): void {
    const { threads } = this;
    if (this.startFailure || threads.length >= count) return;
    // Where there is address space for only one WebAssembly memory, the calling thread must be the one that has it.
    withScratch(() => {});
    // The vectors that workers send back have a hidden class of their own.
    keepSpecimen(Thread, () => structuredClone(makeVector(0)));
    try {
      while (threads.length < count) {
        const thread: Thread = new Thread(this.spawnWorker, onReady, (cause) => {
          threads.splice(threads.indexOf(thread), 1);
          if (!thread.isReady) this.startFailure = { cause };
        });
        threads.push(thread);
      }
    } catch (cause) {
      if (TESTS_WORKERS) throw cause;
      this.startFailure = { cause };
    }
  }

  /** How many of the first `count` workers can take jobs. */
  readyCount(count: number): number {
    let ready = 0;
    for (let i = 0; i < Math.min(count, this.threads.length); i++) if (this.threads[i].isReady) ready++;
    return ready;
  }

  /**
   * The least busy of the first `count` workers, if it should take the job. The calling thread hands out jobs only between
   * its own, so a worker needs enough in hand to outlast that. It gets no more than its share of what is left, so that the
   * threads end together.
   */
  pick(count: number, { job, callersJob, left, pollsReplies }: Workload): Thread | undefined {
    let best: Thread | undefined;
    for (const thread of this.threads.slice(0, count))
      if (thread.isReady && thread.load < (best?.load ?? Infinity)) best = thread;
    if (!best?.load) return best;
    const hasEnough =
      best.load >= (pollsReplies ? 2 * callersJob + job : Math.max(QUEUED_COST, 2 * callersJob, 2 * job));
    return hasEnough || (best.load + job / 2) * this.readyCount(count) > left ? undefined : best;
  }
}

export interface Pool extends Pick<WorkerPool, 'start' | 'readyCount' | 'pick'> {
  /** In a browser, the cost from which a job would hold up the main thread's events for too long. */
  longJob?: number;
  /** Whether such a job should wait for a worker that is about to be ready. */
  isStarting?(): boolean;
  /** Whether the command has started a worker ahead of need, so that even a little work is worth sharing. */
  hasSpare?(): boolean;
}
