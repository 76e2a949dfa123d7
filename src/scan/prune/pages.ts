// Finds the rows of a group that can match, by the page index.

import { keyKindOf, pastPrefix } from '../../compute/predicate/keys.js';
import { type Condition, isJunction, type Predicate } from '../../compute/predicate/predicate.js';
import type { KeySet } from '../../compute/predicate/sets.js';
import { intersection, setOfRuns, union } from '../../compute/predicate/sets.js';
import type { ParquetFile } from '../../file/read/file.js';
import type { GroupReader } from '../../file/read/group-reader.js';
import {
  boundsOf,
  hasTrustedOrder,
  plausibleCount,
  type StoredBounds,
  trustedStatistics,
} from '../../file/read/trust.js';
import type { ColumnMetaData } from '../../metadata/footer.js';
import { ColumnIndex, type PageLocation } from '../../metadata/indexes.js';
import type { Range } from '../../parquet/decode/segments.js';
import { type Flaw, flawsOf } from '../../parquet/writers.js';
import type { Leaf } from '../../schema/columns.js';
import { evaluateOnStatistics, type Probe, type ValueStatistics } from './judge.js';

export interface PageStatistics extends ValueStatistics {
  location: PageLocation;
  /** The bounds as the file has them, where they hold as they are. */
  stored?: StoredBounds;
}

/** A column chunk, with all of its metadata. */
interface ChunkWithMeta {
  file: ParquetFile;
  leaf: Leaf;
  meta: ColumnMetaData;
}

/** Undefined without an offset index. A column index that is absent, or contradicts itself, tells nothing. */
export async function readPageStatistics(group: GroupReader, leaf: Leaf): Promise<PageStatistics[] | undefined> {
  const reader = group.chunk(leaf);
  const { columnIndexOffset, columnIndexLength } = reader.chunk;
  const [locations, index] = await Promise.all([
    reader.pages(),
    reader.index(ColumnIndex, columnIndexOffset, columnIndexLength),
  ]);
  const pages = locations && pagesAt(locations, group.rows);
  if (pages && index && isSound(index, pages, leaf)) {
    // The reader's own metadata may leave the statistics out.
    const { file } = group.access;
    const chunk = { file, leaf, meta: file.chunkOf(group.index, leaf).meta! };
    addBounds(chunk, index, pages);
    addCounts(chunk, index, pages);
  }
  return pages;
}

/** Whether all that a column index says is believed as it stands, so that a copy may carry it. */
export function isColumnIndexTrusted(
  chunk: ChunkWithMeta,
  numRows: number,
  locations: PageLocation[],
  index: ColumnIndex | undefined,
): boolean {
  const pages = pagesAt(locations, numRows);
  if (!index || !isSound(index, pages, chunk.leaf) || hasDoubtfulNulls(chunk)) return false;
  addBounds(chunk, index, pages);
  addCounts(chunk, index, pages);
  return pages.every(
    ({ stored, nulls }, i) => (stored || index.nullPages[i]) && nulls === (index.nullCounts?.[i] ?? nulls),
  );
}

function pagesAt(locations: PageLocation[], numRows: number): PageStatistics[] {
  return locations.map((location, i) => ({
    location,
    rows: (locations[i + 1]?.firstRow ?? numRows) - location.firstRow,
  }));
}

function isSound(
  { nullPages, mins, maxes, nullCounts, nanCounts }: ColumnIndex,
  pages: PageStatistics[],
  leaf: Leaf,
): boolean {
  if ([nullPages, mins, maxes, nullCounts, nanCounts].some((list) => list && list.length !== pages.length))
    return false;
  // Some writers mark a page as all null where they only lack its bounds.
  return pages.every(({ rows }, i) => !nullPages[i] || (leaf.maxDef > 0 && (nullCounts?.[i] ?? rows) >= rows));
}

const hasFlaw = ({ file, leaf, meta }: ChunkWithMeta, flaw: Flaw): boolean =>
  flawsOf(file.meta, leaf, meta).includes(flaw);

const hasDoubtfulNulls = (chunk: ChunkWithMeta): boolean => hasFlaw(chunk, 'nullCounts') || hasFlaw(chunk, 'nullPages');

/** Writers that are told to keep no bounds have filled the column index with zeros or empty bytes. */
function isBlank({ mins, maxes }: ColumnIndex, { meta }: ChunkWithMeta): boolean {
  const isZero = (bound: Uint8Array): boolean => bound.every((byte) => byte === 0);
  return !meta.statistics?.max && mins.every(isZero) && maxes.every(isZero);
}

