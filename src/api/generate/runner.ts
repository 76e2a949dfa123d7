// Runs a program: first the passes that its output depends on, then the output, a batch at a time and in order.
import { workerLimit } from '#host/threads';
import { located } from '../../base/errors.js';
import { threshold } from '../../base/test-mode.js';
import { Executor, type ThreadOptions } from '../../exec/executor.js';
import { mapOrdered } from '../../exec/ordered.js';
import { type Goal, generateJob, makeBatch } from './job.js';
import type { Program } from './program.js';
import { Batch, type Pass, type PassResult } from './run/batch.js';

/** Rows from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** In the executor's terms, about the bytes that a row is worth for each source. */
const COST_OF_CELL = 8;

/** Rows times tags. A worker must load, compile and warm up the config before it helps, which less work does not repay. */
const WORTH_SHARING = threshold(20_000_000);
/** The same where the only worker is busy encoding Parquet. */
const WORTH_SHARING_WITH_ENCODER = threshold(100_000_000);
/** Of all the runs in this process. */
let workSoFar = 0;

function* cut(spans: Span[], size: number): Iterable<Span> {
  for (const { start, end } of spans)
    for (let at = start; at < end; at += size) yield { start: at, end: Math.min(at + size, end) };
}

/** The numbers of the passes that a goal depends on. A batch of no rows asks for each of them. */
function passesOf(program: Program, goal: Goal): number[] {
  const asked = new Set<number>();
  const known = <State>(pass: Pass<State>): PassResult<State> => {
    asked.add(program.passes.indexOf(pass));
    return { before: pass.initial, whole: pass.initial };
  };
  makeBatch(program, goal, new Batch(0, 0, known));
  return [...asked];
}

export class Run {
  private readonly executor: Executor;
  /** For each pass that is done, its last state and the state before each batch. */
  private readonly learned = new Map<number, { whole: unknown; before: Map<number, unknown> }>();

  constructor(
    private readonly program: Program,
    /** The rows that are wanted. */
    private readonly span: Span,
    private readonly batchSize: number,
    private readonly options: ThreadOptions,
    private readonly isForParquet: boolean,
  ) {
    this.executor = new Executor(options);
  }

  /** Only a few batches are under way at once, which keeps memory flat. */
  private each<Result>(goal: Goal, wholes: Span[]): AsyncGenerator<[Span, Result]> {
    const { program, executor } = this;
    const rows = wholes.reduce((total, { start, end }) => total + end - start, 0);
    workSoFar += rows * program.tags;
    const worthSharing = this.isForParquet && workerLimit(undefined) < 2 ? WORTH_SHARING_WITH_ENCODER : WORTH_SHARING;
    const isShared = this.options.jobs !== undefined || workSoFar >= worthSharing;
    const costOfRow = isShared ? COST_OF_CELL * program.names.all.length : 0;
    executor.expect(rows * costOfRow);
    const needed = passesOf(program, goal);
    const make = async (span: Span): Promise<[Span, Result]> => {
      const { start } = span;
      const length = span.end - start;
      const known = new Map<number, PassResult>();
      for (const pass of needed) {
        const { whole, before } = this.learned.get(pass)!;
        known.set(pass, { whole, before: before.get(start) });
      }
      return [
        span,
        (await executor.run(generateJob, { program, goal, start, length, known }, length * costOfRow)) as Result,
      ];
    };
    return mapOrdered(cut(wholes, this.batchSize), make, { budget: () => 3 * executor.threads - 1 });
  }

  /** One sweep over the whole run, cut so that the wanted rows' batches are among its own. */
  private async sweep(openings: [number, unknown][]): Promise<void> {
    const { passes, recipe } = this.program;
    const { start, end } = this.span;
    const results = openings.map(([, opening]) => ({ whole: opening, before: new Map<number, unknown>() }));
    const spans = [{ start: 0, end: start }, this.span, { start: end, end: recipe.count }];
    for await (const [span, summaries] of this.each<unknown[]>(openings, spans)) {
      for (const [index, result] of results.entries()) {
        const pass = passes[openings[index][0]];
        if (pass.carries) result.before.set(span.start, result.whole);
        result.whole = pass.fold(result.whole, summaries[index]);
      }
    }
    const unsettled = openings.flatMap(([pass], index): [number, unknown][] => {
      const next = passes[pass].again?.(results[index].whole);
      if (next === undefined) this.learned.set(pass, results[index]);
      return next === undefined ? [] : [[pass, next]];
    });
    if (unsettled.length > 0) await this.sweep(unsettled);
  }

  /** Passes that do not depend on one another share a sweep. */
  private async learn(goal: Goal): Promise<void> {
    const opening = (pass: number): [number, unknown] => [pass, this.program.passes[pass].initial];
    const wanted = [...passesOf(this.program, goal), ...this.program.assertions];
    const needs = new Map(wanted.map((pass) => [pass, [] as number[]]));
    for (const [pass, earlier] of needs) {
      earlier.push(...passesOf(this.program, [opening(pass)]));
      for (const other of earlier) if (!needs.has(other)) needs.set(other, []);
    }
    while (this.learned.size < needs.size) {
      const isReady = (pass: number) =>
        !this.learned.has(pass) && needs.get(pass)!.every((other) => this.learned.has(other));
      await this.sweep([...needs.keys()].filter(isReady).map(opening));
    }
  }

  /** Each batch's rows and result. */
  async *results<Result>(goal: Goal): AsyncGenerator<[Span, Result]> {
    try {
      if (this.span.start < this.span.end) await this.learn(goal);
      yield* this.each<Result>(goal, [this.span]);
    } catch (error) {
      // Deep mixes in a long chain of sources can use up the stack.
      throw located(error, {}, 'limit');
    } finally {
      await this.executor.close();
    }
  }
}
