// The options of `convert`, and which side of a conversion each one belongs to.

import { invalidOption } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { aFunction, type Check, expecting, oneOf, optionsOf, wholeNumber } from '../../base/options.js';
import { type OrderBy, spelledOut } from '../../compute/sort/order-by.js';
import { WRITE_CHECKS, type WriteOptions } from '../../file/write/options.js';
import { TEXT_READ_CHECKS, type TextReadOptions } from '../../formats/text/read/options.js';
import { CELL_CHECKS, type CellOptions } from '../../formats/text/write/options.js';
import { READ_CHECKS, type ReadOptions } from '../../scan/options.js';
import type { Schema } from '../../schema/schema.js';
import { VALUE_CHECKS, type ValueOptions } from '../../values/reader.js';
import { FORMAT_NAMES, type Format, type FormatName, hasCells, isTextFormat } from './formats.js';

export interface ConvertProgress {
  /** Text is scanned for its types before it is converted. */
  stage: 'scan' | 'convert';
  /** Rows given to the target so far. */
  rows: number;
  /** Bytes of text read in this stage. */
  bytes?: number;
  /** How far this stage is, from 0 to 1, where that is known. */
  fraction?: number;
}

export interface ConvertOptions
  extends Omit<ReadOptions, 'onProgress' | 'schema' | Exclude<keyof ValueOptions, 'binary' | 'geo'>>,
    Omit<WriteOptions, 'onProgress' | 'columns' | 'json'>,
    TextReadOptions,
    Pick<CellOptions, 'excel' | 'bom' | 'crlf'> {
  /** The formats, where names do not tell them. */
  from?: FormatName;
  to?: FormatName;
  /** Only this many rows: the last of those that the other options leave. */
  tail?: number;
  /** Only this many rows, drawn at random from those that the other options leave. One `seed` always draws the same. */
  sample?: number;
  seed?: number;
  /** The `columns` option of `write`. */
  columnOptions?: WriteOptions['columns'];
  /** For CSV or TSV output. Unless the input has cells too, these may be given on their own. */
  output?: CellOptions;
  /** Is called with the output's schema before any row is written. */
  onSchema?: (schema: Schema) => void;
  onProgress?: (progress: ConvertProgress) => void;
  /**
   * Is called with each of the result's `notes` as it arises. Without it, those about dropped or changed data become
   * warnings.
   */
  onNote?: (note: string) => void;
}

const OWN_CHECKS: Record<string, Check> = {
  from: oneOf(...FORMAT_NAMES),
  to: oneOf(...FORMAT_NAMES),
  tail: wholeNumber(0),
  sample: wholeNumber(0),
  seed: expecting('a whole number', Number.isSafeInteger),
  onSchema: aFunction,
  onProgress: aFunction,
  onNote: aFunction,
};

const checkAll = optionsOf({
  ...CELL_CHECKS,
  ...TEXT_READ_CHECKS,
  ...WRITE_CHECKS,
  ...READ_CHECKS,
  ...OWN_CHECKS,
  orderBy: WRITE_CHECKS.orderBy,
  columnOptions: WRITE_CHECKS.columns,
  output: optionsOf(CELL_CHECKS),
});

export function checkOptions(options: ConvertOptions): void {
  checkAll(options, 'options');
  if (options.sample !== undefined && options.tail !== undefined)
    throw invalidOption('sample', `cannot go with ${optionName('tail')}`);
}

const COMMON = ['jobs', 'signal', 'storage'];
const SELECTION = ['columns', 'exclude', 'rename', 'types', 'where', 'orderBy', 'offset', 'limit'];
const TEXT_IN = Object.keys(TEXT_READ_CHECKS);
const CELLS_OUT = Object.keys(CELL_CHECKS);
const PARQUET_IN = Object.keys(READ_CHECKS).filter((name) => !(name in VALUE_CHECKS) && name !== 'onProgress');
const PARQUET_OUT = [...Object.keys(WRITE_CHECKS), 'columnOptions'].filter(
  (name) => !['columns', 'onProgress', 'checksums', 'json', 'types', 'orderBy'].includes(name),
);

/** The options that each kind of input and output takes. The keys appear in error messages. */
const OPTIONS_BY_SIDE: Record<string, string[]> = {
  'Parquet input': PARQUET_IN,
  'text input': TEXT_IN,
  'Arrow input': [],
  'Parquet output': PARQUET_OUT,
  'Arrow output': ['compression', 'keyValues'],
  'text output': ['compression', 'binary', 'geo', ...CELLS_OUT, 'output'],
};

export interface Sides {
  input: ConvertOptions;
  output: ConvertOptions;
}

const kindOf = (format: Format) => (isTextFormat(format) ? 'text' : format === 'arrow' ? 'Arrow' : 'Parquet');

/** Those of the options that an input of this format takes. */
export function optionsForInput(options: ConvertOptions, from: Format): ConvertOptions {
  const names = [...COMMON, ...SELECTION, ...OPTIONS_BY_SIDE[`${kindOf(from)} input`]];
  return Object.fromEntries(Object.entries(options).filter(([name]) => names.includes(name)));
}

/** Throws for an option that neither side takes. */
export function sidesOf(options: ConvertOptions, from: Format, to: Format | null): Sides {
  // From JSON to CSV, options such as `delimiter` describe the output. `dateFormat` still describes the JSON.
  const inputNames = OPTIONS_BY_SIDE[`${kindOf(from)} input`].filter((name) =>
    from === 'parquet'
      ? name !== 'schema' || to !== 'parquet'
      : hasCells(from) || !hasCells(to) || !CELLS_OUT.includes(name) || name === 'dateFormat',
  );
  const outputNames = (to ? OPTIONS_BY_SIDE[`${kindOf(to)} output`] : []).filter(
    (name) => name === 'raw' || !inputNames.includes(name),
  );
  // These are ignored, not refused, where they have no effect: decryption options for input that is not Parquet, and
  // `encryption: false`.
  const isIgnored = (name: string, value: unknown): boolean =>
    name === 'keys' || name === 'allowPlaintext' ? from !== 'parquet' : name === 'encryption' && value === false;
  const given = Object.entries(options).filter(
    ([name, value]) => value !== undefined && !(name in OWN_CHECKS) && !isIgnored(name, value),
  );
  const pick = (names: string[]): ConvertOptions => Object.fromEntries(given.filter(([name]) => names.includes(name)));
  const sides = { input: pick([...COMMON, ...SELECTION, ...inputNames]), output: pick([...COMMON, ...outputNames]) };
  for (const [name] of given) {
    if (name in sides.input || name in sides.output) continue;
    const takers = Object.keys(OPTIONS_BY_SIDE).filter((side) => OPTIONS_BY_SIDE[side].includes(name));
    throw invalidOption(name, `is only for ${takers.join(' or ') || 'reading JavaScript values'}`);
  }
  return { ...sides, input: { ...sides.input, orderBy: withPartitionsFirst(options) } };
}

export function nameInSource(name: string, rename: NonNullable<ConvertOptions['rename']>): string {
  return Object.keys(rename).find((old) => rename[old] === name) ?? name;
}

/**
 * Sorts by the partition keys first, so that each partition's rows arrive together and make one file. It does not where
 * the order decides which rows are taken.
 */
function withPartitionsFirst({
  orderBy,
  partitionBy = [],
  rename = {},
  offset,
  limit,
  tail,
}: ConvertOptions): OrderBy | undefined {
  if (orderBy === undefined || (offset ?? limit ?? tail) !== undefined) return orderBy;
  return [...[partitionBy].flat().map((name) => nameInSource(name, rename)), ...spelledOut(orderBy)];
}
