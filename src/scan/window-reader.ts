// Turns a window into jobs. Where a scan has many windows, each is one job. A window that is a large part of its scan,
// or whose bytes are fetched stage by stage, is split among the threads by columns instead.

import { threshold } from '../base/test-mode.js';
import { allSettledInOrder } from '../exec/concurrent.js';
import type { Executor } from '../exec/executor.js';
import { type AnyJob, type BoundJob, withShared } from '../exec/job.js';
import { TaskLoader } from '../file/read/group-reader.js';
import * as Chunk from '../parquet/decode/chunk-table.js';
import type { Range } from '../parquet/decode/segments.js';
import type { Selection } from '../parquet/decode/selection.js';
import type { Batch } from '../vector/batch.js';
import { VectorOverflow } from '../vector/scratch.js';
import type { Vector } from '../vector/vector.js';
import { decodeJob, type GroupsInput, type JobOutcome } from './decode-job.js';
import { hasGap, isSelfContained } from './partial-windows.js';
import { CHUNK_COST, type Piece } from './pieces.js';
import { finishWindow, locatedBatch, type Matches, type RowGroupOrigin } from './stages.js';
import { type WindowResult, windowJob } from './window-job.js';

/** The result of a scan's `WindowJob` for one window, and that window's number of rows. */
export interface Processed<Output> {
  output: Output;
  numRows: number;
}

/** Threads gain nothing by sharing a window that costs less. */
const SMALL_WINDOW = 2 * 2 ** 20;
/** Small columns share a job, of one to a few milliseconds. */
const LEAST_JOB_COST = 2 ** 19;
const MOST_JOB_COST = 2 ** 21;
/** A window that is split by columns aims at this many jobs. */
const JOBS_IN_A_WINDOW = 32;
/** A lookup by the page index seldom reads more windows than this. */
const WINDOWS_OF_A_LOOKUP = 2;

const originOf = ({ file, group }: Piece): RowGroupOrigin => ({
  file: file.name,
  rowGroup: group.index,
  firstRow: group.firstRow,
  constants: file.constants,
});

/** The cost of each column, for the rows that the selections span. */
function costsOf(pieces: readonly Piece[], selections: readonly Selection[]): Float64Array {
  const costs = new Float64Array(pieces[0].stages.parts.length);
  for (const [i, { group, columns }] of pieces.entries())
    addCosts(costs, columns.chunks, (selections[i].to - selections[i].from) / group.rows);
  return costs;
}

function addCosts(costs: Float64Array, chunks: Chunk.ChunkTable, share: number): void {
  for (let leaf = 0, at = 0; leaf < costs.length; leaf++, at += Chunk.FIELDS) {
    const whole = chunks[at + Chunk.COST];
    // A few rows cost the bytes of their page, but not all of its values.
    const least = Math.min(chunks[at + Chunk.PAGE_COST], chunks[at + Chunk.END] - chunks[at + Chunk.START]);
    costs[leaf] += Math.min(whole, Math.max(whole * share, least)) + CHUNK_COST;
  }
}

const sumOf = (costs: Float64Array): number => costs.reduce((total, cost) => total + cost, 0);

const rowsOf = (pieces: readonly Piece[]): number => pieces.reduce((total, { rows }) => total + rows, 0);

export interface WindowPolicy {
  /** A job that takes a window's vector. It gives undefined to hand the vector to the caller after all. */
  next: AnyJob | undefined;
  /** False to trust no offset index. */
  skipping: boolean;
  /** Whether the scan has enough windows like this one to keep all threads busy, so that this one need not be split. */
  hasEnoughWindows(rows: number, cost: number): boolean;
}

export class WindowReader {
  /** Second stages start in order, so that each goes on from the pages that the one before it reached. */
  private readonly lastMatch = new WeakMap<object, Promise<unknown>>();
  private prunedWindows = 0;
  private startedJobs = 0;

  constructor(
    private readonly executor: Executor,
    private readonly policy: WindowPolicy,
  ) {}

  /** Undefined if no row matches. It throws `VectorOverflow` for a window that must be read in halves. */
  async read(pieces: Piece[]): Promise<Batch | Processed<unknown> | undefined> {
    const [{ stages, residual, testedColumns, group }] = pieces;
    const origins = pieces.map(originOf);
    let matches: Matches = { selections: pieces.map(({ selection }) => selection), testedColumns };
    if (matches.selections.every(({ count }) => count === 0)) return undefined;
    if (this.suitsOneJob(pieces)) {
      const { selections, vectors, output } = await this.runWindow(pieces, false);
      if (output !== undefined) return { output, numRows: selections.reduce((total, { count }) => total + count, 0) };
      return vectors[0] && locatedBatch(vectors[0], origins, selections, stages.plan.isSecret);
    }
    if (residual !== true) {
      const found = Promise.all([this.match(pieces), this.lastMatch.get(group)]);
      this.lastMatch.set(group, found.then(ignore, ignore));
      [matches] = await found;
      if (matches.selections.every(({ count }) => count === 0)) return undefined;
    }
    return finishWindow(stages, origins, matches, await this.decodeByColumns(pieces, matches.selections));
  }

