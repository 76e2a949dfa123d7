// What the footers say of each stored column, over all the row groups.
import type { ColumnMetadata, Metadata, Timestamp } from '../index.js';
import { cellText } from './cell-text.js';

export interface ColumnSummary {
  name: string;
  /** The top-level column that it is, or is part of. */
  field: string;
  codecs: string[];
  encodings: string[];
  size: number;
  uncompressedSize: number;
  /** These two are absent unless every row group tells. */
  nulls?: number;
  range?: { min: string; max: string; isExact: boolean };
}

export const total = (numbers: readonly number[]): number => numbers.reduce((sum, number) => sum + number, 0);

const DECIMAL_PLACES = 76;

/** Numbers that order as the bound does in its column. */
function sortKey(bound: unknown, type: string): ArrayLike<number | bigint> {
  if (bound instanceof Uint8Array) return bound;
  if (bound instanceof Date) return [(bound as Timestamp).epochNanoseconds ?? BigInt(bound.getTime()) * 1_000_000n];
  if (typeof bound !== 'string') return [bound as number];
  if (type.startsWith('decimal')) {
    const [whole, fraction = ''] = bound.split('.');
    return [BigInt(whole + fraction.padEnd(DECIMAL_PLACES, '0'))];
  }
  if (type.startsWith('date')) return bound.split(/(?<=\d)-/).map(Number);
  return new TextEncoder().encode(bound);
}

function isBefore(a: ArrayLike<number | bigint>, b: ArrayLike<number | bigint>): boolean {
  for (let i = 0; i < a.length && i < b.length; i++) if (a[i] < b[i] || a[i] > b[i]) return a[i] < b[i];
  return a.length < b.length;
}

function rangeOf(chunks: ColumnMetadata[]): ColumnSummary['range'] {
  const filled = chunks.filter(({ statistics, numValues }) => !statistics || statistics.nullCount !== numValues);
  if (filled.length === 0 || filled.some(({ statistics: s }) => s?.min === undefined || s.max === undefined)) return;
  const keyed = (side: 'min' | 'max') =>
    filled.map(({ statistics, type }) => ({ ...statistics, type, key: sortKey(statistics![side], type) }));
  const least = keyed('min').reduce((a, b) => (isBefore(b.key, a.key) ? b : a));
  const most = keyed('max').reduce((a, b) => (isBefore(a.key, b.key) ? b : a));
  return {
    min: cellText(least.min, least.type)!,
    max: cellText(most.max, most.type)!,
    isExact: least.isMinExact !== false && most.isMaxExact !== false,
  };
}

function summaryOf(chunks: ColumnMetadata[]): ColumnSummary {
  const nulls = total(chunks.map(({ statistics }) => statistics?.nullCount ?? Number.NaN));
  return {
    name: chunks[0].name,
    field: chunks[0].path[0],
    codecs: [...new Set(chunks.map(({ codec }) => (codec === 'none' ? 'uncompressed' : (codec ?? 'encrypted'))))],
    encodings: [...new Set(chunks.flatMap(({ encodings }) => encodings ?? []))],
    size: total(chunks.map((chunk) => chunk.compressedSize ?? 0)),
    uncompressedSize: total(chunks.map((chunk) => chunk.uncompressedSize ?? 0)),
    nulls: Number.isNaN(nulls) ? undefined : nulls,
    range: rangeOf(chunks),
  };
}

export function summarizeColumns({ rowGroups }: Metadata): ColumnSummary[] {
  const byName = new Map<string, ColumnMetadata[]>();
  for (const chunk of rowGroups.flatMap((group) => (group.numRows > 0 ? group.columns : []))) {
    if (!byName.get(chunk.name)?.push(chunk)) byName.set(chunk.name, [chunk]);
  }
  return [...byName.values()].map(summaryOf);
}
