// The data files that a write finds in a dataset's folder: which of them it replaces, and whether it fits the rest.

import { expectBadInput, InlayError } from '../../base/errors.js';
import { DEFAULT_LIMITS } from '../../base/limits.js';
import { optionName } from '../../base/option-hint.js';
import { commonType, covers, uniteTypes } from '../../compute/cast/common-type.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import type { WriteOptions } from '../../file/write/options.js';
import { isMissing } from '../../io/changed.js';
import { isKeyed, isNamedAsData } from '../../io/names.js';
import { ignoreMissing } from '../../io/status.js';
import type { ListedFile, Store } from '../../io/store.js';
import { decryptionFor } from '../../parquet/crypto/options.js';
import { FILES_AT_ONCE } from '../../scan/planner.js';
import { type Field, isText, orNull, type StructType, structOf, type Type } from '../../schema/types.js';
import { isPartial } from '../commit/recovery.js';
import type { Purpose } from '../commit/view.js';
import { DatasetContext, type DatasetFile } from '../dataset-file.js';
import { typesOf } from '../dataset-schema.js';
import { FileFinder } from '../find.js';
import { foldersOf, mayNameNull, partitionOf, trailingPartitions } from '../hive/folders.js';
import { guessedType, keyText, readBack } from '../hive/keys.js';
import { type Folder, listDataset } from '../listing.js';

const NEW_ROWS = 'the new rows';

/** The values of a partition's keys, as text. */
export type KeyTexts = readonly (string | null)[];

export const partitionId = (texts: KeyTexts): string => JSON.stringify(texts);

/** Rows without a schema give such keys as text, and their values stay the same if the key becomes text. */
const readsAsText = (type: Type): boolean => isText(type) || /^(date|time|decimal|uuid)$/.test(type.kind);

const listed = (names: readonly string[]): string => names.join(', ') || 'nothing';

/** Another writer may remove a file after it was listed. The listing at the commit then shows what took its place. */
export class ExistingFiles {
  private readonly finder: FileFinder;
  /** Files that a footer has shown to be Parquet, where their names do not say so. */
  private readonly knownAsData = new Map<string, boolean | undefined>();
  private readonly partitionsByFolder = new Map<string, string>();
  private lastEnds: { id: string; files: DatasetFile[] } | undefined;

  constructor(
    private readonly store: Store,
    private readonly location: string,
    private readonly options: WriteOptions,
  ) {
    this.finder = new FileFinder({
      context: new DatasetContext(DEFAULT_LIMITS, undefined, decryptionFor(options.encryption)),
      storeOf: async () => store,
      signal: options.signal,
    });
  }

  private fileOf({ path, size }: ListedFile): DatasetFile {
    return this.finder.fileInFolder(this.store, this.location, path, size);
  }

  list(purpose: Purpose): Promise<Folder> {
    return listDataset(
      this.store,
      this.location,
      this.options.signal,
      purpose,
      purpose === 'plan' ? isPartial : undefined,
    );
  }

  /** Leaves out files that are not Parquet, such as a README. */
  async dataAmong(entries: readonly ListedFile[]): Promise<ListedFile[]> {
    const { knownAsData } = this;
    const unknown = entries.filter(({ path }) => !isNamedAsData(path) && !knownAsData.has(path));
    await mapConcurrently(unknown, FILES_AT_ONCE, async (entry) =>
      knownAsData.set(
        entry.path,
        await this.finder.readFooterIfParquet(this.fileOf(entry), entry).catch(ignoreMissing),
      ),
    );
    return entries.filter(({ path }) => knownAsData.get(path) ?? isNamedAsData(path));
  }

  /** Partitions are compared by value, since other writers spell and escape values in other ways. */
  async byPartition(entries: readonly ListedFile[], keys: readonly Field[]): Promise<Map<string, ListedFile[]>> {
    const ids = await mapConcurrently(entries, FILES_AT_ONCE, async (entry) => {
      const folders = foldersOf(entry.path);
      const file = mayNameNull(folders)
        ? await this.fileOf(entry).open(this.options.signal).catch(ignoreMissing)
        : undefined;
      const place = `${folders.join('/')}\0${file?.meta.createdBy}`;
      if (!this.partitionsByFolder.has(place)) {
        const partition = partitionOf(folders, file?.meta.createdBy);
        const texts = keys.map(({ name, type }) => {
          const text = partition.get(name) ?? null;
          // 007 is not 7, whatever the type of the new rows.
          return text === null || type.kind === 'int' ? text : keyText(readBack(type, [text])?.[0] ?? text);
        });
        this.partitionsByFolder.set(place, partitionId(texts));
      }
      return this.partitionsByFolder.get(place)!;
    });
    const partitions = new Map(ids.map((id): [string, ListedFile[]] => [id, []]));
    for (const [i, id] of ids.entries()) partitions.get(id)!.push(entries[i]);
    return partitions;
  }

