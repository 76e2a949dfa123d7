// Cuts a read into pieces that other processes can do, and makes a source of such a piece again.

import { InlayError } from '../../base/errors.js';
import { anArray, anObject, aString, optionsOf, wholeNumber } from '../../base/options.js';
import type { Where } from '../../compute/predicate/where.js';
import type { ParquetFile } from '../../file/read/file.js';
import { fileChanged } from '../../io/changed.js';
import { withoutSecrets } from '../../io/remote/private-urls.js';
import type { Address } from '../../io/store.js';
import { crc32Of } from '../../kernel/checksum.js';
import { explainEach } from '../../scan/explain-files.js';
import { READ_CHECKS, type ReadOptions } from '../../scan/options.js';
import type { Planner } from '../../scan/planner.js';
import { printSchema } from '../../schema/print.js';
import { resolveSchema } from '../../schema/schema.js';
import { Timestamp } from '../../values/timestamp.js';
import type { DatasetFile } from '../dataset-file.js';
import { isSplit, type Split } from '../input.js';

/** By default a split takes this share of the data, and at most this many bytes. */
const SHARE = 1 / 64;
const MOST_BYTES = 2 ** 27;

const checkSplit = optionsOf({
  file: aString,
  rowGroups: READ_CHECKS.rowGroups,
  rows: wholeNumber(0),
  bytes: wholeNumber(0),
  fileSize: wholeNumber(0),
  footerChecksum: wholeNumber(0),
  table: optionsOf({ location: aString, snapshot: READ_CHECKS.snapshot }),
  schema: aString,
  partition: (partition, name) => {
    anObject(partition, name);
    for (const [key, text] of Object.entries(partition as object)) if (text !== null) aString(text, `${name}.${key}`);
  },
  columns: anArray,
  exclude: anArray,
  rename: READ_CHECKS.rename,
  filters: anArray,
});

const mapValues = (object: object, map: (value: unknown) => unknown): object =>
  Array.isArray(object)
    ? object.map(map)
    : Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value)]));

/** JSON has no bigint, NaN, Date or bytes, so a filter's values become texts such as `bigint:7`. */
function toTagged(value: unknown): unknown {
  if (value instanceof Timestamp) return `timestamp:${value.epochNanoseconds}`;
  if (value instanceof Date) return `date:${value.getTime()}`;
  if (value instanceof Uint8Array) return `bytes:${value.join()}`;
  if (value === null || typeof value === 'boolean') return value;
  if (typeof value !== 'object') return `${typeof value}:${value}`;
  return mapValues(Symbol.iterator in value ? [...(value as Iterable<unknown>)] : value, toTagged);
}

const PARSERS_BY_TAG = new Map<string, (text: string) => unknown>([
  ['string', (text) => text],
  ['number', Number],
  ['bigint', BigInt],
  ['date', (text) => new Date(Number(text))],
  ['timestamp', (text) => new Timestamp(BigInt(text))],
  ['bytes', (text) => Uint8Array.from(text ? text.split(',') : [], Number)],
]);

function fromTagged(value: unknown): unknown {
  if (typeof value !== 'string') return value && typeof value === 'object' ? mapValues(value, fromTagged) : value;
  const [, type, text] = /^(\w+):(.*)$/s.exec(value) ?? [];
  try {
    return PARSERS_BY_TAG.get(type)!(text);
  } catch {
    throw new InlayError('invalid-option', "the split's filter is not as `splits` made it");
  }
}

/** Every store brings this much of a file with its first read. */
const TAIL_BYTES = 2 ** 16;

/** A footer holds the sizes and bounds of every column, so it tells apart versions that have one size and row count. */
function footerChecksum({ trailer: { tail, size, footerStart } }: ParquetFile): number {
  return crc32Of([tail.bytes.subarray(-Math.min(size - footerStart, TAIL_BYTES))]) >>> 0;
}

export const splitLocationOf = ({ store, location }: Address): string =>
  withoutSecrets(store.absolute?.(location) ?? location);

