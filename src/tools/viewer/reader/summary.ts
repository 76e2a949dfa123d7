// What the footers say of each stored column, over all the row groups.

import { isBefore, sortKey } from '../../../base/bound-order.js';
import { type ColumnMetadata, Table } from '../../../index.js';
import { rowTexts } from '../cell-text.js';
import type { ColumnSummary } from '../questions.js';
import { total } from '../spans.js';

interface Bound {
  value: unknown;
  type: string;
}

/** Decimals, dates and times are read as the text that is printed. Text and bytes may be cut, and then fit no narrower type. */
function printableType({ value, type }: Bound): string {
  return value instanceof Uint8Array ? 'bytes' : typeof value === 'string' ? 'string' : type;
}

/** The bounds are printed together, as the columns of one row, since a table may have thousands. */
async function textsOf(bounds: Bound[]): Promise<string[]> {
  if (bounds.length === 0) return [];
  const row = Object.fromEntries(bounds.map(({ value }, i) => [`c${i}`, value]));
  const schema = Object.fromEntries(bounds.map((bound, i) => [`c${i}`, printableType(bound)]));
  return (await rowTexts(Table.fromRows([row], { schema })))[0] as string[];
}

function rangeOf(chunks: ColumnMetadata[]): { bounds: Bound[]; isExact: boolean } | undefined {
  const filled = chunks.filter(({ statistics, numValues }) => !statistics || statistics.nullCount !== numValues);
  if (filled.length === 0 || filled.some(({ statistics: s }) => s?.min === undefined || s.max === undefined)) return;
  const keyed = (side: 'min' | 'max') =>
    filled.map(({ statistics, type }) => ({ ...statistics, type, key: sortKey(statistics![side], type) }));
  const least = keyed('min').reduce((a, b) => (isBefore(b.key, a.key) ? b : a));
  const most = keyed('max').reduce((a, b) => (isBefore(a.key, b.key) ? b : a));
  return {
    bounds: [
      { value: least.min, type: least.type },
      { value: most.max, type: most.type },
    ],
    isExact: least.isMinExact !== false && most.isMaxExact !== false,
  };
}

function summaryOf(chunks: ColumnMetadata[], range: ColumnSummary['range']): ColumnSummary {
  const nulls = total(chunks.map(({ statistics }) => statistics?.nullCount ?? Number.NaN));
  return {
    name: chunks[0].name,
    field: chunks[0].path[0],
    codecs: [...new Set(chunks.map(({ codec }) => (codec === 'none' ? 'uncompressed' : (codec ?? 'encrypted'))))],
    encodings: [...new Set(chunks.flatMap(({ encodings }) => encodings ?? []))],
    size: total(chunks.map((chunk) => chunk.compressedSize ?? 0)),
    uncompressedSize: total(chunks.map((chunk) => chunk.uncompressedSize ?? 0)),
    nulls: Number.isNaN(nulls) ? undefined : nulls,
    range,
  };
}

/** `stored` has the chunks of each stored column. */
export async function summarizeColumns(stored: ColumnMetadata[][]): Promise<ColumnSummary[]> {
  const columns = stored.map((chunks) => ({ chunks, range: rangeOf(chunks) }));
  const texts = await textsOf(columns.flatMap(({ range }) => range?.bounds ?? []));
  let next = 0;
  return columns.map(({ chunks, range }) =>
    summaryOf(chunks, range && { min: texts[next++], max: texts[next++], isExact: range.isExact }),
  );
}
