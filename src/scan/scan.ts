// One pass over the rows of a catalog, in order. Every read goes through it:
//
//   catalog -> files (planner.ts) -> row groups (prune/) -> pieces (pieces.ts) -> windows -> jobs (window-reader.ts) -> batches
//
// The next files are opened, and the next windows decoded, while the caller uses a batch.

import { budget } from '#host/memory';
import { throwIfAborted } from '../base/errors.js';
import { loadLatePart } from '../base/late-code.js';
import { emptied, keepSpecimen } from '../base/v8-tuning.js';
import { allSettledInOrder } from '../exec/concurrent.js';
import { Executor } from '../exec/executor.js';
import type { BoundJob } from '../exec/job.js';
import { mapOrdered } from '../exec/ordered.js';
import { checkUnread } from '../file/read/check-unread.js';
import type { ParquetFile } from '../file/read/file.js';
import { accessTo, type FileAccess } from '../file/read/file-access.js';
import { GroupReader } from '../file/read/group-reader.js';
import { containsType } from '../schema/types.js';
import type { Batch } from '../vector/batch.js';
import { VectorOverflow } from '../vector/scratch.js';
import { readsAsText } from '../vector/text-form.js';
import { makeVector, type Vector } from '../vector/vector.js';
import type { DataFile } from './catalog.js';
import { FileHolds } from './file-holds.js';
import type { FileScanPlan } from './file-plan.js';
import { LimitCounter } from './limit-counter.js';
import { loadStages } from './load-stages.js';
import { limitsOf } from './options.js';
import { splitWindow } from './partial-windows.js';
import { type CountedRows, cutRows, type Piece, type PieceContext, SMALL_GROUP_ROWS, WindowBuilder } from './pieces.js';
import { FILES_AT_ONCE, type Planner } from './planner.js';
import { type Processed, WindowReader } from './window-reader.js';

/**
 * How far a scan reads ahead, in bytes: the size of one window, and the total that may be under way for each thread.
 */
export interface Buffering {
  window: number;
  ahead: number;
  /** The size of a window that joins small row groups of very many columns, if that may be larger. */
  wideWindow?: number;
  /** Whether the same call goes on to another scan. */
  isFollowed?: boolean;
  /** Set where the caller has work for the threads too, so that even a short scan may as well start them. */
  sharesThreads?: boolean;
  /** Set where the caller is done with a batch at once, so that its thread can go on taking jobs. */
  isCallerQuick?: boolean;
}

/** For a caller that uses each batch and frees it. */
export const STREAMING: Buffering = { window: budget(12 * 2 ** 20), ahead: budget(12 * 2 ** 20) };
/**
 * For a caller that gets far less than each window holds. Results that wait cost little, so a quick thread may run well
 * ahead of a slow one.
 */
export const REDUCING: Buffering = { ...STREAMING, ahead: 3 * STREAMING.ahead, isCallerQuick: true };
/** For a conversion. */
export const CONVERTING: Buffering = { ...STREAMING, sharesThreads: true };
/** For a conversion whose writer holds many rows anyway, and pays for each column of each batch. */
export const REWRITING: Buffering = { ...CONVERTING, wideWindow: 4 * CONVERTING.window };
/**
 * For a caller that passes each batch to the user. Only the garbage collector can free those, and it frees small ones
 * sooner.
 */
export const YIELDING_BATCHES: Buffering = { window: budget(5 * 2 ** 20), ahead: budget(6 * 2 ** 20) };
/** For a caller that keeps every batch. */
export const KEEPING_BATCHES: Buffering = { window: budget(256 * 2 ** 20), ahead: budget(256 * 2 ** 20) };

/** A read that decodes less than this ends sooner without starting a worker. The `jobs` option overrides it. */
const WORTH_STARTING = 64 * 2 ** 20;
/**
 * Small row groups spend their time in JavaScript, which V8 must optimise anew on each worker. So workers pay off
 * later.
 */
const WORTH_STARTING_FOR_SMALL_GROUPS = 4 * WORTH_STARTING;
/** What a value is taken to cost before its chunk has been looked at. */
const LIKELY_VALUE_COST = 12;
/** Remote files whose indexes are being consulted at once. */
const PLANNED_AT_ONCE = 32;
/**
 * A window counts as at least its share of this many chunks, so that a wide file of tiny chunks does not queue
 * thousands of jobs.
 */
