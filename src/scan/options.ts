// The options of every call that reads.

import { DEFAULT_LIMITS, type Limits } from '../base/limits.js';
import {
  aBoolean,
  aFunction,
  anArray,
  anything,
  aSignal,
  type Check,
  expecting,
  optionsOf,
  wholeNumber,
} from '../base/options.js';
import { snapshot } from '../base/snapshot.js';
import { aWhere } from '../compute/predicate/option.js';
import type { Where, WhereOn } from '../compute/predicate/where.js';
import type { OrderBy } from '../compute/sort/order-by.js';
import type { ThreadOptions } from '../exec/executor.js';
import type { StorageOptions } from '../io/store.js';
import { STORAGE_CHECK } from '../io/stores.js';
import { DECRYPTION_CHECKS, type DecryptionOptions } from '../parquet/crypto/read-options.js';
import type { CheckedNames, NameIn } from '../schema/names.js';
import { parseSchema } from '../schema/parse.js';
import type { Projection } from '../schema/projection.js';
import type { KnownTypes, RowOf } from '../schema/row-type.js';
import { resolveSchema, type SchemaInput } from '../schema/schema.js';
import { VALUE_CHECKS, type ValueOptions } from '../values/reader.js';
import type { Timestamp } from '../values/timestamp.js';

export interface ReadProgress {
  /** The rows looked at so far, and those that the read will look at in all. */
  rows: number;
  totalRows: number;
}

export interface ReadOptions extends Projection, ValueOptions, ThreadOptions, DecryptionOptions {
  /** The columns that the file must have, with these types. Only they are read, and a literal schema types the rows. */
  schema?: SchemaInput;
  /** Only the rows that match. It may test columns that are not read. */
  where?: Where;
  /** False makes `where` test every row, and trust no statistics, bloom filter or page index. */
  skipping?: boolean;
  /** Gives the rows in this order. It may name columns that are not read. */
  orderBy?: OrderBy;
  /** These count the rows that match, after any `orderBy`. */
  offset?: number;
  limit?: number;
  /** Row groups to read, numbered from 0, and on from one file to the next. */
  rowGroups?: readonly number[];
  /** The state of a table to open: a Delta Lake version or an Iceberg snapshot id. */
  snapshot?: number | bigint | string;
  /** Opens a table as it was at this instant. */
  asOf?: Date | Timestamp | string;
  /** Rows in each Table of `batches()`. */
  batchSize?: number;
  onProgress?: (progress: ReadProgress) => void;
  /** Checksums are verified unless this is false. */
  checksums?: boolean;
  limits?: { [Name in keyof Limits]?: number | undefined };
  storage?: StorageOptions;
}

export interface SplitOptions extends ReadOptions {
  /** The most compressed bytes in a split of several row groups: by default 1/64 of the data, up to 128 MiB. */
  splitSize?: number;
}

/** The rows of the source, as far as a claim or the `schema` option tells their type. */
type SourceRow<Options, Claimed> = RowOf<Options extends { schema: infer S } ? { schema: S } : object, Claimed>;

/** Options whose own type is kept, for the type of the rows. A misspelt option or column is still a compile error. */
export type Given<Options, Defaults = object, Claimed = never> = Options &
  Record<Exclude<keyof Options, keyof ReadOptions>, never> &
  NoInfer<Options extends { schema: infer S } ? { schema: KnownTypes<S> } : unknown> &
  NoInfer<CheckedNames<Options, SourceRow<Options extends { schema: unknown } ? Options : Defaults, Claimed>>>;

/** For a call with a type argument, where TypeScript infers nothing from the options. */
export type OptionsFor<Row> = Omit<ReadOptions, 'columns' | 'exclude' | 'where' | 'orderBy'> & {
  columns?: readonly (NameIn<Row> | readonly string[])[];
  exclude?: readonly (NameIn<Row> | readonly string[])[];
  where?: WhereOn<Row>;
  orderBy?: OrderBy<NameIn<Row>>;
};

const isIndex = (value: unknown): boolean => Number.isSafeInteger(value) && (value as number) >= 0;

export const READ_CHECKS: Record<keyof ReadOptions, Check> = {
  ...VALUE_CHECKS,
  ...DECRYPTION_CHECKS,
  columns: anArray,
  exclude: anArray,
  rename: expecting(
    'a plain object of old names and new ones',
    (value) =>
      Object.prototype.toString.call(value) === '[object Object]' &&
      Object.values(value as object).every((name) => typeof name === 'string'),
  ),
  // A browser that has yet to fetch the parser checks the schema when it plans the read.
  schema: (schema) => void (parseSchema !== undefined && resolveSchema(schema as SchemaInput)),
  where: aWhere,
  orderBy: anything,
  skipping: aBoolean,
  offset: wholeNumber(0),
  limit: wholeNumber(0),
  rowGroups: expecting('an array of whole numbers from 0', (value) => Array.isArray(value) && value.every(isIndex)),
  snapshot: expecting(
    'a whole number, as a bigint or text if it is past 2^53',
    (id) => Number.isSafeInteger(id) || (typeof id !== 'number' && /^-?\d+$/.test(`${id}`)),
  ),
  asOf: anything,
  batchSize: wholeNumber(1),
  jobs: wholeNumber(1),
  signal: aSignal,
  onProgress: aFunction,
  checksums: aBoolean,
  limits: optionsOf(Object.fromEntries(Object.keys(DEFAULT_LIMITS).map((name) => [name, wholeNumber(0)]))),
  storage: STORAGE_CHECK,
};

const checkOptions = optionsOf(READ_CHECKS);

const withoutUndefined = (options: object): object =>
  Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined));

/** Copies and checks the options of a call, and lays them over `defaults`. */
export function readOptions(given: ReadOptions = {}, defaults: ReadOptions = {}): ReadOptions {
  const options = snapshot(given);
  checkOptions(options, 'options');
  return { ...defaults, ...withoutUndefined(options) };
}

export function limitsOf({ limits }: ReadOptions): Limits {
  return limits ? { ...DEFAULT_LIMITS, ...withoutUndefined(limits) } : DEFAULT_LIMITS;
}
