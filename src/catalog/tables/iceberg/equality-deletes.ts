// Equality deletes name rows by the values of some columns. They become positions when a data file is first read, by
// a scan of just those columns, which the table need no longer have.
import { InlayError } from '../../../base/errors.js';
import { matchingSlots } from '../../../compute/predicate/evaluate.js';
import { keyAt, successor } from '../../../compute/predicate/keys.js';
import { junction, nullTest, type Predicate, valueTest } from '../../../compute/predicate/predicate.js';
import { type Key, setOfRuns } from '../../../compute/predicate/sets.js';
import { mapConcurrently } from '../../../exec/concurrent.js';
import { type Field, type LeafType, orNull, type StructType, structOf } from '../../../schema/types.js';
import { extractField } from '../../../vector/fields.js';
import { isValid, type Vector } from '../../../vector/vector.js';
import { badLog, cachedUnlessFailed } from '../log.js';
import type { Long } from './avro-values.js';
import { FilesOfType, type TableContext } from './data-files.js';
import type { LiveFile } from './manifests.js';
import type { Partition } from './partitions.js';
import { DELETE_FILES_AT_ONCE } from './position-deletes.js';
import { textOfKeys } from './values.js';

/** A Map holds no more. */
const MOST_KEYS = 2 ** 24;

/** Adds the last of `fields` to a struct, inside those before it. Ids stand for names, which may have been used twice. */
function addField(struct: StructType, [field, ...inner]: Field[]): void {
  const name = `${field.name} (field ${field.id})`;
  let own = struct.fields.find(({ id }) => id === field.id);
  if (!own)
    struct.fields.push((own = { ...field, name, type: inner.length > 0 ? structOf([], true) : orNull(field.type) }));
  if (inner.length > 0) addField(own.type as StructType, inner);
}

function pathOf(struct: StructType, [field, ...inner]: Field[]): string[] {
  const { name, type } = struct.fields.find(({ id }) => id === field.id)!;
  return [name, ...(inner.length > 0 ? pathOf(type as StructType, inner) : [])];
}

/** The columns by which some delete files name rows. */
export class DeleteColumns {
  readonly files: FilesOfType;
  readonly columns: { path: string[]; type: LeafType }[];

  constructor(
    readonly table: TableContext,
    ids: readonly number[],
  ) {
    const row = structOf([]);
    this.columns = ids.map((id) => {
      const column = table.schemas.latestColumn(id);
      if (!column) throw badLog(table.access.name, `rows are deleted by the field ${id}, which no schema has`);
      addField(row, column.fields);
      return { path: pathOf(row, column.fields), type: column.type };
    });
    this.files = new FilesOfType(table, row);
  }

  /** Gives a function for the keys in each slot of some rows. */
  keysIn(rows: Vector): (slot: number) => (Key | null)[] {
    const vectors = this.columns.map(({ path }) => extractField(this.files.type, path).cut(rows));
    return (slot) =>
      vectors.map((vector, i) => (isValid(vector, slot) ? keyAt(this.columns[i].type, vector, slot) : null));
  }
}

interface DeletedKeys {
  /** The sequence number of the last delete of each key. */
  sequences: Map<string, Long>;
  /** Holds for every deleted row. It tests each column alone, which is fast, so it may hold for other rows too. */
  candidates: Predicate;
}

function isAmong(path: string[], type: LeafType, values: Set<Key | null>): Predicate {
  const keys = [...values].filter((key): key is Key => key !== null && !Number.isNaN(key));
  const set = setOfRuns(keys.map((key) => [key, successor(key)]));
  return junction('or', [valueTest(path, type, set, values.has(Number.NaN)), values.has(null) && nullTest(path, true)]);
}

/** The delete files of one partition that name rows by the same columns. */
export class EqualityDeletes {
  private readonly entries: LiveFile[] = [];
  lastSequence: Long = -1;
  private readonly load = cachedUnlessFailed(() => this.readKeys());

  constructor(
    private readonly by: DeleteColumns,
    private readonly partition: Partition,
  ) {}

  add(entry: LiveFile): void {
    this.entries.push(entry);
    if (entry.sequence > this.lastSequence) this.lastSequence = entry.sequence;
  }

  async positionsIn({ file, sequence }: LiveFile, partition: Partition): Promise<number[]> {
    const { by } = this;
    const { files } = by;
    const { sequences, candidates } = await this.load();
    const positions: number[] = [];
    if (files.judge(candidates, partition.ranges, file) === false) return positions;
    let start = 0;
    for await (const { vector } of by.table.access.batchesOf(files.describe(file, partition), files.type)) {
      const keysAt = by.keysIn(vector);
      for (const slot of matchingSlots(candidates, files.type, vector))
        if (sequences.get(textOfKeys(keysAt(slot)))! > sequence) positions.push(start + slot);
      start += vector.length;
    }
    return positions;
  }

  private async readKeys(): Promise<DeletedKeys> {
    const { files, columns, table } = this.by;
    const sequences = new Map<string, Long>();
    const values = columns.map(() => new Set<Key | null>());
    await mapConcurrently(this.entries, DELETE_FILES_AT_ONCE, async ({ file: entry, sequence }) => {
      const file = files.describe(entry, this.partition);
      // A column that is not there would read as null, and delete other rows.
      const { fields } = (await file.open(table.access.signal)).schema.type;
      const absent = files.type.fields.find(
        ({ name }) => !file.constants.has(name) && !fields.some((one) => one.name === name),
      );
      if (absent) throw badLog(file.name, `the delete file lacks the column ${absent.name}`);
      for await (const { vector } of table.access.batchesOf(file, files.type)) {
        if (sequences.size + vector.length > MOST_KEYS) {
          const reason = `a partition has equality deletes of more than ${MOST_KEYS} keys; compact the table first`;
          throw new InlayError('limit', reason, { file: table.access.name });
        }
        const keysAt = this.by.keysIn(vector);
        for (let slot = 0; slot < vector.length; slot++) {
          const keys = keysAt(slot);
          const text = textOfKeys(keys);
          if (!(sequences.get(text)! > sequence)) sequences.set(text, sequence);
          for (let i = 0; i < keys.length; i++) values[i].add(keys[i]);
        }
      }
    });
    const tests = columns.map(({ path, type }, i) => isAmong(path, type, values[i]));
    return { sequences, candidates: junction('and', tests) };
  }
}
