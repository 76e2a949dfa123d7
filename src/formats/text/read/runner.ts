// Runs the jobs of one input a few blocks ahead of their use.
import { located, throwIfAborted } from '../../../base/errors.js';
import { yieldToEventLoop } from '../../../exec/event-loop.js';
import { Executor } from '../../../exec/executor.js';
import type { BoundJob } from '../../../exec/job.js';
import { mapOrdered } from '../../../exec/ordered.js';
import type { ByteRange } from '../../../io/byte-range.js';
import type { ParseSettings } from './blocks.js';
import type { CsvContext } from './csv/sniff.js';
import type { OpenTextOptions, TextFormat, TextProgress } from './options.js';
import type { Block } from './position.js';
import { sniff } from './sniff.js';
import type { Text } from './text.js';

export interface LoadedBlock {
  range: ByteRange;
  block: Block;
}

export async function loadBlock(text: Text, block: Block): Promise<LoadedBlock> {
  return { range: await text.range(block.offset, block.size), block };
}

export class Runner {
  private readonly executor: Executor;

  constructor(
    readonly format: TextFormat,
    readonly options: OpenTextOptions,
  ) {
    this.executor = new Executor(options);
  }

  get isJson(): boolean {
    return this.format === 'json' || this.format === 'jsonl';
  }

  /** Finds how a text is to be parsed, while the threads for it start. */
  async sniff(text: Text, context: Omit<CsvContext, 'format'>): Promise<ParseSettings> {
    this.executor.expect(text.size ?? text.likelySize ?? 0);
    await yieldToEventLoop();
    return sniff(text, { ...context, format: this.format });
  }

  run<Input extends LoadedBlock, Output>(job: BoundJob<Input, Output>, input: Input): Promise<Output> {
    return this.executor.run(job, input, input.range.size);
  }

  /**
   * Gives what `work` makes of each item, in order. Of two faults, the earlier in the text is the one thrown.
   * While it `isHeldBack`, no more work starts than one thread needs.
   */
  async *inOrder<Item, Output>(
    text: Text,
    items: AsyncIterable<Item>,
    work: (item: Item) => Promise<Output>,
    isHeldBack = (): boolean => false,
  ): AsyncGenerator<[Item, Output]> {
    const start = async (item: Item): Promise<[Item, Output]> => {
      throwIfAborted(this.options.signal);
      return [item, await work(item)];
    };
    try {
      yield* mapOrdered(items, start, { budget: () => (isHeldBack() ? 0 : 4 * (this.executor.threads - 1)) });
    } catch (error) {
      throw located(error, { file: text.name });
    }
  }

  report(stage: TextProgress['stage'], bytes: number, totalBytes: number | undefined): void {
    this.options.onProgress?.({ stage, bytes, totalBytes });
  }

  close(): Promise<void> {
    return this.executor.close();
  }
}
