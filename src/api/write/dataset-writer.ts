// Writes a folder of files, one or more for each partition, in bounded memory and with few files open.

import { budget } from '#host/memory';
import { InlayError, located, placeOf } from '../../base/errors.js';
import { optionHint } from '../../base/option-hint.js';
import { keysEntry } from '../../catalog/hive/keys.js';
import type { KeyTexts } from '../../catalog/write/existing.js';
import { fileJobFor } from '../../catalog/write/file-job.js';
import { DatasetFolder } from '../../catalog/write/folder.js';
import { type Part, Partitioner } from '../../catalog/write/partitioner.js';
import { spelledOut } from '../../compute/sort/order-by.js';
import { allSettledInOrder, mapConcurrently } from '../../exec/concurrent.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { Executor } from '../../exec/executor.js';
import { settingsFor } from '../../file/write/carried.js';
import { FileWriter } from '../../file/write/file-writer.js';
import type { WriteResult } from '../../file/write/options.js';
import type { Store } from '../../io/store.js';
import { ownCopy } from '../../parquet/encode/own-copy.js';
import { type FilePlan, planFile, recordedOrder } from '../../parquet/encode/plan.js';
import { RowGroupCutter, type RowGroupData, sizeMeasure } from '../../parquet/encode/row-groups.js';
import type { KeyValues } from '../../schema/key-values.js';
import type { StructType } from '../../schema/types.js';
import { sizeOfVector } from '../../vector/packed.js';
import { concatVectors } from '../../vector/reshape.js';
import { startsOf, type Vector } from '../../vector/vector.js';
import type { Destination, OutputOptions } from './destination.js';
import type { FilesOutput } from './fitting-output.js';

/**
 * Rows are gathered up to this size, and then sorted into their files. That is one round. A Table is in memory anyway,
 * so it is not cut.
 */
const GATHERED_BYTES = { stream: budget(2 ** 26), table: budget(2 ** 28) };
/** Up to this much of the smallest partitions waits for the next round, so that they make fewer files. */
const WAITING_BYTES = budget(2 ** 25);
/** What a waiting column takes apart from its values. */
const VECTOR_BYTES = 512;
/** A file of up to this many bytes of rows is made whole by one job. */
const SMALL_FILE_BYTES = 2 ** 21;
/** What such a job costs besides its rows, and for each column. */
const FILE_COST = 2 ** 15;
const COLUMN_COST = 2 ** 14;

interface FileLimits {
  /** Files that stay open for later rows. Each remote one holds a part of its upload in memory. */
  staying: number;
  atOnce: number;
}

const LIMITS = { local: { staying: 32, atOnce: 16 }, remote: { staying: 12, atOnce: 8 } };

interface PartitionState {
  path: string;
  texts: KeyTexts;
  writer?: FileWriter;
  /** Rows of earlier rounds that no file has yet, and their logical bytes. */
  waiting?: { rows: Vector; size: number };
  /** Its rows of the round that is being written. */
  part?: Part;
}

const unwrittenRows = ({ waiting, part }: PartitionState): number => (waiting?.rows.length ?? 0) + (part?.numRows ?? 0);

/** A large file is mostly work for the processor, and a small one a wait for the disk, so in this order both stay busy. */
function largeAndSmallInTurn(states: PartitionState[]): PartitionState[] {
  const bySize = states.toSorted((a, b) => unwrittenRows(b) - unwrittenRows(a));
  return bySize.map((_, i) => bySize[i % 2 === 0 ? i / 2 : bySize.length - (i + 1) / 2]);
}

/** The plan for the files, which do not store the keys. */
function planWithout(keys: string[], partitioner: Partitioner, whole: StructType, options: OutputOptions): FilePlan {
  const isKey = (name: string): boolean => keys.includes(name);
  const sortedBy = spelledOut(recordedOrder(whole, options)).filter(({ column }) => !isKey([column].flat().join('.')));
  const columns = Object.fromEntries(Object.entries(options.columns ?? {}).filter(([name]) => !isKey(name)));
  return planFile(partitioner.stored, { ...options, sortedBy, orderBy: undefined, columns });
}

class DatasetWriter implements FilesOutput {
  private readonly keys: string[];
  private readonly partitioner: Partitioner;
  private readonly filePlan: FilePlan;
  private readonly gatherer: RowGroupCutter;
  private readonly checked: Promise<void>;
  private readonly partitions = new Map<KeyTexts, PartitionState>();
  private readonly executor: Executor;
  private lastFile: { carried: KeyValues; plan: FilePlan; job: ReturnType<typeof fileJobFor> } | undefined;

  constructor(
    private readonly folder: DatasetFolder,
    private readonly plan: FilePlan,
    private readonly limits: FileLimits,
    private readonly options: OutputOptions,
    /** What the whole write has put into files so far. */
    private readonly done: { rows: number; bytes: number },
  ) {
    this.keys = [options.partitionBy ?? []].flat();
    this.partitioner = new Partitioner(plan.type, this.keys);
    this.filePlan = planWithout(this.keys, this.partitioner, plan.type, options);
    const groupBytes = GATHERED_BYTES[options.isInMemory ? 'table' : 'stream'];
    this.gatherer = new RowGroupCutter({ ...plan, groupRows: 2 ** 23, groupBytes });
    this.executor = new Executor(options);
    this.executor.expect((options.totalRows ?? 0) * plan.leaves.length * 4);
    this.checked = folder.begin(this.partitioner.keys, this.partitioner.stored);
    this.checked.catch(() => {});
  }

