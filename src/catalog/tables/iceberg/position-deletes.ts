// Deletes that name rows by their positions in a data file: Parquet files of them, and deletion vectors in Puffin files.
import { keyAt } from '../../../compute/predicate/keys.js';
import type { Key } from '../../../compute/predicate/sets.js';
import { fieldMapping } from '../../../schema/field-ids.js';
import { STRING, structOf } from '../../../schema/types.js';
import { badLog, cachedUnlessFailed } from '../log.js';
import { positionsOf, unframed } from '../roaring.js';
import { parquetFileOf, type TableContext } from './data-files.js';
import { type ContentFile, isCount, type LiveFile } from './manifests.js';
import { metricOf } from './prune.js';
import { keyOfBound, keyOfText } from './values.js';

export const DELETE_FILES_AT_ONCE = 16;

const PATH_ID = 2147483546;
const ROW = structOf([
  { name: 'file_path', id: PATH_ID, type: STRING },
  { name: 'pos', id: 2147483545, type: { kind: 'int', bits: 64, signed: true, nullable: false } },
]);
/** These names are fixed, and not every writer gives them their ids. */
const byName = fieldMapping(ROW, ({ name }, stored) => stored.find((field) => field.name === name));

export class PositionDeletes {
  /** Bounds of the paths of its data files, as keys. */
  readonly first: Key | undefined;
  readonly last: Key | undefined;
  private readonly load = cachedUnlessFailed(() => this.read());

  constructor(
    private readonly table: TableContext,
    readonly entry: LiveFile,
  ) {
    const { referenced_data_file: only, lower_bounds, upper_bounds } = entry.file;
    [this.first, this.last] = [lower_bounds, upper_bounds].map((bounds) =>
      typeof only === 'string' ? keyOfText(only) : keyOfBound(STRING, metricOf(bounds, PATH_ID)),
    );
  }

  mayName(path: Key): boolean {
    return !(path < this.first! || path > this.last!);
  }

  async positionsIn(path: Key): Promise<number[]> {
    return (await this.load()).get(path) ?? [];
  }

  private async read(): Promise<Map<Key, number[]>> {
    const file = parquetFileOf(this.table, this.entry.file);
    file.fieldMapping = byName;
    const byPath = new Map<Key, number[]>();
    for await (const { vector } of this.table.access.batchesOf(file, ROW)) {
      const [paths, positions] = vector.children;
      let own: number[] = [];
      for (let slot = 0; slot < vector.length; slot++) {
        if (slot === 0 || !paths.dictionary || paths.values[slot] !== paths.values[slot - 1]) {
          const path = keyAt(STRING, paths, slot);
          own = byPath.get(path) ?? byPath.set(path, []).get(path)!;
        }
        own.push(Number(positions.values[slot]));
      }
    }
    return byPath;
  }
}

/** The manifest tells where in the Puffin file the vector is, so the file's footer is not needed. */
export async function readDeletionVector({ access, locate }: TableContext, file: ContentFile): Promise<Float64Array> {
  const { content_offset: offset, content_size_in_bytes: length } = file;
  if (!isCount(offset) || !isCount(length))
    throw badLog(access.name, 'a manifest does not say where a deletion vector is');
  const frame = await access.readBytes(locate(file.file_path), { offset, length });
  return positionsOf(unframed(frame), file.record_count, access.limits);
}
