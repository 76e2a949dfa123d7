// Shares jobs between the calling thread and the workers. The caller does one job for each turn of its event loop.
import { nextTurn, STRETCH_MS } from '#host/threads';
import { InlayError, located, throwIfAborted } from '../errors.js';
import type { Job } from './job.js';
import { idleWorker, startWorkers, type Thread, workerLimit } from './pool.js';

export interface ThreadOptions {
  /** Threads to use, the calling one included. By default, one for each core. */
  jobs?: number;
  signal?: AbortSignal;
}

interface Waiting {
  job: Job<unknown, unknown>;
  input: unknown;
  cost: number;
  resolve(output: unknown): void;
  reject(error: unknown): void;
}

/** A cost is about the bytes that a job works through. Less than this in all ends before a worker has started. */
const WORTH_STARTING = 8 * 2 ** 20;
/** A smaller job takes less time than the messages would. */
const WORTH_SENDING = 48 * 2 ** 10;

const active = new Set<Scheduler>();
let isWorking = false;
let stretchStart = 0;

/** The jobs of one read or write. They start in the order given. */
export class Scheduler {
  private readonly waiting: Waiting[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private readonly workers: number;
  private readonly signal: AbortSignal | undefined;
  private totalCost = 0;
  private isClosed = false;

  constructor({ jobs, signal }: ThreadOptions = {}) {
    this.workers = workerLimit(jobs);
    this.signal = signal;
  }

  /** Lets workers start before the jobs that need them are given. */
  expect(cost: number): void {
    if (cost >= WORTH_STARTING) startWorkers(this.workers, feedWorkers);
  }

  run<Input, Output>(job: Job<Input, Output>, input: Input, cost: number): Promise<Output> {
    if (this.isClosed) return Promise.reject(cancelled());
    if (cost >= WORTH_SENDING) this.expect((this.totalCost += cost));
    return new Promise<Output>((resolve, reject) => {
      this.waiting.push({
        job: job as Job<unknown, unknown>,
        input,
        cost,
        resolve: resolve as Waiting['resolve'],
        reject,
      });
      active.add(this);
      if (cost >= WORTH_SENDING) feedWorkers();
      if (!isWorking) void work();
    });
  }

  /** Fails the jobs that have not started, and waits for the others, which may be reading an open file. */
  async close(): Promise<void> {
    this.isClosed = true;
    active.delete(this);
    for (const { reject } of this.waiting.splice(0)) reject(cancelled());
    await Promise.all(this.running);
  }

  /** @internal Starts the next job, on `thread` or else here. */
  startNext(thread?: Thread, index = 0): Promise<unknown> {
    const [next] = this.waiting.splice(index, 1);
    active.delete(this);
    // Joining at the back gives concurrent reads and writes their turns.
    if (this.waiting.length > 0) active.add(this);
    const attempt = async (): Promise<unknown> => {
      throwIfAborted(this.signal);
      return thread ? thread.run(next.job, next.input) : next.job.run(next.input);
    };
    const done: Promise<unknown> = attempt()
      .then(next.resolve, (error) => next.reject(located(error, {})))
      .then(() => this.running.delete(done));
    this.running.add(done);
    return done;
  }

  /** @internal Gives one job to a worker, if there is a job worth sending and a worker with room. */
  sendNext(): boolean {
    // The last job stays here unless a worker is free now, so that this thread does not wait on a worker's queue.
    const thread = idleWorker(this.workers, this.waiting.length > 2 ? 2 : 1);
    const index = thread ? this.waiting.findIndex((next, i) => i > 64 || next.cost >= WORTH_SENDING) : -1;
    if (index < 0 || index > 64) return false;
    void this.startNext(thread, index).then(feedWorkers);
    return true;
  }
}

const cancelled = (): InlayError => new InlayError('io', 'the operation was cancelled');

function feedWorkers(): void {
  for (const scheduler of active) if (!scheduler.sendNext() && !idleWorker(Infinity, 2)) return;
}

/** Lets the event loop run if this thread has been busy for a while. */
export async function breathe(): Promise<void> {
  if (performance.now() - stretchStart < STRETCH_MS) return;
  await nextTurn();
  stretchStart = performance.now();
}

async function work(): Promise<void> {
  isWorking = true;
  for (await breathe(); active.size > 0; await breathe()) {
    const [scheduler] = active;
    await scheduler.startNext();
  }
  isWorking = false;
}