  async add(rows: Vector): Promise<void> {
    await this.checked;
    for (const gathered of this.gatherer.add(rows)) await this.spill(gathered, false);
    this.executor.expect(this.gatherer.held.size);
  }

  drain(): Promise<void> {
    return this.checked;
  }

  /** One round: sorts the rows that have gathered, and gives them to their files. */
  private async spill(gathered: RowGroupData | undefined, isLast: boolean): Promise<void> {
    const { limits, partitions } = this;
    const holdsCategories = await this.categoryColumns();
    const sorted = gathered && (await this.partitioner.sort(this.executor, gathered, holdsCategories));
    const present = Array.from(sorted?.parts ?? [], ([texts, part]) => Object.assign(this.stateOf(texts), { part }));
    // The largest partitions are the likeliest to get more rows, and those at the end if the rows come sorted.
    const largest = present.toReversed().sort((a, b) => b.part.numRows - a.part.numRows);
    const staying = new Set<PartitionState>(largest.slice(0, isLast ? 0 : limits.staying));
    const idle = [...partitions.values()].filter(({ writer, part }) => writer && !part);
    const ending = isLast ? idle : idle.slice(limits.staying - staying.size);
    await mapConcurrently(ending, limits.atOnce, (state) => this.end(state));
    const unwritten = [...partitions.values()].filter(unwrittenRows);
    // Joining rows would lose the order of their categories.
    const mayHoldBack = !isLast && !holdsCategories.includes(true);
    const writeAll = (states: PartitionState[]): Promise<unknown> =>
      mapConcurrently(largeAndSmallInTurn(states), limits.atOnce, (state) => this.write(state, staying.has(state)));
    // Open files go first, so that those which end make room. Workers encode their rows while others are held back.
    const [opened, unopened] = [true, false].map((isOpen) => unwritten.filter(({ writer }) => !!writer === isOpen));
    const [lasting, brief] = [true, false].map((stays) => unopened.filter((state) => staying.has(state) === stays));
    const writing = writeAll(opened).then(() => writeAll(lasting));
    const holding = this.holdBack(mayHoldBack ? brief : []);
    await allSettledInOrder<unknown>([writing, holding]);
    const waiting = await holding;
    await writeAll(brief.filter((state) => !waiting.has(state)));
    sorted?.free();
  }

  private async categoryColumns(): Promise<boolean[]> {
    const { filePlan, plan } = this;
    const settings = await settingsFor({ ...filePlan, keyValues: plan.keyValues });
    const columns = filePlan.type.fields.map(() => false);
    for (const { index, steps } of filePlan.leaves) columns[steps[0].child] ||= !!settings[index].holdsCategories;
    return columns;
  }

  /** Copies the rows of as many partitions as may wait, from the smallest up, and gives those partitions. */
  private async holdBack(states: PartitionState[]): Promise<Set<PartitionState>> {
    const { type, leaves } = this.filePlan;
    const sizeOf = sizeMeasure(this.filePlan);
    const held = new Set<PartitionState>();
    let room = WAITING_BYTES;
    for (const state of states.toSorted((a, b) => unwrittenRows(a) - unwrittenRows(b))) {
      await yieldToEventLoop();
      const { waiting, part } = state;
      const slices = part?.slices() ?? [];
      const size = slices.reduce((total, rows) => total + sizeOf(rows), waiting?.size ?? leaves.length * VECTOR_BYTES);
      if ((room -= size) < 0) break;
      held.add(state);
      if (!part) continue;
      state.waiting = { rows: ownCopy(type, concatVectors(type, waiting ? [waiting.rows, ...slices] : slices)), size };
      state.part = undefined;
    }
    return held;
  }

  private stateOf(texts: KeyTexts): PartitionState {
    if (!this.partitions.has(texts)) this.partitions.set(texts, { path: this.folder.pathOf(texts), texts });
    return this.partitions.get(texts)!;
  }

  private async write(state: PartitionState, stays: boolean): Promise<void> {
    const { waiting, part } = state;
    state.waiting = state.part = undefined;
    await yieldToEventLoop();
    try {
      const vectors = [waiting?.rows ?? [], part?.slices() ?? []].flat();
      const size = vectors.reduce((total, rows) => total + sizeOfVector(rows), 0);
      // The keys of an encrypted file may come from functions, which stay on this thread.
      const isOneJob = !stays && !state.writer && size <= SMALL_FILE_BYTES && !this.options.encryption;
      if (isOneJob) return await this.writeSmallFile(state, vectors, size);
      state.writer ??= await this.start(state);
      for (const rows of vectors) {
        await yieldToEventLoop();
        await state.writer.add(rows);
      }
      await (stays ? state.writer.flush() : this.end(state));
    } catch (error) {
      if (!(error instanceof InlayError) || error.row === undefined) throw located(error, {});
      const reason = `${error.reason} (the row is counted within ${state.path || 'its file'})`;
      throw new InlayError(error.code, reason, { ...placeOf(error), cause: error.cause });
    }
  }

