// The data that a checked config describes. Rows are made anew, and the same, each time that they are asked for.

import { InlayError } from '../../base/errors.js';
import { snapshot } from '../../base/snapshot.js';
import type { WriteResult } from '../../file/write/options.js';
import { withScratch } from '../../kernel/memory.js';
import { Schema } from '../../schema/schema.js';
import { type StructType, structOf } from '../../schema/types.js';
import { Table } from '../../table/table.js';
import { MAX_STRING } from '../../values/readers/text.js';
import type { AnyRow } from '../../values/rows.js';
import { own } from '../../vector/ownership.js';
import type { Vector } from '../../vector/vector.js';
import type { Target } from '../write/output.js';
import type { ConfigError } from './config/text.js';
import { type GenerateOptions, parseShard } from './options.js';
import { printEmptyRun } from './output/text.js';
import type { Program } from './program.js';
import { Batch } from './run/batch.js';
import { Run, type Span } from './runner.js';
import { type OutputOptions, writeOutput } from './write.js';

/** It divides a row group, and its cells stay in the processor's cache. */
const BATCH_ROWS = 10_000;
/** The same for Parquet, whose writer has less to join in fewer batches. */
const PARQUET_BATCH_ROWS = 25_000;
/** A batch of wide rows has fewer, so as to take about this much. */
const BATCH_BYTES = 2 ** 25;

export class GeneratedData implements AsyncIterable<Table> {
  /** @internal A bundler renames the class. */
  static readonly name: string = 'GeneratedData';
  /** The seed in use, which repeats the data of a config that has none. */
  readonly seed: string;
  /** The rows of the run, or of its shard. */
  readonly numRows: number;
  /** What runs, but is probably a mistake, in the config's order. */
  readonly warnings: readonly ConfigError[];
  readonly #program: Program;
  readonly #options: GenerateOptions;
  readonly #span: Span;
  readonly #isFirstPart: boolean;
  #struct: StructType | undefined;

  /** @internal */
  constructor(program: Program, options: GenerateOptions) {
    const { seed, count } = program.recipe;
    const [part, parts] = parseShard(options.shard ?? '1/1')!;
    const rowsIn = (first: number): number =>
      Number((BigInt(count) * BigInt(first) + BigInt(parts - 1)) / BigInt(parts));
    this.#program = program;
    this.#options = options;
    this.#span = { start: rowsIn(part - 1), end: rowsIn(part) };
    this.#isFirstPart = part === 1;
    this.seed = seed;
    this.warnings = program.block.config.warnings;
    this.numRows = this.#span.end - this.#span.start;
  }

  get #type(): StructType {
    const { columns, block } = this.#program;
    if (columns.length === 0)
      throw block.error('typed output needs a column; give a <data> a name, as in <data name="id">');
    return (this.#struct ??= structOf(columns.map(({ name, type }) => ({ name, type }))));
  }

  /** The columns of typed output. */
  get schema(): Schema {
    return new Schema(this.#type);
  }

  async *#results<Result>(goal: 'columns' | 'text', isForParquet = false): AsyncGenerator<[Span, Result]> {
    const { jobs, signal, engine } = this.#options;
    const { rowBytes, isBulky } = this.#program;
    const most = Math.ceil(BATCH_BYTES / rowBytes);
    const isLarge = isForParquet && !isBulky && most >= PARQUET_BATCH_ROWS;
    const size = isLarge ? PARQUET_BATCH_ROWS : Math.min(BATCH_ROWS, most);
    const results = new Run(this.#program, this.#span, size, { jobs, signal }, isForParquet).results<Result>(goal);
    if (engine !== 1) return yield* results;
    const all: [Span, Result][] = [];
    for await (const result of results) all.push(result);
    yield* all;
  }

  /** Typed output, a batch of rows at a time. */
  batches(): AsyncGenerator<Table> {
    return this.#tables(false);
  }

  async *#tables(isForParquet: boolean): AsyncGenerator<Table> {
    const type = this.#type;
    // No user sees the writer's batches, so it need not copy them.
    for await (const [, vector] of this.#results<Vector>('columns', isForParquet))
      yield Table.owning(type, { vector: isForParquet ? own(vector) : vector });
  }

  [Symbol.asyncIterator](): AsyncGenerator<Table> {
    return this.batches();
  }

  async *rows(): AsyncGenerator<AnyRow> {
    for await (const table of this.batches()) yield* table;
  }

  /** All of the typed output, in memory. */
  async table(): Promise<Table> {
    const tables = [new Table(this.#type, [])];
    for await (const table of this.batches()) tables.push(table);
    return Table.concat(tables);
  }

  async *#text(): AsyncGenerator<[rows: number, bytes: Uint8Array]> {
    const { layout, names, recipe } = this.#program;
    if (recipe.count === 0 && this.#isFirstPart) {
      const batch = new Batch(0, 1, ({ initial }) => ({ whole: initial }));
      yield [0, withScratch(() => printEmptyRun(layout, batch, (source) => names.isBuiltIn(source)))];
    }
    for await (const [{ start, end }, bytes] of this.#results<Uint8Array>('text')) yield [end - start, bytes];
  }

  /** Text output as UTF-8, a batch of rows at a time. */
  async *chunks(): AsyncGenerator<Uint8Array> {
    for await (const [, bytes] of this.#text()) yield bytes;
  }

  /** All of the text output, in memory. */
  async text(): Promise<string> {
    const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
    let text = '';
    for await (const bytes of this.chunks()) {
      const part = decoder.decode(bytes);
      if (text.length + part.length > MAX_STRING) {
        throw new InlayError('limit', 'the text is too long for a JavaScript string; use chunks() or write()');
      }
      text += part;
    }
    return text;
  }

  /** The target's name decides between typed output and the text. A failure leaves no file. */
  write(target: Target, options: OutputOptions = {}): Promise<WriteResult> {
    const { jobs, signal } = this.#options;
    const output = { data: this, tables: this.#tables(true), text: this.#text(), layout: this.#program.layout };
    return writeOutput(target, { ...output, isFirstPart: this.#isFirstPart }, { jobs, signal, ...snapshot(options) });
  }
}
