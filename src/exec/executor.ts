// Shares jobs between the calling thread and the workers. Every cost is in one unit: about the bytes that a job works
// through. The calling thread does one job at a time, and lets the event loop run between them.

import { nextTurn, pool, workerLimit } from '#host/threads';
import { asInlayError, InlayError, throwIfAborted } from '../base/errors.js';
import { TESTS_WORKERS, threshold } from '../base/test-mode.js';
import { yieldToEventLoop } from './event-loop.js';
import { type AnyJob, type BoundJob, runJob } from './job.js';
import type { Thread } from './worker-pool.js';

export interface ThreadOptions {
  /** Threads to use, the calling one included. By default, one for each core. */
  jobs?: number;
  signal?: AbortSignal;
}

interface Waiting {
  job: AnyJob;
  input: unknown;
  cost: number;
  next: AnyJob | undefined;
  resolve(output: unknown): void;
  reject(error: unknown): void;
}

/** Less work than this ends before a worker has started. */
const WORTH_STARTING = 8 * 2 ** 20;
/**
 * Once earlier calls have done this much without workers, the process is likely to do more, and the next call starts
 * one.
 */
const WORTH_STARTING_AFTER = 12 * 2 ** 20;
/** A smaller job takes less time than its messages would. */
const WORTH_SENDING = threshold(48 * 2 ** 10);
/**
 * With this many workers, the calling thread is busy handing out jobs and taking results, so it runs only tiny jobs
 * itself.
 */
const MANY_WORKERS = 4;
/** How far down the queue to look for a job that is worth sending. */
const SEARCHED_JOBS = 64;

/** The cost from which the calling thread leaves a job to the workers, if there are any. */
export const LONG_JOB: number = pool.longJob ?? Infinity;

/** The executors that have waiting jobs, in the order of their turns. */
const active = new Set<Executor>();
/** The cost of the jobs that earlier reads and writes ran without workers. */
let earlierCost = 0;
let unfinishedCost = 0;
let isWorking = false;
/** Whether an earlier read or write has ended with workers running. */
let hasUsedWorkers = false;

/** The jobs of one read or write. They start in the order given. */
export class Executor {
  /** Whether the caller uses each result as it comes, so that the first jobs matter more than the last. */
  isStreaming = false;
  /** False where its call goes on with another executor, which must not take this one's work for an earlier call's. */
  isLastOfCall = true;
  /** False where a worker that has yet to run any code would slow work that is not worth starting one for. */
  takesNewWorkers = true;
  private readonly waiting: Waiting[] = [];
  private readonly running = new Set<Promise<unknown>>();
  private readonly jobs: number | undefined;
  private readonly signal: AbortSignal | undefined;
  /** The workers that it may use. It is 0 until work has been seen that could be worth one. */
  private workers = 0;
  private readonly foundWorkers = hasUsedWorkers;
  private totalCost = 0;
  private waitingCost = 0;
  private isCallerBusy = false;
  private isClosed = false;

  constructor(
    { jobs, signal }: ThreadOptions = {},
    private readonly worthStarting: number = WORTH_STARTING,
  ) {
    this.jobs = jobs;
    this.signal = signal;
  }

  /** The most threads that may share its jobs, the calling one included. It is 1 while all of them have been small. */
  get threads(): number {
    return this.workers + 1;
  }

  /**
   * Announces work of this cost, and starts workers if it is large enough. They can so be ready before its jobs are
   * given.
   */
  expect(cost: number): void {
    if (cost < WORTH_SENDING) return;
    const isWorthStarting = cost >= threshold(this.worthStarting);
    if (!isWorthStarting && !this.takesNewWorkers && !this.foundWorkers) return;
    this.workers = workerLimit(this.jobs);
    if (!isWorthStarting && !(this.takesNewWorkers && pool.hasSpare?.())) return;
    // Unless the caller asked for a number, a machine of many cores starts only as many as the work can keep busy.
    const wanted = this.jobs ? Infinity : Math.max(1, Math.floor(cost / WORTH_STARTING));
    pool.start(Math.min(this.workers, wanted), feedWorkers);
  }

  /** `next` is a job that this one may go on to, on the same thread. */
  run<Input, Output>(job: BoundJob<Input, Output>, input: Input, cost: number, next?: AnyJob): Promise<Output> {
    if (this.isClosed) return Promise.reject(cancelled());
    if (cost >= WORTH_SENDING) {
      this.totalCost += cost;
      this.expect(earlierCost < WORTH_STARTING_AFTER ? this.totalCost : Math.max(this.totalCost, this.worthStarting));
    }
    return new Promise<Output>((resolve, reject) => {
      this.waiting.push({ job, input, cost, next, resolve: resolve as Waiting['resolve'], reject });
      this.waitingCost += cost;
      active.add(this);
      if (cost >= WORTH_SENDING) this.feed();
      void work();
    });
  }