export async function planSplits(planner: Planner, options: ReadOptions, size?: number): Promise<Split[]> {
  const { catalog } = planner;
  const { schema, where, offset, limit, exclude, rename } = options;
  if (size !== undefined) wholeNumber(1)(size, 'splitSize');
  if (offset !== undefined || limit !== undefined || options.orderBy !== undefined) {
    throw new InlayError(
      'invalid-option',
      'splits are whole row groups, so they take no offset or limit, and cannot be sorted',
    );
  }
  const columns = options.columns ?? (schema && resolveSchema(schema).fields.map(({ name }) => name));
  const filters = where === undefined ? catalog.filters : [...catalog.filters, where];
  const { table } = catalog;
  const common = {
    ...(table && { table: { ...table, location: withoutSecrets(table.location) } }),
    ...(columns && { columns: structuredClone(columns) }),
    ...(exclude && { exclude: structuredClone(exclude) }),
    ...(rename && { rename: { ...rename } }),
    ...(filters.length > 0 && { filters: filters.map(toTagged) }),
  };
  const whole = printSchema(catalog.type, true);
  const found = await explainEach(planner, async ({ groups }, { file: member }) => {
    if (!member.address) {
      throw new InlayError('invalid-option', 'only a file with a path or URL can be split', { file: member.name });
    }
    const wanted = groups.filter((group) => !group.skippedBy);
    if (wanted.length === 0) return [];
    const isPlain = table || (!member.partition?.size && printSchema(member.outline!.type, true) === whole);
    const file = splitLocationOf(member.address);
    const own = {
      fileSize: member.size!,
      ...(!member.summarized && { footerChecksum: footerChecksum(await member.open(options.signal)) }),
      ...(!isPlain && { schema: whole, partition: Object.fromEntries(member.partition ?? []) }),
    };
    return wanted.map(
      ({ index, rows, bytes }): Split => ({
        file,
        rowGroups: [index],
        rows: rows.total,
        bytes: bytes.total,
        ...own,
        ...common,
      }),
    );
  });
  const pieces = (await Promise.all(found)).flat();
  const most = size ?? Math.min(MOST_BYTES, SHARE * pieces.reduce((total, { bytes }) => total + bytes, 0));
  const splits: Split[] = [];
  for (const piece of pieces) {
    const last = splits.at(-1);
    const goesOn = last?.file === piece.file && last.rowGroups.at(-1)! < piece.rowGroups[0];
    if (goesOn && last.bytes + piece.bytes <= most) {
      last.rowGroups.push(...piece.rowGroups);
      last.rows += piece.rows;
      last.bytes += piece.bytes;
    } else splits.push(piece);
  }
  return splits;
}

/** The options of a read of splits, with their schema and columns unless it has its own; and their filters. */
export function withSplits(inputs: readonly unknown[], options: ReadOptions): [ReadOptions, Where[]] {
  const splits = inputs.filter(isSplit);
  for (const split of splits) checkSplit(split, 'split');
  const kinds = new Set(
    splits.map(({ columns, exclude, rename, filters, table }) =>
      JSON.stringify([columns, exclude, rename, filters, table]),
    ),
  );
  if (splits.length < inputs.length || kinds.size > 1) {
    throw new InlayError('invalid-option', 'a list that holds splits must hold only those of one call of `splits`');
  }
  const [{ columns, exclude, rename, filters = [] }] = splits;
  const own = options.schema === undefined && {
    schema: splits.find((split) => split.schema)?.schema,
    columns: options.columns ?? columns,
    exclude: options.exclude ?? exclude,
    rename: options.rename ?? rename,
  };
  return [{ ...options, ...own }, filters.map(fromTagged) as Where[]];
}

/** Narrows a file to a split's row groups, unless it has changed since. */
export async function confineToSplit(member: DatasetFile, split: Split, signal?: AbortSignal): Promise<DatasetFile> {
  await member.readFooter(signal);
  member.partition = new Map(Object.entries(split.partition ?? {}));
  member.groups = [...new Set(split.rowGroups)].sort((a, b) => a - b);
  const rows = member.groups.reduce((total, group) => total + member.outline!.groupRows[group], 0);
  const checksum = footerChecksum(await member.open(signal));
  if (
    checksum !== (split.footerChecksum ?? checksum) ||
    rows !== (split.rows ?? rows) ||
    Number.isNaN(rows) ||
    member.size !== (split.fileSize ?? member.size)
  ) {
    throw fileChanged(member.name, 'the file has changed since it was split');
  }
  return member;
}
