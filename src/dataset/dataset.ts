/// <reference lib="esnext.disposable" preserve="true" />
import { InlayError, throwIfAborted } from '../errors.js';
import { narrowed, resolvePath } from '../schema/paths.js';
import type { RowOf } from '../schema/row-type.js';
import { resolveSchema, Schema } from '../schema/schema.js';
import type { StructType } from '../schema/types.js';
import { type Batch, RowMaker } from '../table/rows.js';
import { Table } from '../table/table.js';
import { expectedType, withoutStrayNulls } from './expected.js';
import { type Given, type ReadOptions, readOptions } from './options.js';
import type { ParquetFile } from './read/file.js';
import type { Explanation } from './read/filtered/explain.js';
import { planRows } from './read/plan.js';
import { collectRows, RowStream } from './read/row-stream.js';
import { explainScan, type Pace, STREAMING, scanBatches, WHOLE } from './read/scan.js';

type RowWith<Defaults, Options> = RowOf<Omit<Defaults, keyof Options> & Options>;

/** An open file. The options given to `open` are the defaults of every method. */
export class Dataset<Defaults = object> {
  readonly files: readonly string[];
  readonly #file: ParquetFile;
  readonly #defaults: ReadOptions;
  readonly #scans = new Set<AsyncGenerator<Batch>>();
  #schema: Schema | undefined;
  #isClosed = false;

  /** @internal */
  constructor(file: ParquetFile, defaults: ReadOptions) {
    this.#file = file;
    this.#defaults = defaults;
    this.files = [file.name];
  }

  get schema(): Schema {
    return (this.#schema ??= new Schema(this.#file.schema.type));
  }

  #typeOf({ columns, schema }: ReadOptions): StructType {
    const whole = this.#file.schema.type;
    const type = schema === undefined ? whole : expectedType(whole, resolveSchema(schema), this.#file.name);
    return columns
      ? narrowed(
          type,
          columns.map((path) => resolvePath(type, path, this.#file.name)),
        )
      : type;
  }

  async *#scan(options: ReadOptions, pace: Pace): AsyncGenerator<Batch> {
    this.#checkOpen();
    const type = this.#typeOf(options);
    const scan = scanBatches(this.#file, type, options, pace);
    this.#scans.add(scan);
    try {
      yield* options.schema === undefined ? scan : withoutStrayNulls(scan, type, resolveSchema(options.schema));
      // Closing ends a scan early, which must not pass for the end of the rows.
      this.#checkOpen();
    } finally {
      this.#scans.delete(scan);
    }
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new InlayError('io', 'the dataset is closed', { file: this.#file.name });
  }

  #tableOf<Row>(batches: Batch[], options: ReadOptions, type: StructType): Table<Row> {
    return new Table(type, batches, { values: options, keyValues: this.#file.keyValues });
  }

  /** Row objects, in flat memory. */
  rows<const O extends ReadOptions = object>(given?: Given<O>): AsyncIterableIterator<RowWith<Defaults, O>> {
    const options = readOptions(given, this.#defaults);
    const maker = (): RowMaker => new RowMaker(this.#typeOf(options), options, false);
    return new RowStream(this.#scan(options, STREAMING), maker, options.signal);
  }

  /** @internal */
  allRows(options: ReadOptions): Promise<RowOf<Defaults>[]> {
    const maker = (): RowMaker => new RowMaker(this.#typeOf(options), options, true);
    return collectRows(this.#scan(options, STREAMING), maker, options.signal);
  }

  /** Tables, in flat memory. With `batchSize`, each but the last has that many rows. */
  async *batches<const O extends ReadOptions = object>(
    given?: Given<O>,
  ): AsyncGenerator<Table<RowWith<Defaults, O>>, void> {
    const options = readOptions(given, this.#defaults);
    const { batchSize } = options;
    const { type, context } = this.#tableOf([], options, this.#typeOf(options));
    let rest: readonly Batch[] = [];
    for await (const batch of this.#scan(options, STREAMING)) {
      const table = new Table<RowWith<Defaults, O>>(type, [...rest, batch], context);
      const size = batchSize ?? table.numRows;
      let start = 0;
      for (; size > 0 && start + size <= table.numRows; start += size) {
        throwIfAborted(options.signal);
        yield table.slice(start, start + size);
      }
      rest = table.slice(start).batches;
    }
    if (rest.length > 0) yield new Table(type, rest, context);
  }

  /** All the rows, as columns. */
  async table<const O extends ReadOptions = object>(given?: Given<O>): Promise<Table<RowWith<Defaults, O>>> {
    const options = readOptions(given, this.#defaults);
    const batches: Batch[] = [];
    for await (const batch of this.#scan(options, WHOLE)) batches.push(batch);
    return this.#tableOf(batches, options, this.#typeOf(options));
  }

  async count(given?: ReadOptions): Promise<number> {
    this.#checkOpen();
    const options = readOptions(given, this.#defaults);
    if (options.where === undefined)
      return planRows(this.#file, options).reduce((total, { rows }) => total + rows[1] - rows[0], 0);
    let count = 0;
    for await (const { vector } of this.#scan({ ...options, columns: [] }, STREAMING)) count += vector.length;
    return count;
  }

  /** What a read with these options would take and skip. */
  async explain(given?: ReadOptions): Promise<Explanation> {
    this.#checkOpen();
    const options = readOptions(given, this.#defaults);
    return explainScan(this.#file, this.#typeOf(options), options);
  }

  /** Ends the reads that are under way, and lets go of the file. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.allSettled([...this.#scans].map((scan) => scan.return(undefined)));
    await this.#file.source.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
