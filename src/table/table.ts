import { brand } from '../base/brand.js';
import { InlayError } from '../base/errors.js';
import { isMap, isRecord } from '../base/js-kinds.js';
import { anything, type Check, expecting, oneOf, optionsOf } from '../base/options.js';
import { keepSpecimen } from '../base/v8-tuning.js';
import { VERSION } from '../base/version.js';
import type { aggregateVectors, TableAggregation } from '../compute/aggregate/in-memory.js';
import type { AggregateRow, GivenAggregate } from '../compute/aggregate/row-type.js';
import { commonType, uniteTypes } from '../compute/cast/common-type.js';
import { planCast } from '../compute/cast/plan.js';
import { sameChunks } from '../compute/compare/equals.js';
import { filterBatches } from '../compute/predicate/evaluate.js';
import { aWhere } from '../compute/predicate/option.js';
import { predicateOf, type Where, type WhereOn } from '../compute/predicate/where.js';
import { type OrderBy, sortFieldsOf } from '../compute/sort/order-by.js';
import { indicesUnlessInOrder, sortColumnsOf } from '../compute/sort/sort-keys.js';
import { takeBatches } from '../compute/sort/take.js';
import { areAlike } from '../schema/equals.js';
import { unitedKeyValues } from '../schema/key-values.js';
import { type ColumnPath, narrowed, resolvePath } from '../schema/paths.js';
import type { InputRow, KnownTypes, Row as RowUnder } from '../schema/row-type.js';
import { resolveSchema, Schema, type SchemaInput } from '../schema/schema.js';
import { type StructType, structOf } from '../schema/types.js';
import type { JsonInput } from '../values/builders/builder.js';
import { buildBatches } from '../values/builders/index.js';
import { inferSchema } from '../values/infer.js';
import { checkRoomForRows } from '../values/memory-guard.js';
import type { ValueOptions } from '../values/reader.js';
import { RowIterator } from '../values/row-iterator.js';
import { type AnyRow, RowMaker } from '../values/rows.js';
import { type Batch, partOfBatch } from '../vector/batch.js';
import { extractField } from '../vector/fields.js';
import { isOwned, keep, own } from '../vector/ownership.js';
import { joinVectors, sliceVector } from '../vector/reshape.js';
import { slotAt, startsOf, type Vector } from '../vector/vector.js';
import { Column } from './column.js';
import { deferConcat } from './deferred-concat.js';
import { batchesOfColumns, type ColumnInput } from './from-columns.js';
import { forJson } from './json.js';
import { checkedPositions, isMask, type Mask, type Positions, positionsOfMask } from './positions.js';
import { previewTable } from './preview.js';

type OrderOf<Row> = OrderBy<(keyof Row & string) | `${keyof Row & string}.${string}`>;

let aggregator: typeof aggregateVectors | undefined;

/** @internal `Table` does not import the code for aggregates, so that a browser that only reads fetches none. */
export function setAggregator(given: typeof aggregateVectors): void {
  aggregator = given;
}

/** What a Table passes on to the Tables made from it. */
export interface TableContext {
  values?: ValueOptions;
  /** The key-value metadata of the file that it was read from. */
  keyValues?: Readonly<Record<string, string>>;
}

export interface BuildOptions<S = SchemaInput, J = JsonInput, T = SchemaInput> {
  schema?: S & NoInfer<KnownTypes<S>>;
  /** Types for some of the columns; the others are inferred. */
  types?: T & NoInfer<KnownTypes<T>>;
  /** Under `parse`, a string for a `json` column is a JSON value. By default it is JSON text. */
  json?: J;
}

type NestedName<Row> = `${keyof Row & string}.${string}` | readonly string[];

const buildOptions = /* @__PURE__ */ optionsOf({ schema: anything, types: anything, json: oneOf('string', 'parse') });
const someRows = /* @__PURE__ */ expecting(
  'an array or another iterable of objects',
  (value) => typeof value === 'object' && value !== null && Symbol.iterator in value,
);
const someColumns = /* @__PURE__ */ expecting(
  'an object of columns by name',
  (value) => isRecord(value) || isMap(value),
);
const aPosition = /* @__PURE__ */ expecting('a number', (value) => typeof value === 'number' && !Number.isNaN(value));
/** @internal */
export const aTable: Check = /* @__PURE__ */ expecting('a Table', (value) => value instanceof Table);

const shiftedBy = (start: number) => (slot: number) => start + slot;

function checkBuildOptions(options: { schema?: unknown; types?: unknown }): void {
  buildOptions(options, 'options');
  if (options.schema !== undefined && options.types !== undefined) {
    throw new InlayError('invalid-option', 'give either schema, for every column, or types, for some');
  }
}

