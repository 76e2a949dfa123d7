// Where a source's bytes lie, by row group and column, and which of them a filter leaves to read.
import type { ColumnMetadata, Dataset, Explanation, Metadata } from '../../../index.js';
import type { Band, Plan, Storage } from '../questions.js';
import { range, total } from '../spans.js';
import { summarizeColumns } from './summary.js';

const MOST_BANDS = 160;
/** Planning every page of more column chunks than this takes seconds. */
const MOST_PLANNED_CHUNKS = 4000;

/** The length of the folder that all the paths start with. */
function commonFolderLength([first = '', ...others]: readonly string[]): number {
  let folder = first.replace(/[^/\\]*$/, '');
  for (const path of others) while (!path.startsWith(folder)) folder = folder.replace(/[^/\\]*.$/s, '');
  return folder.length;
}

export class StorageMap {
  /** The chunks of each stored column. */
  private readonly stored: ColumnMetadata[][] = [];
  /** For each chunk of each row group, the place of its column in `stored`. */
  private readonly places: number[][];
  private readonly groupsInBand: number;
  private unfiltered: Explanation | undefined;

  constructor(private readonly metadata: Metadata) {
    const known = new Map<string, number>();
    const placeOf = (chunk: ColumnMetadata): number => {
      // A column `a.b` and the field `b` of a struct `a` have one name, and differ in their first step.
      const key = `${chunk.path[0].length} ${chunk.name}`;
      if (!known.has(key)) known.set(key, this.stored.push([]) - 1);
      this.stored[known.get(key)!].push(chunk);
      return known.get(key)!;
    };
    this.places = metadata.rowGroups.map(({ numRows, columns }) => (numRows > 0 ? columns.map(placeOf) : []));
    this.groupsInBand = Math.ceil(metadata.rowGroups.length / MOST_BANDS) || 1;
  }

  /** Adds up bytes, which are given for each chunk of each row group. */
  private banded(bytesOf: (group: number, chunk: number) => number): number[][] {
    const bands: number[][] = [];
    for (const [group, places] of this.places.entries()) {
      if (group % this.groupsInBand === 0) bands.push(this.stored.map(() => 0));
      for (const [chunk, place] of places.entries()) bands.at(-1)![place] += bytesOf(group, chunk);
    }
    return bands;
  }

  private sizeOf(group: number, chunk: number): number {
    return this.metadata.rowGroups[group].columns[chunk].compressedSize ?? 0;
  }

  async describe(): Promise<Storage> {
    const { files = [], rowGroups, size, createdBy } = this.metadata;
    const folderLength = commonFolderLength(files);
    const bands = this.banded((group, chunk) => this.sizeOf(group, chunk)).map((sizes, band): Band => {
      const first = band * this.groupsInBand;
      const groups = rowGroups.slice(first, first + this.groupsInBand);
      const pathAt = (place: number): string => groups.at(place)!.file!.slice(folderLength);
      return {
        groups: [first, first + groups.length - 1],
        files: files.length > 1 ? [pathAt(0), pathAt(-1)] : undefined,
        rows: total(groups.map(({ numRows }) => numRows)),
        sizes,
      };
    });
    return {
      files: files.length,
      size,
      rowGroups: rowGroups.length,
      createdBy,
      isEncrypted: this.stored.some((chunks) => chunks.some(({ encryption }) => encryption)),
      columns: await summarizeColumns(this.stored),
      bands,
    };
  }

  /**
   * For each file, from a row group's index in it to its number over all the files. Files go by their places, since two
   * may have one name. An explanation leaves out empty groups, and the metadata those that are not part of a split.
   */
  private numberGroups({ details }: Explanation): Map<number, number>[] {
    const { rowGroups } = this.metadata;
    const numbers = range(0, rowGroups.length).filter((number) => rowGroups[number].numRows > 0);
    let next = 0;
    return details.map(({ groups }) => {
      const own = groups.filter(({ skippedBy }) => skippedBy !== 'rowGroups');
      return new Map(own.map(({ index }) => [index, numbers[next++]]));
    });
  }

  async plan(dataset: Dataset, where: string, signal: AbortSignal): Promise<Plan> {
    const chunks = this.stored.flat();
    // The pages of a column whose key is missing cannot be planned.
    const isEstimated = chunks.length > MOST_PLANNED_CHUNKS || chunks.some(({ codec }) => codec === undefined);
    const explanation = await dataset.explain({ where, columns: isEstimated ? [] : undefined, signal });
    // A file that is ruled out unopened lists no row groups, so those after it could not be numbered.
    const isComplete = explanation.details.every(({ groups }) => groups.length > 0);
    const numbers = this.numberGroups(
      isComplete ? explanation : (this.unfiltered ??= await dataset.explain({ columns: [], signal })),
    );
    const needed = new Map(
      explanation.details.flatMap(({ groups }, file) =>
        groups.filter(({ skippedBy }) => !skippedBy).map((group) => [numbers[file].get(group.index)!, group] as const),
      ),
    );
    const read = this.banded((number, chunk) => {
      const group = needed.get(number);
      if (!group) return 0;
      if (!isEstimated) return group.columns[chunk].bytes.read;
      return Math.ceil((this.sizeOf(number, chunk) * group.rows.read) / group.rows.total);
    });
    return { read, skippedGroups: this.places.length - needed.size, isEstimated };
  }
}