  /** The first stage alone. */
  async match(pieces: Piece[]): Promise<Matches> {
    const { selections, vectors } = await this.runWindow(pieces, true);
    for (const [i, piece] of pieces.entries()) this.noteSkipped(piece, selections[i]);
    return { selections, testedColumns: vectors[0] };
  }

  /** Once the matches leave a gap that could hold a page, the row group's offset indexes are worth loading. */
  noteSkipped({ group, selection, stages }: Piece, kept: Selection): void {
    group.skipsRows ||=
      this.policy.skipping && kept.count > 0 && stages.parts.length > stages.tested.length && hasGap(selection, kept);
  }

  private suitsOneJob(pieces: Piece[]): boolean {
    const [{ residual, stages }] = pieces;
    const isWorthIt = stages.tested.length > 0 ? residual !== true : this.policy.next !== undefined;
    if (!isWorthIt || !pieces.every((piece) => isSelfContained(piece, SMALL_WINDOW))) return false;
    const cost = sumOf(
      costsOf(
        pieces,
        pieces.map(({ selection }) => selection),
      ),
    );
    // Where the page index has left out rows, the first windows may well be the only ones, as in a lookup.
    if (pieces[0].group.skipsRows && this.prunedWindows++ < WINDOWS_OF_A_LOOKUP) return cost < SMALL_WINDOW;
    return cost < SMALL_WINDOW || this.policy.hasEnoughWindows(rowsOf(pieces), cost);
  }

  private runWindow(pieces: Piece[], onlyMatches: boolean): Promise<WindowResult & { vectors: Vector[] }> {
    const [{ stages, residual }] = pieces;
    const { plan, tested, parts } = stages;
    const selections = pieces.map(({ selection }) => selection);
    const end = onlyMatches ? tested.length : parts.length;
    const input = {
      groups: [],
      origins: pieces.map(originOf),
      tested,
      residual: residual === plan.predicate ? undefined : residual,
      onlyMatches,
    };
    const narrowsFrom = tested.length > 0 && this.policy.skipping ? tested.length : Infinity;
    const reads = pieces.map(
      ({ group, columns, selection }) => new TaskLoader(group, columns, [0, end], selection, narrowsFrom),
    );
    const cost = sumOf(costsOf(pieces, selections).subarray(0, end));
    return this.run(withShared(windowJob, plan), input, reads, cost, onlyMatches ? undefined : this.policy.next);
  }

  /** The vectors of the second stage, in order. */
  private async decodeByColumns(pieces: Piece[], selections: Selection[]): Promise<Vector[]> {
    const { plan, tested, parts } = pieces[0].stages;
    const { checksums, limits, calendar } = plan;
    const costs = costsOf(pieces, selections);
    const total = sumOf(costs);
    const isOneOfMany = this.policy.hasEnoughWindows(rowsOf(pieces), total);
    const jobCost = threshold(
      isOneOfMany ? MOST_JOB_COST : Math.min(Math.max(total / JOBS_IN_A_WINDOW, LEAST_JOB_COST), MOST_JOB_COST),
    );
    const jobs: { leaves: Range; cost: number }[] = [];
    for (let first = tested.length, end = first; first < parts.length; first = end) {
      let cost = costs[end++];
      while (end < parts.length && cost + costs[end] < jobCost) cost += costs[end++];
      jobs.push({ leaves: [first, end], cost });
    }
    const decoded = new Array<Promise<{ vectors: Vector[] }>>(jobs.length);
    // The largest go first, so that the threads end together.
    for (const i of [...jobs.keys()].sort((a, b) => jobs[b].cost - jobs[a].cost)) {
      const { leaves, cost } = jobs[i];
      const reads = pieces.map(({ group, columns }, j) => new TaskLoader(group, columns, leaves, selections[j]));
      decoded[i] = this.run(
        decodeJob,
        { groups: [], parts: parts.slice(...leaves), settings: { checksums, limits, calendar } },
        reads,
        cost,
      );
    }
    return (await allSettledInOrder(decoded)).flatMap(({ vectors }) => vectors);
  }

  /** Fills in the input's `groups` with the bytes that the job is expected to need, and adds more for as long as it asks. */
  private async run<Input extends GroupsInput, Result>(
    job: BoundJob<Input, JobOutcome<Result>>,
    input: Input,
    reads: TaskLoader[],
    cost: number,
    next?: AnyJob,
  ): Promise<Result & { vectors: Vector[] }> {
    // The calling thread would only wait for a scan's first job, so it does a small one itself.
    if (this.startedJobs++ === 0 && cost < SMALL_WINDOW) cost = 0;
    try {
      input.groups = await allSettledInOrder(reads.map((read) => read.prepare()));
      for (;;) {
        const outcome = await this.executor.run(job, input, cost, next).finally(() => {
          for (const source of new Set(reads.map((read) => read.sharedSource))) source?.checkUnchanged?.();
        });
        if ('overflow' in outcome) throw new VectorOverflow();
        if (!('missingRanges' in outcome)) {
          reads.at(-1)!.advance(outcome.progress);
          return outcome;
        }
        await allSettledInOrder(
          outcome.missingRanges.map(({ group, leaf, range }) => reads[group].fetchMore(leaf, range)),
        );
      }
    } finally {
      for (const read of reads) read.end();
    }
  }
}

function ignore(): void {}