const CHUNKS_AHEAD = 2048;

/**
 * A job that takes the vector of a window, on the thread that decoded it. The vector is freed afterwards, so the output
 * must share no buffer with it. The job may give undefined, and then the scan gives the batch itself.
 */
export interface WindowJob<Output> extends BoundJob<Vector, Output | undefined> {
  /** For a job that adds little to decoding: the cost of a scan that is worth starting a worker for. */
  worthStarting?: number;
}

/** The batches own their buffers. With `next`, each window is either processed by that job or given as a batch. */
export function scan(planner: Planner, buffering: Buffering): AsyncGenerator<Batch>;
export function scan<Output>(
  planner: Planner,
  buffering: Buffering,
  next?: WindowJob<Output>,
): AsyncGenerator<Batch | Processed<Output>>;
export function scan(
  planner: Planner,
  buffering: Buffering,
  next?: WindowJob<unknown>,
): AsyncGenerator<Batch | Processed<unknown>> {
  keepSpecimen(Scan, () => new Scan(planner, buffering, next).withoutData());
  return new Scan(planner, buffering, next).results();
}

interface Window {
  pieces: Piece[];
  /** The rows that it looks at, with those that were passed over before it. */
  rows: number;
  /** A window without pieces is a batch of this many rows and no columns, as for `count`. */
  count: number;
}

/** A file that the scan will come to. `first` is set once its first piece has been requested. */
interface UpcomingFile {
  pieces: AsyncGenerator<Piece | CountedRows>;
  isLocal: boolean;
  first?: Promise<IteratorResult<Piece | CountedRows>>;
}

type WindowOutput = Batch | Processed<unknown> | undefined | VectorOverflow;

/** For a promise that may never be awaited: its failure is not reported as unhandled. */
function inBackground<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}

const isLocal = ({ source }: DataFile): boolean => source.descriptor !== undefined;
const isRemote = (file: DataFile): boolean => file.address !== undefined && !isLocal(file);

let filters: typeof import('./filtered-pieces.js') | undefined;

class Scan {
  private readonly files: FileScanPlan[];
  private readonly executor: Executor;
  private readonly counter: LimitCounter;
  private readonly reader: WindowReader;
  private readonly holds = new FileHolds();
  /** Ends the requests that are still under way when the scan ends. */
  private cancellation: { controller: AbortController; signal: AbortSignal } | undefined;
  /** The rows of the files to visit. It grows as files whose footers had not been read are opened. */
  private storedRows: number;

  constructor(
    private readonly planner: Planner,
    private readonly buffering: Buffering,
    next: WindowJob<unknown> | undefined,
  ) {
    const { options } = planner;
    this.files = planner.files.filter((file) => !file.isRuledOut);
    this.storedRows = this.files.reduce((total, { storedRows = 0 }) => total + storedRows, 0);
    this.counter = new LimitCounter(options);
    const hasSmallGroups = this.files[0]?.file.outline?.groupRows.every((rows) => rows <= SMALL_GROUP_ROWS);
    const usual = next || buffering.sharesThreads ? next?.worthStarting : WORTH_STARTING;
    const worthStarting = hasSmallGroups ? WORTH_STARTING_FOR_SMALL_GROUPS : usual;
    this.executor = new Executor(options, options.jobs ? undefined : worthStarting);
    this.executor.takesNewWorkers = !hasSmallGroups;
    this.executor.isStreaming = buffering !== KEEPING_BATCHES;
    this.executor.isLastOfCall = !buffering.isFollowed;
    this.reader = new WindowReader(this.executor, {
      next,
      skipping: options.skipping ?? true,
      hasEnoughWindows: (rows, cost) => {
        this.executor.expect(cost);
        const { threads } = this.executor;
        return threads === 1 || (cost <= 2 * buffering.window && 2 * threads * rows <= this.totalRows);
      },
    });
  }

  /** For a scan that is kept only for its hidden classes. */
  withoutData(): object[] {
    return [this.executor, this.counter, this.reader, this.holds, new WindowBuilder(0), this].map(emptied);
  }

  /** The rows that the scan looks at. */
  private get totalRows(): number {
    const { where, offset = 0, limit = Infinity } = this.planner.options;
    return where === undefined ? Math.max(0, Math.min(this.storedRows - offset, limit)) : this.storedRows;
  }

