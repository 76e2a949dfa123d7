/// <reference lib="esnext.disposable" preserve="true" />

import { throwToCaller } from '../../base/caller-stack.js';
import { InlayError, invalidOption, located } from '../../base/errors.js';
import { loadLatePart } from '../../base/late-code.js';
import { snapshot } from '../../base/snapshot.js';
import { keepSpecimen } from '../../base/v8-tuning.js';
import type { Split } from '../../catalog/input.js';
import type { AggregateRow, GivenAggregate } from '../../compute/aggregate/row-type.js';
import { expectsEncryption } from '../../parquet/crypto/read-options.js';
import type { DatasetRows } from '../../scan/aggregate/rows.js';
import { type Catalog, closeCatalog } from '../../scan/catalog.js';
import { expectedType } from '../../scan/expected.js';
import type { Explanation } from '../../scan/explain.js';
import { type Given, limitsOf, type ReadOptions, readOptions, type SplitOptions } from '../../scan/options.js';
import { Planner } from '../../scan/planner.js';
import { collectRows, streamRows } from '../../scan/row-stream.js';
import {
  type Buffering,
  KEEPING_BATCHES,
  REDUCING,
  STREAMING,
  scan,
  type WindowJob,
  YIELDING_BATCHES,
} from '../../scan/scan.js';
import type { Processed } from '../../scan/window-reader.js';
import { type Projected, project } from '../../schema/projection.js';
import type { RowOf } from '../../schema/row-type.js';
import { resolveSchema, Schema } from '../../schema/schema.js';
import { type StructType, structOf } from '../../schema/types.js';
import type { Table, TableContext } from '../../table/table.js';
import { checkRoomForRows, TableWatch } from '../../values/memory-guard.js';
import { RowMaker } from '../../values/rows.js';
import type { Batch } from '../../vector/batch.js';
import type { DatasetAggregateOptions } from './aggregate.js';
import type { Reopener } from './reopen.js';
import { RestartableCatalog } from './restart.js';

type RowWith<Defaults, Options, Claimed> = RowOf<Omit<Defaults, keyof Options> & Options, Claimed>;

/** An aggregate names the source's own columns, whatever a read of rows would leave out or rename. */
type SchemaOnly<Defaults> = Omit<Defaults, 'columns' | 'exclude' | 'rename'>;

let tables: typeof import('./tables.js') | undefined;
const loadTables = async () => (tables ??= await import('./tables.js'));

/** An open source: one file or many. The options given to `open` are the defaults of every method. */
export class Dataset<Defaults = object, Claimed = never> {
  /** @internal A bundler renames the class. */
  static readonly name: string = 'Dataset';
  readonly #restartable: RestartableCatalog;
  readonly #onClose: (() => void) | undefined;
  readonly #defaults: ReadOptions;
  readonly #scans = new Set<AsyncGenerator<unknown>>();
  #schema: Schema | undefined;
  #types: StructType | undefined;

  /** @internal */
  constructor(catalog: Catalog, defaults: ReadOptions, origin?: Reopener, onClose?: () => void) {
    this.#restartable = new RestartableCatalog(catalog, origin);
    this.#restartable.withProvenance(this);
    this.#defaults = defaults;
    this.#onClose = onClose;
    keepSpecimen(
      Dataset,
      () => new Dataset({ name: '', files: [], type: structOf([]), keys: [], keyValues: {}, filters: [] }, {}),
    );
  }