/** Columns of equal length, in Arrow's memory layout. A Table never changes. */
export class Table<Row = AnyRow> {
  /** @internal A bundler renames the class. */
  static readonly name = 'Table';
  static {
    brand(Table, `Table@${VERSION}`);
  }
  readonly numRows: number;
  #schema: Schema | undefined;
  /** Making a Column takes time for each chunk, so each is made once. */
  #columns: Map<string, Column> | undefined;
  /** The first row of each batch, then the number of rows. */
  #starts: number[] | undefined;

  /** @internal */
  constructor(
    /** @internal */
    readonly type: StructType,
    /** @internal */
    readonly batches: readonly Batch[],
    /** @internal */
    readonly context: TableContext = {},
    numRows = batches.reduce((total, batch) => total + batch.vector.length, 0),
  ) {
    this.numRows = numRows;
    // A Table may reach a user, and share its buffers with others.
    for (const { vector } of batches) keep(vector);
  }

  /** @internal A Table for a consumer inside Inlay. A batch that is owned stays so, and the consumer may free it. */
  static owning(type: StructType, batch: Batch, context?: TableContext): Table {
    const wasOwned = isOwned(batch.vector);
    const table = new Table(type, [batch], context);
    if (wasOwned) own(batch.vector);
    return table;
  }

  /** Without a schema, the types come from the values. */
  static fromRows<
    const S extends SchemaInput | undefined = undefined,
    J extends JsonInput = 'string',
    const T extends SchemaInput | undefined = SchemaInput | undefined,
  >(rows: Iterable<InputRow<S, NoInfer<J>>>, options: BuildOptions<S, J, T> = {}): Table<RowUnder<S>> {
    checkBuildOptions(options);
    someRows(rows, 'rows');
    const { schema, types } = options;
    const all = schema !== undefined || Array.isArray(rows) ? rows : [...rows];
    const type = schema === undefined ? inferSchema(all, { types }) : resolveSchema(schema);
    const batches = joinVectors(type, buildBatches(type, all, options.json)).map((vector) => ({ vector }));
    return new Table(type, batches);
  }

  /** Typed arrays and Columns that already have their type are shared, not copied: do not change them afterwards. */
  static fromColumns<
    const S extends SchemaInput | undefined = undefined,
    const T extends SchemaInput | undefined = SchemaInput | undefined,
  >(
    columns: Readonly<Record<string, ColumnInput>> | ReadonlyMap<string, ColumnInput>,
    options: BuildOptions<S, JsonInput, T> = {},
  ): Table<RowUnder<S>> {
    checkBuildOptions(options);
    someColumns(columns, 'columns');
    const named = new Map(isMap(columns) ? columns : Object.entries(columns)) as Map<string, ColumnInput>;
    const { type, batches } = batchesOfColumns(named, options);
    return new Table(type, batches);
  }

  /** Columns are matched by name and widened as those of a folder are. Only a widened one is copied. */
  static concat<Row>(...tables: (Table<Row> | readonly Table<Row>[])[]): Table<Row> {
    const all = tables.flat();
    if (all.length === 0) throw new InlayError('invalid-option', 'there are no tables to join');
    for (const table of all) aTable(table, 'each table');
    const type = uniteTypes(
      all.map((table, i) => [table.type, `table ${i + 1}`]),
      'tables',
    );
    // A table that was built from values says nothing of time zones or categories, so it takes those of the others.
    const described = [...new Set(all.map((table) => table.context.keyValues))].filter((one) => one !== undefined);
    const keyValues = described.length > 0 ? unitedKeyValues(described) : undefined;
    const numRows = all.reduce((total, table) => total + table.numRows, 0);
    const joined = new Table<Row>(type, [], { ...all[0].context, keyValues }, numRows);
    deferConcat(joined, all);
    return joined;
  }