  /** While the caller has work that only it can do, such as making rows, workers take all the jobs. */
  setCallerBusy(isBusy: boolean): void {
    this.isCallerBusy = isBusy;
    this.feed();
    void work();
  }

  /** @internal The place in the queue of the job that the calling thread should do next, or -1. */
  get callersJob(): number {
    const ready = pool.readyCount(this.workers);
    if (this.isCallerBusy && ready > 0) return -1;
    const hasWorkers = ready > 0 || (this.workers > 0 && pool.isStarting?.());
    const tooCostly = this.leavesJobsToWorkers ? WORTH_SENDING : hasWorkers ? LONG_JOB : Infinity;
    return tooCostly === Infinity ? 0 : this.waiting.findIndex(({ cost }) => cost < tooCostly);
  }

  private get leavesJobsToWorkers(): boolean {
    return pool.readyCount(this.workers) >= (TESTS_WORKERS ? 1 : MANY_WORKERS);
  }

  /** @internal Whether a worker's reply may let the caller go on. */
  get awaitsWorkers(): boolean {
    return this.isStreaming && this.running.size > 0;
  }

  /** Fails the jobs that have not started, and waits for the others, which may be reading an open file. */
  async close(): Promise<void> {
    this.isClosed = true;
    unfinishedCost += this.totalCost;
    if (this.isLastOfCall) {
      const hasWorkers = pool.readyCount(this.workers) > 0;
      hasUsedWorkers ||= hasWorkers;
      earlierCost = hasWorkers ? 0 : earlierCost + unfinishedCost;
      unfinishedCost = 0;
    }
    this.totalCost = 0;
    active.delete(this);
    for (const { reject } of this.waiting.splice(0)) reject(cancelled());
    await Promise.all(this.running);
  }

  /** @internal Starts a waiting job, on `thread` or else here. */
  start(index: number, thread?: Thread): Promise<unknown> {
    const [{ job, input, cost, next, resolve, reject }] = this.waiting.splice(index, 1);
    this.waitingCost -= cost;
    active.delete(this);
    // Joining at the back gives concurrent reads and writes their turns.
    if (this.waiting.length > 0) active.add(this);
    if (!thread) this.feed(cost);
    const attempt = async (): Promise<unknown> => {
      throwIfAborted(this.signal);
      return thread ? thread.run(job, input, cost, next) : runJob(job, input, next);
    };
    const done: Promise<unknown> = attempt()
      .then(resolve, (error) => reject(asInlayError(error)))
      .then(() => this.running.delete(done));
    this.running.add(done);
    return done;
  }

  /** @internal Gives workers the jobs that they have room for. The calling thread is about to do one that costs `callers`. */
  feed(callers = 0): void {
    while (pool.readyCount(this.workers) > 0) {
      const index = this.waiting.findIndex(({ cost }, i) => i > SEARCHED_JOBS || cost >= WORTH_SENDING);
      if (index < 0 || index > SEARCHED_JOBS) return;
      const job = this.waiting[index].cost;
      const isShared = !this.isCallerBusy && !this.leavesJobsToWorkers;
      const left = isShared ? callers + this.waitingCost - job / 2 : Infinity;
      const thread = pool.pick(this.workers, {
        job,
        callersJob: callers,
        left,
        pollsReplies: this.isStreaming && isShared,
      });
      if (!thread) return;
      void this.start(index, thread).then(feedWorkers);
    }
  }
}

const cancelled = (): InlayError => new InlayError('io', 'the operation was cancelled');

function feedWorkers(): void {
  for (const executor of [...active]) executor.feed();
  // A worker may have ended, and left its share to the calling thread.
  void work();
}

/** Runs waiting jobs on the calling thread, one at a time, until none is left for it. */
async function work(): Promise<void> {
  if (isWorking) return;
  isWorking = true;
  for (let executor: Executor | undefined; active.size > 0; await executor.start(executor.callersJob)) {
    await (executor?.awaitsWorkers ? nextTurn() : yieldToEventLoop());
    executor = [...active].find(({ callersJob }) => callersJob >= 0);
    if (!executor) break;
  }
  isWorking = false;
}