  /** Later rows may change the key-values, so those are taken as each file starts. */
  private nextFile(): NonNullable<DatasetWriter['lastFile']> {
    const { plan, keys, lastFile } = this;
    if (lastFile?.carried === plan.keyValues) return lastFile;
    const [keyValues, checkpointKeyValues] = [plan.keyValues, plan.checkpointKeyValues].map((own) => ({
      ...own,
      ...keysEntry(plan.type, keys),
    }));
    const filePlan = { ...this.filePlan, keyValues, checkpointKeyValues };
    const job = fileJobFor({ plan: filePlan, keyValues: this.options.keyValues });
    return (this.lastFile = { carried: plan.keyValues, plan: filePlan, job });
  }

  private report(rows: number, bytes: number): void {
    const { done, options } = this;
    done.rows += rows;
    done.bytes += bytes;
    options.onProgress?.(options.totalRows === undefined ? { ...done } : { ...done, totalRows: options.totalRows });
  }

  private async writeSmallFile(state: PartitionState, vectors: Vector[], size: number): Promise<void> {
    const { plan, job } = this.nextFile();
    const cost = size + FILE_COST + plan.leaves.length * COLUMN_COST;
    const bytes = await this.executor.run(job, { vectors, owned: [] }, cost);
    const sink = await this.folder.create(state);
    await sink.write([bytes]);
    this.report(startsOf(vectors).at(-1)!, bytes.length);
    await sink.commit();
  }

  private async start(state: PartitionState): Promise<FileWriter> {
    const { plan } = this.nextFile();
    const sink = await this.folder.create(state);
    let reported = { rows: 0, bytes: 0 };
    const onProgress = (now: typeof reported): void => {
      const before = reported;
      reported = now;
      this.report(now.rows - before.rows, now.bytes - before.bytes);
    };
    return new FileWriter(sink, plan, { ...this.options, onProgress }, this.executor);
  }

  private async end(state: PartitionState): Promise<void> {
    await state.writer!.close();
    state.writer = undefined;
  }

  async endFiles(): Promise<void> {
    await this.checked;
    await this.spill(this.gatherer.flush(), true);
  }

  async close(): Promise<WriteResult> {
    const { folder, plan, keys, partitions } = this;
    await this.endFiles();
    // Without keys the folder is the one partition, and is written even with no rows.
    if (keys.length === 0 && partitions.size === 0) await this.write(this.stateOf([]), false);
    const files = await folder.commit([...partitions.keys()]);
    if (folder.isEmpty) {
      await new FileWriter(await folder.createSchemaFile(), plan, { ...this.options, onProgress: undefined }).close();
    }
    return { ...this.done, files };
  }

  async stop(): Promise<void> {
    await this.executor.close();
  }
}

/** Whether a target without keys is a folder rather than a file. */
async function isFolder(store: Store, location: string, { mode = 'create', signal }: OutputOptions): Promise<boolean> {
  if (/[/\\]$/.test(location)) return true;
  const source = store.open(location);
  const { size, failure } = await source.tail(1, signal).then(
    ({ size }) => ({ size, failure: undefined }),
    (failure: Error) => ({ size: undefined, failure }),
  );
  await source.close();
  const code = (failure?.cause as { code?: string } | undefined)?.code;
  if (code === 'EISDIR') return true;
  if (code === 'ENOENT' && !/\.[a-z]\w*$/i.test(location)) return true;
  // Some tools mark a folder in an object store with an empty object of its name.
  if ((code === 'ENOENT' || size === 0) && (await store.list!(location, signal)).length > 0) return true;
  if (mode !== 'create' || code === 'ENOENT') return false;
  const reason = `the file exists; ${optionHint({ mode: 'overwrite' })} replaces it`;
  throw failure ?? new InlayError('io', reason, { file: source.name });
}

/** Undefined if the target is one file after all. */
export async function datasetAt(
  store: Store,
  location: string,
  options: OutputOptions,
): Promise<Destination | undefined> {
  if (options.partitionBy === undefined && !(await isFolder(store, location, options))) return undefined;
  const folder = await DatasetFolder.open(store, location, options);
  const limits = LIMITS[store.prune ? 'local' : 'remote'];
  const done = { rows: 0, bytes: 0 };
  const begin = (plan: FilePlan): DatasetWriter => new DatasetWriter(folder, plan, limits, options, done);
  const abort = (): Promise<void> => folder.abort();
  const mayFit = options.schema === undefined && (options.mode === 'append' || options.replacePartitions !== undefined);
  const stored = mayFit ? await folder.storedType() : undefined;
  if (!stored || options.mode !== 'append') return { emptyType: stored, begin, abort };
  const { FittingOutput } = await import('./fitting-output.js');
  return { emptyType: stored, begin: (plan) => new FittingOutput(plan, stored, options, begin), abort };
}
