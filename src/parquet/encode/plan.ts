// Everything about a file that its schema and options settle, checked before any row is encoded.

import { budget } from '#host/memory';
import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { aBoolean, anObject, type Check, expecting, wholeNumber } from '../../base/options.js';
import { noSuchColumn } from '../../base/suggest.js';
import {
  type FullSortKey,
  keyOfField,
  type OrderBy,
  someSortKeys,
  sortFieldsOf,
  spelledOut,
} from '../../compute/sort/order-by.js';
import type { SortingColumn } from '../../metadata/footer.js';
import type { SchemaElement } from '../../metadata/schema-element.js';
import type { ColumnNode, Leaf } from '../../schema/columns.js';
import { printRequired } from '../../schema/print.js';
import { storedSchema } from '../../schema/to-elements.js';
import type { StructType } from '../../schema/types.js';
import { orderOf } from './order.js';
import {
  type ChunkSettings,
  COLUMN_CHECK,
  type ColumnOptions,
  PAGE_CHECKS,
  type PageOptions,
  SHARED_CHECKS,
  type SharedOptions,
  settingsOfAll,
} from './settings.js';

export interface FileOptions extends SharedOptions, PageOptions {
  /** Rows in a row group. By default 1,048,576, or fewer where that many pass 64 MiB. */
  rowGroupSize?: number;
  /** Bytes of values, before encoding and compression, at which a row group ends. At most 512 MiB count. */
  rowGroupBytes?: number;
  keyValues?: Readonly<Record<string, string>>;
  /** Records between the row groups, from which `recover` rebuilds a lost footer. Written unless this is false. */
  checkpoints?: boolean;
  /** The order that the rows are already in. It is checked, and recorded in the file. */
  sortedBy?: OrderBy;
  /** Sorts the rows, and records their order in the file. */
  orderBy?: OrderBy;
  /** By name. A nested field's name has dots, and a struct's options hold for all its fields. */
  columns?: Readonly<Record<string, ColumnOptions>>;
}

const eachValue =
  (check: Check): Check =>
  (object, name) => {
    anObject(object, name);
    for (const [key, value] of Object.entries(object as object))
      if (value !== undefined) check(value, `${name}.${key}`);
  };

const wholeText = expecting(
  'text with no lone surrogate',
  (value) => typeof value === 'string' && value.isWellFormed(),
);

export const FILE_CHECKS: Record<keyof FileOptions, Check> = {
  ...SHARED_CHECKS,
  ...PAGE_CHECKS,
  rowGroupSize: wholeNumber(1),
  rowGroupBytes: wholeNumber(1),
  checkpoints: aBoolean,
  keyValues: (pairs, name) => {
    eachValue(wholeText)(pairs, name);
    for (const key of Object.keys(pairs as object)) wholeText(key, `a key of ${name}`);
  },
  sortedBy: someSortKeys,
  orderBy: someSortKeys,
  columns: eachValue(COLUMN_CHECK),
};

export interface FilePlan {
  /** The type of the vectors that the file takes. */
  type: StructType;
  elements: SchemaElement[];
  root: ColumnNode;
  leaves: Leaf[];
  /** For each leaf. */
  settings: ChunkSettings[];
  sortingColumns?: SortingColumn[];
  keyValues: Readonly<Record<string, string>>;
  checkpointKeyValues?: Readonly<Record<string, string>>;
  version: number;
  checksums?: boolean;
  checkpoints?: boolean;
  /** A row group ends with the row that reaches either. */
  groupRows: number;
  groupBytes: number;
}

export const GROUP_ROWS = 2 ** 20;
/**
 * A sorted file is usually for lookups, and a lookup reads its row group's dictionaries whole. So its groups are
 * smaller.
 */
const SORTED_GROUP_ROWS = 2 ** 17;
export const GROUP_BYTES = budget(2 ** 26);
/** With very many columns, a row group grows so that its chunks are not tiny. */
const LEAST_CHUNK_BYTES = 2 ** 16;
/** A chunk must fit in kernel memory several times over, whatever `rowGroupSize` asks. */
const MOST_GROUP_BYTES = 2 ** 29;
/** Under `rowGroupBytes`, for the same reason: encoding takes memory for each row, however narrow. */
const MOST_GROUP_ROWS = 2 ** 24;