  async *results(): AsyncGenerator<Batch | Processed<unknown>> {
    const { executor, buffering } = this;
    const { signal, onProgress } = this.planner.options;
    throwIfAborted(signal);
    const started = mapOrdered(this.windows(), async (window) => [window, await this.read(window)] as const, {
      budget: () => buffering.ahead * Math.max(2, executor.threads),
      costOf: ({ pieces }) =>
        Math.max(
          pieces.reduce((total, { cost }) => total + cost, 0),
          ((pieces[0]?.stages.parts.length ?? 0) * buffering.window) / CHUNKS_AHEAD,
        ),
      cancel: () => {
        this.cancellation?.controller.abort();
        return executor.close();
      },
    });
    // A browser fetches the code for text forms while the first window is under way.
    const textForms =
      loadLatePart && containsType(this.planner.type, readsAsText) && inBackground(loadLatePart('textForms'));
    let rows = 0;
    try {
      for await (const [window, result] of started) {
        if (textForms) await textForms;
        throwIfAborted(signal);
        onProgress?.({ rows: (rows += window.rows), totalRows: this.totalRows });
        for await (const part of result instanceof VectorOverflow ? this.readInHalves(window.pieces) : [result]) {
          if (!part) continue;
          executor.setCallerBusy(executor.isStreaming && !buffering.isCallerQuick && 'vector' in part);
          yield part;
          executor.setCallerBusy(false);
        }
      }
    } finally {
      await this.holds.close();
    }
  }

  /** `windows` took a hold on each piece's file, which this releases. */
  private async read({ pieces, count }: Window): Promise<WindowOutput> {
    if (pieces.length === 0) return count > 0 ? { vector: makeVector(count) } : undefined;
    try {
      const checks = pieces.flatMap(({ check }) => check?.() ?? []);
      const [result] = await allSettledInOrder([this.reader.read(pieces), ...checks]);
      return result as WindowOutput;
    } catch (error) {
      if (error instanceof VectorOverflow) return error;
      throw error;
    } finally {
      for (const { file, group } of pieces) if (needsHold(group)) await this.holds.release(file);
    }
  }

  /** The halves can be gigabytes each, so they are read one at a time, when the caller asks. */
  private async *readInHalves(whole: Piece[]): AsyncGenerator<Batch | Processed<unknown> | undefined> {
    await loadLatePart?.('partialReads');
    for (const pieces of await splitWindow(whole)) {
      for (const { file, group } of pieces) if (needsHold(group)) await this.holds.open(file);
      const result = await this.read({ pieces, rows: 0, count: 0 });
      if (result instanceof VectorOverflow) yield* this.readInHalves(pieces);
      else yield result;
    }
  }

  private async *windows(): AsyncGenerator<Window> {
    const builder = new WindowBuilder(this.buffering.wideWindow ?? this.buffering.window);
    let passed = 0;
    function windowOf(pieces: Piece[], count = 0): Window {
      const rows = pieces.reduce((total, piece) => total + piece.rows, passed);
      passed = 0;
      return { pieces, rows, count };
    }
    const { files, counter } = this;
    const upcoming: UpcomingFile[] = [];
    for (let done = 0, next = 0; done < files.length && !counter.isFull; done++) {
      // Under a limit, the first files may be enough.
      const ahead = isLocal(files[done].file) ? 1 : Math.min(FILES_AT_ONCE, counter.wantsAll ? Infinity : done + 1);
      while (upcoming.length < ahead && next < files.length) upcoming.push(this.prepare(files[next++]));
      // Without an offset or a limit, no file's pieces depend on those before it.
      if (counter.wantsAll)
        for (const file of upcoming.slice(1, PLANNED_AT_ONCE))
          if (!file.isLocal) file.first ??= inBackground(file.pieces.next());
      const { pieces, first } = upcoming.shift()!;
      for (let step = await (first ?? pieces.next()); !step.done; step = await pieces.next()) {
        const { value } = step;
        if ('group' in value) {
          if (needsHold(value.group)) this.holds.keep(value.file);
          for (const complete of builder.add(value)) yield windowOf(complete);
        } else {
          if (value.count > 0) for (const complete of builder.end()) yield windowOf(complete);
          passed += value.rows;
          if (value.count > 0) yield windowOf([], value.count);
        }
      }
    }
    for (const complete of builder.end()) yield windowOf(complete);
    if (passed > 0) yield windowOf([]);
  }