function addBounds(chunk: ChunkWithMeta, index: ColumnIndex, pages: PageStatistics[]): void {
  const { file, leaf } = chunk;
  if (!hasTrustedOrder(file, leaf) || hasFlaw(chunk, 'pageBounds') || isBlank(index, chunk)) return;
  const filled = [...pages.keys()].filter((i) => !index.nullPages[i]);
  const stored = filled.map((i): StoredBounds => [index.mins[i], index.maxes[i]]);
  for (const [at, bounds] of boundsOf(leaf, stored).entries()) {
    if (bounds) Object.assign(pages[filled[at]], { min: bounds[0], max: bounds[1], stored: stored[at] });
  }
  if (keyKindOf(leaf.type) === 'bytes') widenCutMaxima(chunk, pages);
}

/** A maximum that was cut short and not rounded up bounds its page only as the start of a value. */
function widenCutMaxima(chunk: ChunkWithMeta, pages: PageStatistics[]): void {
  const bounded = pages.filter((page): page is PageStatistics & { max: string } => page.max !== undefined);
  const { stored, isMaxCut, max } = trustedStatistics(chunk.file, chunk.leaf, chunk.meta);
  let greatest = '';
  for (const page of bounded) if (page.max > greatest) greatest = page.max;
  // Whoever wrote the file, a page's maximum was cut short if it is a prefix of the chunk's maximum.
  const isCutShown = stored && !isMaxCut && max !== greatest && (max as string).startsWith(greatest);
  const areAllCut = isCutShown || hasFlaw(chunk, 'cutMaxima');
  if (!areAllCut && !hasFlaw(chunk, 'cutHighestMaxima')) return;
  for (const page of bounded) {
    const ceiling = pastPrefix(page.max);
    if (areAllCut || (ceiling === undefined && page.max !== ''))
      Object.assign(page, { max: ceiling, stored: undefined });
  }
}

function addCounts(chunk: ChunkWithMeta, index: ColumnIndex, pages: PageStatistics[]): void {
  const isFlat = chunk.leaf.maxRep === 0;
  const hasNulls = !hasDoubtfulNulls(chunk);
  for (const [i, page] of pages.entries()) {
    const most = isFlat ? page.rows : Infinity;
    if (hasNulls)
      page.nulls = isFlat && index.nullPages[i] ? page.rows : plausibleCount(most - 1, index.nullCounts?.[i]);
    page.nans = plausibleCount(most, index.nanCounts?.[i]);
  }
}

export interface RowVerdict {
  /** The rows that may match, and those of them that are known to. */
  possible: RowSet;
  certain: RowSet;
}

export const rowsUpTo = (end: number): RowSet => setOfRuns([[0, end]]);

export function judgePages(
  predicate: Predicate,
  numRows: number,
  probes: readonly Probe[],
  statistics: ReadonlyMap<Leaf, PageStatistics[] | undefined>,
): RowVerdict {
  const known = new Map<Condition, RowVerdict>();
  for (const probe of probes) {
    const pages = statistics.get(probe.leaf);
    if (!pages) continue;
    const [possible, certain]: Range[][] = [[], []];
    for (const page of pages) {
      const answer = evaluateOnStatistics(probe, page);
      const rows: Range = [page.location.firstRow, page.location.firstRow + page.rows];
      if (answer !== false) possible.push(rows);
      if (answer) certain.push(rows);
    }
    known.set(probe.test, { possible: setOfRuns(possible), certain: setOfRuns(certain) });
  }
  const unknown = { possible: rowsUpTo(numRows), certain: rowsUpTo(0) };
  function verdictOf(part: Predicate): RowVerdict {
    if (typeof part === 'boolean') return unknown;
    if (!isJunction(part)) return part.kind === 'some' ? verdictOf(part.element) : (known.get(part) ?? unknown);
    const verdicts = part.parts.map(verdictOf);
    const join = (side: keyof RowVerdict): RowSet =>
      (part.kind === 'and' ? intersection : union)(verdicts.map((verdict) => verdict[side]));
    return { possible: join('possible'), certain: join('certain') };
  }
  return verdictOf(predicate);
}

/** Rows of a group. It holds none below 0, so each of its runs has two ends. */
export type RowSet = KeySet<number>;