  checkKeys(entries: readonly ListedFile[], keyFields: readonly Field[]): void {
    const keys = keyFields.map(({ name }) => name);
    for (const { path } of entries) {
      const found = [...partitionOf(foldersOf(path)).keys()];
      if (found.length === keys.length && found.every((key, i) => key === keys[i])) continue;
      const reason = `its file ${path} is partitioned by ${listed(found)}, but this write by ${listed(keys)}; ${optionName('partitionBy')} must name the folder's keys`;
      throw new InlayError('invalid-option', reason, { file: this.location });
    }
  }

  /** The columns and keys of the first and last file, which stand for the rest. Undefined where they tell none. */
  async storedType(entries: readonly ListedFile[]): Promise<StructType | undefined> {
    const ends = await this.readEnds(entries);
    // Damaged partitions, whose types may be in conflict too, can be overwritten one at a time.
    const [first, last = first] = typesOf(ends).keys();
    const united = first && (commonType(first, last) as StructType | undefined);
    if (!united) return undefined;
    const fields = [...united.fields];
    const partitions = entries.map(({ path }) => partitionOf(foldersOf(path)));
    for (const name of partitions[0].keys()) {
      if (fields.some((field) => field.name === name)) continue;
      const recorded = ends.at(-1)!.recordedKeys.find((key) => key.name === name);
      const texts = [...new Set(partitions.flatMap((partition) => partition.get(name) ?? []))];
      fields.splice(recorded?.place ?? fields.length, 0, { name, type: recorded?.type ?? orNull(guessedType(texts)) });
    }
    return { ...united, fields };
  }

  private async readEnds(entries: readonly ListedFile[]): Promise<DatasetFile[]> {
    const ends = [...new Set([...entries.slice(0, 1), ...entries.slice(-1)])];
    const id = JSON.stringify(ends.map(({ path, size }) => [path, size]));
    if (this.lastEnds?.id !== id) this.lastEnds = { id, files: await this.readFooters(ends) };
    return this.lastEnds.files;
  }

  /** Throws if the new files could not be read together with those that stay. */
  async checkTypes(staying: readonly ListedFile[], keyFields: Field[], stored: StructType): Promise<void> {
    if (staying.length === 0) return;
    const isOverwrite = this.options.mode === 'overwrite';
    // The first and the last stand for the rest, so that a write that brings nothing new reads two footers.
    const ends = await this.readEnds(staying);
    const files = ends.length > 0 && covers(uniteTypes(typesOf(ends)), stored) ? ends : await this.readFooters(staying);
    uniteTypes([...typesOf(files), [stored, NEW_ROWS]]);
    // Only keys whose values would change count. An overwrite changes none that stay if they are text already.
    const mayChange = ({ name, type }: Field): boolean =>
      !readsAsText(type) || (!isOverwrite && keyFields.some((key) => key.name === name && !readsAsText(key.type)));
    for (const { recordedKeys, name } of ends.length > 0 ? ends : files.slice(0, 1)) {
      uniteTypes([
        [structOf(recordedKeys.filter(mayChange)), name],
        [structOf(keyFields), NEW_ROWS],
      ]);
    }
  }

  /**
   * For a folder that is one partition of a dataset: throws if the files that it loses could be read together with
   * another partition, and the new ones cannot. That partition's first file stands for the rest of the dataset.
   */
  async checkTypesBeside(replaced: readonly ListedFile[], stored: StructType): Promise<void> {
    const { store, location, options } = this;
    if (replaced.length === 0 || trailingPartitions(location).length === 0) return;
    const above = (await store.above?.(location)) ?? [];
    for (const { location: parent, path } of above.filter(({ path }) => path.split('/').every(isKeyed))) {
      const own = `${path.split('/')[0]}/`;
      const siblings = await store.peek!(parent, [own.slice(0, own.indexOf('=') + 1)], options.signal);
      const sibling = siblings.find((entry) => entry.path.endsWith('/') && entry.path !== own);
      if (!sibling) continue;
      const other = new ExistingFiles(store, store.join(parent, sibling.path), options);
      // A partition that this writer cannot read is no reason to refuse its own.
      const theirs = await other.firstFooter().catch((error) => void expectBadInput(error));
      const [old] = typesOf(await this.readFooters(replaced.slice(0, 1)));
      if (theirs && old && commonType(theirs[0], old[0])) uniteTypes([theirs, [stored, NEW_ROWS]]);
      return;
    }
  }

  private async firstFooter(): Promise<[StructType, string] | undefined> {
    const { entries } = await this.list('plan');
    const [first] = typesOf(await this.readFooters((await this.dataAmong(entries)).slice(0, 1)));
    return first;
  }

  private async readFooters(entries: readonly ListedFile[]): Promise<DatasetFile[]> {
    const found = await mapConcurrently(entries, FILES_AT_ONCE, async (entry) => {
      const file = this.fileOf(entry);
      try {
        await file.readFooter(this.options.signal);
      } catch (error) {
        // Damaged partitions can be overwritten one at a time.
        const isDamaged = /^(invalid-file|corrupt-data)$/.test((error as InlayError).code);
        if (isMissing(error) || (isDamaged && this.options.mode === 'overwrite')) return [];
        throw error;
      }
      file.dropFooter();
      return [file];
    });
    return found.flat();
  }
}