  get schema(): Schema {
    return (this.#schema ??= new Schema(this.type));
  }

  /** A nested field is null where a struct around it is. */
  column<Name extends keyof Row & string>(name: Name): Column<Row[Name]>;
  column(name: NestedName<Row>): Column;
  column(name: ColumnPath): Column {
    const path = resolvePath(this.type, name);
    const key = JSON.stringify(path);
    const columns = (this.#columns ??= new Map());
    if (!columns.has(key)) columns.set(key, this.#makeColumn(path));
    return columns.get(key);
  }

  #makeColumn(path: readonly string[]): Column {
    const { type, cut } = extractField(this.type, path);
    const chunks = this.batches.map((batch) => cut(batch.vector));
    return new Column({ name: path.join('.'), type }, chunks, this.batches, this.context.values ?? {});
  }

  /** Takes names, or one array of them as in the `columns` option. A nested field stays inside its parents. */
  select<Name extends keyof Row & string>(...names: (Name | readonly Name[])[]): Table<Pick<Row, Name>>;
  select(...names: (NestedName<Row> | (keyof Row & string) | readonly ColumnPath[])[]): Table;
  select(...names: (string | readonly ColumnPath[])[]): unknown {
    const paths = names.flat().map((name) => resolvePath(this.type, name));
    const type = narrowed(this.type, paths);
    const cast = planCast(this.type, type);
    const batches = this.batches.map((batch) => ({ ...batch, vector: cast(batch.vector) }));
    return new Table(type, batches, this.context);
  }

  /** The rows that match, as with the `where` option of a read; or those where a mask of booleans is true. */
  filter(where: WhereOn<Row> | Mask): Table<Row> {
    if (isMask(where)) return this.#taken(positionsOfMask(where, this.numRows));
    aWhere(where, 'where');
    return new Table(
      this.type,
      filterBatches(predicateOf(where as Where, this.type), this.type, this.batches),
      this.context,
    );
  }

  /** The rows at these positions, in this order. A position may come more than once. */
  take(indices: Positions): Table<Row> {
    return this.#taken(checkedPositions(indices, this.numRows));
  }

  /** The rows in order, as with the `orderBy` option of a read. Rows that tie keep their order. */
  sort(orderBy: OrderOf<Row>, ...more: OrderOf<Row>[]): Table<Row> {
    const vectors = this.batches.map(({ vector }) => vector);
    const keys = sortColumnsOf(this.type, vectors, sortFieldsOf(this.type, [orderBy, ...more].flat()));
    const indices = keys.length > 0 && indicesUnlessInOrder(keys);
    return indices ? this.#taken(indices) : this;
  }

  /** Counts, sums and other figures for each group of rows. */
  aggregate<const O extends TableAggregation>(
    options: GivenAggregate<O, TableAggregation, Row>,
  ): Table<AggregateRow<O, Row>> {
    const vectors = this.batches.map(({ vector }) => vector);
    if (!aggregator)
      throw new InlayError('unsupported', 'this page only reads; import aggregate, and call aggregate(table, options)');
    const [type, vector] = aggregator(this.type, vectors, options);
    const isSecret = this.batches.some((batch) => batch.isSecret);
    return new Table(type, [{ vector, isSecret }], { values: this.context.values });
  }

  #taken(positions: Int32Array): Table<Row> {
    return new Table(this.type, takeBatches(this.type, this.batches, positions), this.context);
  }

  /** Whether the names, the types apart from `|null`, and all the values are the same. NaN equals NaN. */
  equals<Other>(other: Table<Other>): boolean {
    if (!(other instanceof Table) || other.numRows !== this.numRows) return false;
    if (!areAlike(this.type, other.type)) return false;
    const type = commonType(this.type, other.type) as StructType;
    const [left, right] = [this, other].map((table) =>
      table.batches.map(({ vector }) => vector).map(planCast(table.type, type)),
    );
    return type.fields.every((field, i) => {
      const columnOf = (vector: Vector): Vector => vector.children[i];
      return sameChunks(field.type, left.map(columnOf), right.map(columnOf));
    });
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    const names = this.type.fields.map((field) => field.name);
    return previewTable(this.numRows, names, (name) => this.column([name]));
  }

  /** Like an array's `slice`, with no copy of the values. */
  slice(start = 0, end: number = this.numRows): Table<Row> {
    aPosition(start, 'start');
    aPosition(end, 'end');
    const [first, last] = [start, end].map((row) => Math.trunc(row < 0 ? this.numRows + row : row));
    const batches: Batch[] = [];
    const starts = (this.#starts ??= startsOf(this.batches.map((batch) => batch.vector)));
    for (let i = slotAt(starts, first); i < this.batches.length && starts[i] < last; i++) {
      const batch = this.batches[i];
      const { vector } = batch;
      const from = Math.max(first - starts[i], 0);
      const to = Math.min(last - starts[i], vector.length);
      if (from >= to) continue;
      batches.push(partOfBatch(batch, sliceVector(this.type, vector, from, to), shiftedBy(from)));
    }
    return new Table(this.type, batches, this.context);
  }

  toRows(): Row[] {
    const maker = new RowMaker(this.type, this.context.values ?? {}, this.numRows);
    checkRoomForRows(this.type, this.numRows, this.context.values ?? {});
    maker.heap.reserve(this.numRows * 8);
    const rows = new Array<Row>(this.numRows);
    let before = 0;
    for (const batch of this.batches) {
      maker.make(batch, 0, batch.vector.length, rows, before, before);
      before += batch.vector.length;
    }
    return rows;
  }

  /** `JSON.stringify` sees the rows, and not the buffers. */
  toJSON(): unknown[] {
    return forJson(this.type, this.toRows());
  }

  [Symbol.iterator](): IterableIterator<Row> {
    keepSpecimen(RowIterator, () => new RowIterator([], new RowMaker(structOf([]), {})));
    return new RowIterator(this.batches, new RowMaker(this.type, this.context.values ?? {}));
  }
}
