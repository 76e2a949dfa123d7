/** Passes a job's result to a second job on the same thread, so that it need not cross to another. */
export interface NextJob {
  run(input: never): Promise<unknown>;
  runAtOnce: ((input: never) => unknown) | undefined;
}

/** Work that can run on any thread. It is listed in `worker.ts`, and its input and output must survive cloning. */
export interface Job<Input, Output, Shared = undefined> {
  readonly name: string;
  run(input: Input, shared: Shared, next?: NextJob): Promise<Output>;
  /**
   * The same, for a job that never waits, always has an output, and changes no value of its input. That input may then
   * lie in kernel memory.
   */
  runAtOnce?(input: Input, shared: Shared): Output;
  /** The input as it goes to a worker. Cloning a view copies its whole buffer, so a job copies out what it needs. */
  forWorker?(input: Input): Input;
  /** The buffers of that input which the caller gives up. They move to the worker without a copy. */
  givenBuffers?(input: Input): Iterable<ArrayBufferLike>;
  /** The buffers of the output that nothing else holds. They move back without a copy. */
  resultBuffers(output: Output): Iterable<ArrayBufferLike>;
}

/** A job that is ready to run. */
export interface BoundJob<Input, Output> extends Job<Input, Output, never> {
  readonly shared?: object;
}

/** Binds a job to what all of its runs have in common, such as a schema. Each worker is sent that only once. */
export function withShared<Input, Output, Shared extends object>(
  job: Job<Input, Output, Shared>,
  shared: Shared,
): BoundJob<Input, Output> {
  return { ...job, shared };
}

// biome-ignore lint/suspicious/noExplicitAny: a job both takes and gives values, so no other type covers them all
export type AnyJob = BoundJob<any, any>;

/** `onNext` sees each output of the second job. */
export function runJob(
  job: AnyJob,
  input: unknown,
  next?: AnyJob,
  onNext?: (output: unknown) => void,
): Promise<unknown> {
  function seen(output: unknown): unknown {
    onNext?.(output);
    return output;
  }
  const second: NextJob | undefined = next && {
    run: (passed) => runJob(next, passed).then(seen),
    runAtOnce: next.runAtOnce && ((passed) => seen(next.runAtOnce!(passed, next.shared as never))),
  };
  return job.run(input, job.shared as never, second);
}