  get #catalog(): Catalog {
    return this.#restartable.catalog;
  }

  get files(): readonly string[] {
    return this.#restartable.files;
  }

  get schema(): Schema {
    return (this.#schema ??= new Schema(this.#catalog.type));
  }

  /** @internal */
  projected(options = this.#defaults): Projected {
    const { type, name } = this.#catalog;
    const whole = options.schema === undefined ? type : expectedType(type, resolveSchema(options.schema), name);
    return project(whole, options, this.#types, name);
  }

  /** @internal Makes every read cast some columns, as `types` of `convert` asks. */
  castTo(types: StructType): void {
    this.#types = types;
  }

  async #plan(options: ReadOptions): Promise<Planner> {
    if (loadLatePart && (options.schema ?? options.exclude ?? options.rename) !== undefined)
      await loadLatePart('reshaping');
    this.#checkOpen();
    for (const name of ['snapshot', 'asOf'] as const)
      if (options[name] !== this.#defaults[name]) throw invalidOption(name, 'is fixed once a table is open');
    const projected = this.projected(options);
    if (this.#needsAuthentication(options)) {
      for (const file of this.#catalog.files) await (await file.open(options.signal)).authenticate(options);
    }
    return Planner.create(this.#catalog, projected, options);
  }

  #scan(read: ReadOptions | Planner, buffering: Buffering): AsyncGenerator<Batch>;
  #scan<Output>(
    read: ReadOptions | Planner,
    buffering: Buffering,
    next?: WindowJob<Output>,
  ): AsyncGenerator<Batch | Processed<Output>>;
  async *#scan(read: ReadOptions | Planner, buffering: Buffering, next?: WindowJob<unknown>): AsyncGenerator<unknown> {
    const planner = read instanceof Planner ? read : await this.#plan(read);
    const start = planner.options.orderBy === undefined ? scan : (await import('./ordered-scan.js')).orderedScan;
    const results = start(planner, buffering, next);
    this.#scans.add(results);
    try {
      this.#checkOpen();
      yield* results;
      // Closing ends a scan early, which must not pass for the end of the rows.
      this.#checkOpen();
    } catch (error) {
      throwToCaller(error);
    } finally {
      this.#scans.delete(results);
    }
  }

  /** Whether a read's decryption options demand a check of the footers that `open` did not make. */
  #needsAuthentication(options: ReadOptions): boolean {
    const opened = this.#defaults;
    const isChecked = expectsEncryption(opened) && options.aadPrefix === opened.aadPrefix;
    return expectsEncryption(options) && !isChecked;
  }

  #checkOpen(): void {
    if (this.#restartable.isClosed) throw new InlayError('io', 'the dataset is closed', { file: this.#catalog.name });
  }

  /** Runs `check` before the read starts, if the footers tell its number of rows. Returns that number, or else 0. */
  #checkSize({ knownRows: rows, type }: Planner, check: (type: StructType, rows: number) => void): number {
    try {
      if (rows !== undefined) check(type, rows);
      return rows ?? 0;
    } catch (error) {
      throw (error as InlayError).code === 'limit' ? located(error, { file: this.#catalog.name }) : error;
    }
  }

  async #contextOf(options: ReadOptions, projected: Projected): Promise<TableContext> {
    const { keyValues } = this.#catalog;
    if (!options.rename) return { values: options, keyValues };
    const { renamedKeyValues } = await import('../renamed-key-values.js');
    return { values: options, keyValues: await renamedKeyValues(keyValues, projected) };
  }

  /** Row objects, in flat memory. */
  rows<const O extends ReadOptions = object>(
    given?: Given<O, Defaults, Claimed>,
  ): AsyncIterableIterator<RowWith<Defaults, O, Claimed>> {
    const options = readOptions(given, this.#defaults);
    const maker = (): RowMaker => new RowMaker(this.projected(options).renamed, options);
    const batches = this.#restartable.stream(() => this.#scan(options, STREAMING));
    return this.#restartable.withProvenance(streamRows(batches, maker, options.signal));
  }

  /** @internal */
  allRows(): Promise<RowOf<Defaults, Claimed>[]> {
    return this.#restartable.run(() => this.#allRows());
  }

  async #allRows(): Promise<RowOf<Defaults, Claimed>[]> {
    const options = this.#defaults;
    const planner = await this.#plan(options);
    const expected = this.#checkSize(planner, (type, rows) => checkRoomForRows(type, rows, options));
    const maker = (): RowMaker => new RowMaker(planner.type, options, expected);
    return collectRows(this.#scan(planner, STREAMING), maker, options.signal, expected);
  }

  /** Tables, in flat memory. With `batchSize`, each but the last has that many rows. */
  batches<const O extends ReadOptions = object>(
    given?: Given<O, Defaults, Claimed>,
  ): AsyncGenerator<Table<RowWith<Defaults, O, Claimed>>, void> {
    // A generator's body would not look at the options until the first table is asked for.
    return this.#restartable.withProvenance(this.#batches(snapshot(given)));
  }

  async *#batches<Row>(given: ReadOptions | undefined): AsyncGenerator<Table<Row>, void> {
    const options = readOptions(given, this.#defaults);
    const { streamTables } = await loadTables();
    const projected = this.projected(options);
    const context = await this.#contextOf(options, projected);
    const batches = this.#restartable.stream(() => this.#scan(options, YIELDING_BATCHES));
    yield* streamTables(projected.renamed, batches, context, options);
  }

  /** All the rows, as columns. */
  async table<const O extends ReadOptions = object>(
    given?: Given<O, Defaults, Claimed>,
  ): Promise<Table<RowWith<Defaults, O, Claimed>>> {
    const options = readOptions(given, this.#defaults);
    return await this.#restartable.run(() => this.#table(options), options.limit !== 0);
  }

  async #table<Row>(options: ReadOptions): Promise<Table<Row>> {
    const batches: Batch[] = [];
    const memory = new TableWatch(limitsOf(options));
    const planner = await this.#plan(options);
    this.#checkSize(planner, (type, rows) => memory.expect(type, rows));
    for await (const batch of this.#scan(planner, KEEPING_BATCHES)) {
      memory.add(batch.vector);
      batches.push(batch);
    }
    const { Table } = await loadTables();
    return new Table(planner.type, batches, await this.#contextOf(options, planner.projected));
  }

  async count<const O extends ReadOptions = object>(given?: Given<O, Defaults, Claimed>): Promise<number> {
    const options = readOptions(given, this.#defaults);
    return await this.#restartable.run(() => this.#count(options));
  }

  async #count(options: ReadOptions): Promise<number> {
    const planner = await this.#plan({ ...options, columns: [] });
    const known = planner.knownRows;
    if (known !== undefined) return known;
    let count = 0;
    for await (const { vector } of this.#scan(planner, REDUCING)) count += vector.length;
    return count;
  }

  /** Counts, sums and other figures for each group of rows. Its `orderBy`, `offset` and `limit` are the result's. */
  async aggregate<const O extends DatasetAggregateOptions>(
    given: GivenAggregate<O, DatasetAggregateOptions, RowWith<SchemaOnly<Defaults>, O, Claimed>>,
  ): Promise<Table<AggregateRow<Omit<Defaults, keyof O> & O, RowWith<SchemaOnly<Defaults>, O, Claimed>>>> {
    const options = snapshot(given);
    return (await import('./aggregate.js'))
      .aggregateDataset((reading, use) => this.reduce(reading, use), options)
      .catch(throwToCaller) as never;
  }

  /**
   * @internal For aggregates, which choose their own columns. `use` runs again if an overwrite replaces the files
   * meanwhile.
   */
  async reduce<T>(given: ReadOptions, use: (rows: DatasetRows) => Promise<T>): Promise<T> {
    const read = readOptions(given, this.#defaults);
    // The order matters only where it decides which rows go in.
    const orderBy = read.offset || read.limit !== undefined ? read.orderBy : undefined;
    const options = { ...read, columns: undefined, exclude: undefined, rename: undefined, orderBy };
    return await this.#restartable.run(() =>
      use({
        type: this.projected(options).converted,
        name: this.#catalog.name,
        options,
        plan: (columns) => this.#plan({ ...options, columns }),
        scan: (planner, next) => this.#scan(planner, REDUCING, next),
      }),
    );
  }

  /** What a read with these options would take and skip. */
  async explain(given?: ReadOptions): Promise<Explanation> {
    const options = readOptions(given, this.#defaults);
    const { explainScan } = await import('../../scan/explain-files.js');
    const ordered = options.orderBy !== undefined && (await import('./ordered-scan.js'));
    return this.#restartable.run(async () => {
      const planner = await this.#plan(options);
      return explainScan(ordered ? await ordered.scanToExplain(planner) : planner);
    }, false);
  }

  /** Runs of row groups, as plain JSON, each of which is a source of its own. Together they hold the rows of this read. */
  async splits({ splitSize, ...given }: SplitOptions = {}): Promise<Split[]> {
    const options = readOptions(given, this.#defaults);
    const { planSplits: splitsOf } = await import('../../catalog/splits/splits.js');
    // A column that is not there is an error here, not on every machine of a cluster.
    this.projected(options);
    return this.#restartable.run(async () =>
      splitsOf(await this.#plan({ ...options, columns: [] }), options, splitSize),
    );
  }

  /** @internal The files, and the options that they were opened with. */
  catalogAndOptions(): [Catalog, ReadOptions] {
    return [this.#catalog, this.#defaults];
  }

  /**
   * @internal The batches of a read with the options of `open`, or what the job `next` makes of each. The caller owns
   * them.
   */
  scan<Output = never>(buffering: Buffering, next?: WindowJob<Output>): AsyncGenerator<Batch | Processed<Output>> {
    return this.#restartable.stream(() => this.#scan(this.#defaults, buffering, next));
  }

  /** Ends the reads that are under way, and lets go of the files. */
  async close(): Promise<void> {
    this.#restartable.isClosed = true;
    await Promise.allSettled([...this.#scans].map((results) => results.return(undefined)));
    this.#onClose?.();
    await closeCatalog(this.#catalog);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
