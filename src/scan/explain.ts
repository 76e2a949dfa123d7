// Says what a read would take and skip, from the footer and the indexes alone.
import { setOfRuns } from '../compute/predicate/sets.js';
import type { FileAccess } from '../file/read/file-access.js';
import { GroupReader } from '../file/read/group-reader.js';
import { PageType } from '../metadata/constants.js';
import { chunkRange } from '../metadata/footer.js';
import type { Range } from '../parquet/decode/segments.js';
import { sizeOf } from '../parquet/decode/segments.js';
import { selectsAny } from '../parquet/decode/selection.js';
import type { Leaf } from '../schema/columns.js';
import { type FileRequest, type GroupVerdict, groupVerdicts, type SkipReason } from './prune/groups.js';
import { testedLeaves } from './prune/leaves.js';
import { rangesOf, selectionOf, stretchesOf } from './prune/stretches.js';

export interface Tally {
  read: number;
  skipped: number;
  total: number;
}

/** `read` is the most that a read takes: once it has tested the rows, it may pass over more pages. */
export interface Tallies {
  rows: Tally;
  /** Data pages, of the chunks for which the file tells their number. */
  pages: Tally;
  /** Of column chunks as they are stored, and of every column, wanted or not. */
  bytes: Tally;
}

export interface PageExplanation {
  offset: number;
  size: number;
  /** In its row group. */
  firstRow: number;
  isRead: boolean;
}

export interface ColumnExplanation extends Omit<Tallies, 'rows'> {
  name: string;
  isTested: boolean;
  isReturned: boolean;
  /** Where the chunk starts in the file, and the parts of it that are read. */
  offset: number;
  byteRanges: Range[];
  /** For a chunk that is read and has an offset index. */
  pageIndex?: PageExplanation[];
}

export interface RowGroupExplanation extends Tallies {
  index: number;
  /** Absent if any of it is needed. */
  skippedBy?: SkipReason | 'rowGroups' | 'offset' | 'limit';
  /** The rows of the group that are read, each from a start up to an end. */
  rowRanges: Range[];
  columns: ColumnExplanation[];
}

export interface FileExplanation extends Tallies {
  file: string;
  rowGroups: Tally;
  /** Empty for a file that is ruled out without being opened. */
  groups: RowGroupExplanation[];
}

export interface Explanation extends Tallies {
  /** For an Iceberg table. The files of a skipped manifest count only in `files` and `rows`. */
  manifests?: Tally;
  files: Tally;
  rowGroups: Tally;
  details: FileExplanation[];
}

export const tally = (read: number, total: number): Tally => ({ read, skipped: total - read, total });

function sum<K extends string>(key: K, parts: readonly Record<K, Tally>[]): Tally {
  const of = (side: keyof Tally): number => parts.reduce((total, part) => total + part[key][side], 0);
  return tally(of('read'), of('total'));
}

const sums = (parts: readonly Tallies[]): Tallies => ({
  rows: sum('rows', parts),
  pages: sum('pages', parts),
  bytes: sum('bytes', parts),
});

export function explanationOf(details: FileExplanation[]): Explanation {
  const files = tally(details.filter((file) => file.rowGroups.read > 0).length, details.length);
  return { files, rowGroups: sum('rowGroups', details), ...sums(details), details };
}

/** Like a scan, it uses up the offset and the limit as far as matches are certain. Without a filter, the predicate is true. */
export async function explainFile(access: FileAccess, request: FileRequest): Promise<FileExplanation> {
  const { file } = access;
  const { counter } = request;
  const started = new Map<number, Promise<RowGroupExplanation>>();
  for await (const verdict of groupVerdicts(access, request)) {
    if (counter.isFull) break;
    const ranges = verdict.skippedBy ? [] : wantedRanges(verdict, request);
    const skippedBy = verdict.skippedBy ?? (ranges.length === 0 ? 'offset' : undefined);
    const explained = explainGroup(
      verdict.group,
      request,
      skippedBy,
      ranges,
      testedLeaves(verdict.residual, file.schema.root),
    );
    // A failure is reported below.
    explained.catch(() => {});
    started.set(verdict.group.index, explained);
  }
  const chosen = new Set(request.groups);
  const unread = (index: number): Promise<RowGroupExplanation> =>
    explainGroup(new GroupReader(access, index), request, chosen.has(index) ? 'limit' : 'rowGroups', [], []);
  const indexes = [...file.meta.rowGroups.keys()].filter((index) => file.meta.rowGroups[index].numRows > 0);
  const groups = await Promise.all(indexes.map((index) => started.get(index) ?? unread(index)));
  const rowGroups = tally(groups.filter((group) => !group.skippedBy).length, groups.length);
  return { file: file.name, rowGroups, ...sums(groups), groups };
}

function wantedRanges(verdict: GroupVerdict, { counter }: FileRequest): Range[] {
  const stretches = stretchesOf(verdict, false);
  // Past a row that needs testing, nothing tells where the offset ends.
  if (stretches.some((stretch) => stretch.candidates)) counter.tested++;
  if (counter.tested > 0) return rangesOf(verdict.possible);
  return stretches.flatMap(({ rows: [from, to] }): Range[] => {
    const [start, end] = counter.claim(to - from);
    return start < end ? [[from + start, from + end]] : [];
  });
}

async function explainGroup(
  group: GroupReader,
  { parts, skipping }: FileRequest,
  skippedBy: RowGroupExplanation['skippedBy'],
  rowRanges: Range[],
  tested: readonly Leaf[],
): Promise<RowGroupExplanation> {
  const { file } = group.access;
  const selection = selectionOf(setOfRuns(rowRanges), 0, group.rows);
  const returned = new Set(parts.map((part) => part.leaf));
  async function explainColumn(leaf: Leaf): Promise<ColumnExplanation> {
    const { meta } = file.chunkOf(group.index, leaf);
    const roles = { name: leaf.name, isTested: tested.includes(leaf), isReturned: returned.has(leaf) };
    const chunk = !skippedBy && (roles.isTested || roles.isReturned) ? group.chunk(leaf) : undefined;
    const [locations, byteRanges] = await Promise.all([
      skipping ? chunk?.pages() : undefined,
      chunk?.loadRanges(selection) ?? [],
    ]);
    const pageIndex = locations?.map((page, i) => ({
      ...page,
      isRead: selectsAny(selection, page.firstRow, locations[i + 1]?.firstRow ?? group.rows),
    }));
    const counts = meta?.encodingCounts?.filter(({ pageType }) => pageType !== PageType.dictionary) ?? [];
    const total = pageIndex?.length ?? counts.reduce((pages, { count }) => pages + count, 0);
    const pages = tally(pageIndex?.filter((page) => page.isRead).length ?? (chunk ? total : 0), total);
    const bytes = tally(sizeOf(byteRanges), meta?.compressedSize ?? 0);
    return { ...roles, pages, bytes, offset: meta ? chunkRange(meta)[0] : 0, byteRanges, pageIndex };
  }
  const columns = await Promise.all(file.schema.leaves.map(explainColumn));
  const rows = tally(selection.count, group.rows);
  return {
    index: group.index,
    skippedBy,
    rows,
    pages: sum('pages', columns),
    bytes: sum('bytes', columns),
    rowRanges,
    columns,
  };
}