export function planFile(type: StructType, options: FileOptions): FilePlan {
  if (type.fields.length === 0) {
    throw new InlayError('invalid-schema', 'there are no columns to write; where there may be no rows, give a schema');
  }
  const { elements, root, leaves } = storedSchema(type);
  const own = columnOptions(leaves, options.columns ?? {});
  const sortingColumns = spelledOut(recordedOrder(type, options)).map((key) => sortingColumn(leaves, key));
  const wideBytes = Math.max(GROUP_BYTES, leaves.length * LEAST_CHUNK_BYTES);
  const { rowGroupSize, rowGroupBytes } = options;
  const usualRows = sortingColumns.length > 0 ? SORTED_GROUP_ROWS : GROUP_ROWS;
  const usualBytes = rowGroupSize ? MOST_GROUP_BYTES : Math.min(wideBytes, budget(MOST_GROUP_BYTES));
  return {
    type,
    elements,
    root,
    leaves,
    settings: settingsOfAll(leaves, options, own),
    sortingColumns: sortingColumns.length > 0 ? sortingColumns : undefined,
    keyValues: keyValuesOf({}, options.keyValues),
    version: options.pageVersion ?? 1,
    checksums: options.checksums,
    checkpoints: options.checkpoints,
    groupRows: rowGroupSize ?? (rowGroupBytes ? MOST_GROUP_ROWS : usualRows),
    groupBytes: Math.min(rowGroupBytes ?? usualBytes, MOST_GROUP_BYTES),
  };
}

/** A Table's own entries, with the options' on top. An option's undefined value drops the entry. */
export function keyValuesOf(
  carried: FileOptions['keyValues'],
  given: FileOptions['keyValues'],
): Record<string, string> {
  return Object.fromEntries(Object.entries({ ...carried, ...given }).filter(([, value]) => value !== undefined));
}

/** Each leaf's options, if any are given: those of the groups above it, then its own. */
function columnOptions(leaves: Leaf[], columns: Readonly<Record<string, ColumnOptions>>): ColumnOptions[] | undefined {
  const unused = new Set(Object.keys(columns));
  if (unused.size === 0) return undefined;
  const options = leaves.map(({ name, path }) => {
    const merged: ColumnOptions = {};
    for (let end = path[0].length; end <= name.length; end++) {
      const group = name.slice(0, end);
      if ((end < name.length && name[end] !== '.') || !Object.hasOwn(columns, group)) continue;
      unused.delete(group);
      Object.assign(merged, columns[group]);
    }
    return merged;
  });
  for (const name of unused)
    throw noSuchColumn(
      name,
      leaves.flatMap((leaf) => [leaf.name, leaf.path[0]]),
    );
  return options;
}

/** `sortedBy`, or else the keys of `orderBy` up to the first that the format cannot record. */
export function recordedOrder(type: StructType, { sortedBy, orderBy = [] }: FileOptions): OrderBy {
  const fields = sortFieldsOf(type, orderBy);
  const end = fields.findIndex((field) => field.type.kind === 'int96');
  return sortedBy ?? fields.slice(0, end < 0 ? undefined : end).map(keyOfField);
}

function sortingColumn(leaves: Leaf[], { column: given, descending, nullsFirst }: FullSortKey): SortingColumn {
  const column = [given].flat().join('.');
  const named = leaves.filter(({ name }) => name === column);
  const leaf = named.find(({ path }) => path.length === [given].flat().length) ?? named[0];
  if (!leaf)
    throw noSuchColumn(
      column,
      leaves.map(({ name }) => name),
    );
  if (leaf.maxRep > 0 || orderOf(leaf) === undefined) {
    const what = leaf.maxRep > 0 ? 'a list or map' : printRequired(leaf.type);
    throw new InlayError(
      'invalid-option',
      `${optionName('sortedBy')} cannot name it: the format gives ${what} no order`,
      { column },
    );
  }
  return { column: leaf.index, descending, nullsFirst };
}