  /** An AbortController takes Node a millisecond to load, so only a scan that waits for bytes has one. */
  private signalFor(mayWait: boolean): AbortSignal | undefined {
    const { signal } = this.planner.options;
    if (!mayWait) return signal;
    if (!this.cancellation) {
      const controller = new AbortController();
      this.cancellation = {
        controller,
        signal: signal ? AbortSignal.any([signal, controller.signal]) : controller.signal,
      };
    }
    return this.cancellation.signal;
  }

  /** Starts to open the file, unless its number of rows may be all that is needed of it. */
  private prepare(planned: FileScanPlan): UpcomingFile {
    const { file, matchingRows, storedRows } = planned;
    const mayStayClosed =
      matchingRows !== undefined && (this.planner.type.fields.length === 0 || !this.counter.wantsAll);
    const opening = mayStayClosed ? undefined : inBackground(file.open(this.signalFor(isRemote(file))));
    return { pieces: this.piecesOfFile(planned, opening, storedRows !== undefined), isLocal: isLocal(file) };
  }

  private async *piecesOfFile(
    planned: FileScanPlan,
    opening: Promise<ParquetFile> | undefined,
    isCounted: boolean,
  ): AsyncGenerator<Piece | CountedRows> {
    const { planner, counter } = this;
    const { file, matchingRows } = planned;
    if (!opening && (planner.type.fields.length === 0 || counter.passes(matchingRows!))) {
      const [start, end] = counter.claim(matchingRows!);
      return yield { rows: end - start, count: end - start };
    }
    let signal = this.signalFor(isRemote(file));
    const [opened, deleted] = await Promise.all([opening ?? file.open(signal), file.deletedRows?.load(signal)]);
    if (!isCounted) this.storedRows += planned.storedRows!;
    const stages = await loadStages(await planner.planFor(planned, opened));
    const isHeld = !opened.isInMemory;
    if (isHeld && !isLocal(file)) signal = this.signalFor(true);
    const access = accessTo(opened, { ...planner.options, signal }, limitsOf(planner.options));
    const context = { file, stages, counter, deleted, windowBytes: this.buffering.window };
    if (isHeld) await this.holds.open(file);
    if (stages.plan.predicate === true) yield* this.unfilteredPieces(context, access, planned.groups);
    else {
      filters ??= await import('./filtered-pieces.js');
      const { skipping = true } = planner.options;
      const consultsIndexes = skipping && (isHeld || this.files.length === 1 || opened.numRows > SMALL_GROUP_ROWS);
      const request = {
        predicate: stages.plan.predicate,
        groups: planned.groups,
        parts: stages.parts,
        counter,
        skipping,
        consultsIndexes,
      };
      yield* filters.matchingPieces(context, access, request, this.reader);
    }
    if (isHeld) await this.holds.release(file);
  }

  private async *unfilteredPieces(context: PieceContext, access: FileAccess, groups: number[]): AsyncGenerator<Piece> {
    const { file } = access;
    const { parts } = context.stages;
    const { offset = 0, limit = Infinity } = this.planner.options;
    const readsAllRows = offset === 0 && (limit === Infinity || this.counter.left >= file.numRows);
    const isWhole =
      readsAllRows && parts.length === file.schema.leaves.length && groups.length === file.meta.rowGroups.length;
    // A read of chosen rows counts nearly all as deleted.
    if (!context.deleted) this.executor.expect(this.totalRows * parts.length * LIKELY_VALUE_COST);
    for (const index of groups) {
      if (this.counter.isFull) return;
      const group = new GroupReader(access, index);
      if (file.decryptor && !this.counter.passes(group.rows))
        await file.decryptor.unlock(
          file.meta,
          [index],
          parts.map(({ leaf }) => leaf),
        );
      let check = isWhole && file.ownChecksums ? () => checkUnread(access, index) : undefined;
      for (const piece of cutRows(context, group, [0, group.rows])) {
        if (loadLatePart && needsChunkReaders(piece)) await loadLatePart('partialReads');
        piece.check = check;
        yield piece;
        check = undefined;
      }
    }
  }
}

/** A file that was fetched whole with its footer needs no open descriptor. */
const needsHold = (group: GroupReader): boolean => !group.access.file.isInMemory;

const needsChunkReaders = ({ group, columns, selection }: Piece): boolean =>
  columns.parts.some((_, place) => group.needsReader(columns.chunks, place, selection.count < group.rows));
