import { InlayError } from '../errors.js';
import { printSchema } from '../schema/print.js';
import { resolveSchema, Schema, type SchemaInput } from '../schema/schema.js';
import { type StructType, structOf } from '../schema/types.js';
import { noSuchColumn } from '../suggest.js';
import { buildBatches } from './builders/index.js';
import { Column } from './column.js';
import { inferSchema } from './infer.js';
import { concatVectors, sliceVector } from './reshape.js';
import { type AnyRow, type Batch, RowMaker } from './rows.js';
import type { ValueOptions } from './values/reader.js';
import { makeVector } from './vector.js';

/** What a Table passes on to the Tables made from it. */
export interface TableContext {
  values?: ValueOptions;
  /** The key-value metadata of the file that it was read from. */
  keyValues?: Readonly<Record<string, string>>;
}

export interface BuildOptions {
  schema?: SchemaInput;
  types?: SchemaInput;
}

/** Columns of equal length, in Arrow's memory layout. A Table never changes. */
export class Table<Row = AnyRow> {
  readonly numRows: number;
  #schema: Schema | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly type: StructType,
    /** @internal */
    readonly batches: readonly Batch[],
    /** @internal */
    readonly context: TableContext = {},
  ) {
    this.numRows = batches.reduce((total, batch) => total + batch.vector.length, 0);
  }

  static fromRows(rows: Iterable<object>, { schema, types }: BuildOptions = {}): Table {
    const all = schema !== undefined || Array.isArray(rows) ? rows : [...rows];
    const type = schema === undefined ? inferSchema(all, { types }) : resolveSchema(schema);
    return new Table(type, [{ vector: concatVectors(type, buildBatches(type, all)) }]);
  }

  /** Joins Tables of one schema without copying. */
  static concat<Row>(...tables: (Table<Row> | readonly Table<Row>[])[]): Table<Row> {
    const [first, ...others] = tables.flat();
    if (!first) throw new InlayError('invalid-option', 'there are no tables to join');
    const odd = others.find((table) => printSchema(table.type) !== printSchema(first.type));
    if (odd) throw new InlayError('invalid-schema', `the tables' schemas differ: ${first.schema} and ${odd.schema}`);
    return new Table(
      first.type,
      [first, ...others].flatMap((table) => table.batches),
      first.context,
    );
  }

  get schema(): Schema {
    return (this.#schema ??= new Schema(this.type));
  }

  #indexOf(name: string): number {
    const index = this.type.fields.findIndex((field) => field.name === name);
    if (index < 0)
      throw noSuchColumn(
        name,
        this.type.fields.map((field) => field.name),
      );
    return index;
  }

  column<Name extends keyof Row & string>(name: Name): Column<Row[Name]> {
    const index = this.#indexOf(name);
    return new Column(this.type.fields[index], index, this.batches, this.context.values ?? {});
  }

  select<Name extends keyof Row & string>(...names: (Name | readonly Name[])[]): Table<Pick<Row, Name>> {
    const indices = [...new Set(names.flat() as string[])].map((name) => this.#indexOf(name));
    const batches = this.batches.map((batch) => {
      const { length, children } = batch.vector;
      return { ...batch, vector: makeVector(length, { children: indices.map((index) => children[index]) }) };
    });
    return new Table(structOf(indices.map((index) => this.type.fields[index])), batches, this.context);
  }

  /** Like an array's `slice`, with no copy of the values. */
  slice(start = 0, end: number = this.numRows): Table<Row> {
    const [first, last] = [start, end].map((row) => Math.trunc(row < 0 ? this.numRows + row : row));
    const batches: Batch[] = [];
    let before = 0;
    for (const { vector, file, rowOf } of this.batches) {
      const from = Math.max(first - before, 0);
      const to = Math.min(last - before, vector.length);
      before += vector.length;
      if (from >= to) continue;
      batches.push({
        vector: sliceVector(this.type, vector, from, to),
        file,
        rowOf: rowOf && ((slot) => rowOf(from + slot)),
      });
    }
    return new Table(this.type, batches, this.context);
  }

  toRows(): Row[] {
    const maker = new RowMaker(this.type, this.context.values ?? {}, true);
    const rows = new Array<Row>(this.numRows);
    let before = 0;
    for (const batch of this.batches) {
      maker.make(batch, 0, batch.vector.length, rows, before, before);
      before += batch.vector.length;
    }
    return rows;
  }

  *[Symbol.iterator](): Iterator<Row> {
    const maker = new RowMaker(this.type, this.context.values ?? {}, false);
    let before = 0;
    for (const batch of this.batches) {
      const { length } = batch.vector;
      for (let start = 0; start < length; start += maker.step) {
        const rows = new Array<Row>(Math.min(maker.step, length - start));
        maker.make(batch, start, start + rows.length, rows, 0, before);
        for (let i = 0; i < rows.length; i++) yield rows[i];
      }
      before += length;
    }
  }
}
