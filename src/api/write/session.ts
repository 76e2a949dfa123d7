// The life of one write: its steps run in order, and the first failure removes what was written and ends them all.

import { fromCaller, InlayError, isFromCaller, isOutOfMemory, located, throwIfAborted } from '../../base/errors.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { redactError } from '../../file/read/encryption-guards.js';
import { keyValuesFor } from '../../file/write/carried.js';
import { checkWriteOptions, type WriteOptions, type WriteResult } from '../../file/write/options.js';
import type { Output } from '../../file/write/output.js';
import { onAbort } from '../../io/abort.js';
import type { Vector } from '../../vector/vector.js';
import type { Destination } from './destination.js';
import { InputConverter } from './input-converter.js';

export class WriteSession {
  readonly converter: InputConverter;
  /** Rejects after a failure, once what was written is gone. */
  readonly failed: Promise<never>;
  private reject!: (error: unknown) => void;
  hasFailed = false;
  private isDone = false;
  private readonly destination: Promise<Destination>;
  private output: Output | undefined;
  private lastStep: Promise<unknown> = Promise.resolve();
  private readonly stopListening: () => void;

  /** Throws, without calling `open`, if the options or types are wrong. `file` names the target in errors. */
  constructor(
    private readonly options: WriteOptions,
    open: () => Promise<Destination>,
    private readonly file?: string,
  ) {
    checkWriteOptions(options);
    this.converter = new InputConverter(options);
    const { signal } = options;
    throwIfAborted(signal);
    this.failed = new Promise((_, reject) => {
      this.reject = reject;
    });
    this.failed.catch(() => {});
    this.destination = open();
    this.stopListening = onAbort(signal, () => void this.attempt(() => throwIfAborted(signal)));
    void this.step(({ rowType, emptyType }) => Object.assign(this.converter, { rowType, emptyType }));
  }

  /** Runs synchronous work, unless the write has failed. Returns `failed` if it has, or does now. */
  attempt(work: () => void): Promise<never> | undefined {
    try {
      if (!this.hasFailed) work();
    } catch (error) {
      this.failOnData(error);
    }
    return this.hasFailed ? this.failed : undefined;
  }

  /** Taking data runs the caller's iterators and getters, so an error that is not Inlay's own is theirs. */
  failOnData(error: unknown): Promise<never> {
    return this.fail(error instanceof InlayError || isOutOfMemory(error) ? error : fromCaller(error));
  }

  fail(error: unknown): Promise<never> {
    if (this.hasFailed) return this.failed;
    this.hasFailed = true;
    this.stopListening();
    const isOfTarget = !(error instanceof InlayError) || (/^(io|aborted)$/.test(error.code) && !error.file);
    const failure =
      isOfTarget && !isFromCaller(error)
        ? located(error, { file: this.file })
        : redactError(error, this.options.encryption);
    const removed = this.destination.then((destination) => destination.abort());
    void Promise.allSettled([removed, this.output?.stop()]).then(() => this.reject(failure));
    return this.failed;
  }

  /** Resolves once the steps before it have run. Nobody need wait for it, since every later step fails with it. */
  private step<T>(work: (destination: Destination) => T | Promise<T>): Promise<T> {
    const done = this.lastStep
      .then(async () => {
        const destination = await this.destination;
        return this.hasFailed ? this.failed : work(destination);
      })
      .catch((error) => this.fail(error));
    done.catch(() => {});
    this.lastStep = done;
    return done;
  }

  private async begin(destination: Destination): Promise<Output> {
    const plan = this.converter.plan!;
    if (plan.checkpoints !== false)
      plan.checkpointKeyValues = await keyValuesFor(plan, undefined, this.options.keyValues);
    const sorting = this.options.orderBy === undefined ? undefined : await import('./sorting-output.js');
    if (this.hasFailed) return this.failed;
    // `output` is set before the sort keys are checked, so that it is stopped if they are wrong.
    this.output = destination.begin(plan);
    return sorting ? (this.output = sorting.sortingOutput(this.output, plan, this.options)) : this.output;
  }

  /** Passes on the vectors that are ready. With `drain`, waits until the row groups that they fill are written. */
  send(drain = false): Promise<void> {
    const vectors: Vector[] = this.converter.ready.splice(0).reverse();
    return this.step(async (destination) => {
      while (vectors.length > 0 && !this.hasFailed) {
        await (this.output ?? (await this.begin(destination))).add(vectors.pop()!);
        await yieldToEventLoop();
      }
      if (drain) await this.output?.drain();
      if (this.hasFailed) await this.failed;
    });
  }

  close(): Promise<WriteResult> {
    // With no rows, only the destination can tell the type.
    return this.converter.isBlank ? this.step(() => {}).then(() => this.end()) : this.end();
  }

  private end(): Promise<WriteResult> {
    this.attempt(() => this.converter.end());
    void this.send();
    return this.step(async (destination) => {
      const result = await (this.output ?? (await this.begin(destination))).close();
      this.isDone = true;
      this.stopListening();
      return result;
    });
  }

  async abort(cause?: unknown): Promise<void> {
    if (!this.isDone) await this.fail(new InlayError('aborted', 'the write was aborted', { cause })).catch(() => {});
  }
}
