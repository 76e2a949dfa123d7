// A dataset's folder during one write: what its mode allows, and putting the new files in place of the old all at once.

import { foldsNames } from '#host/files';
import { InlayError, located, throwIfAborted } from '../../base/errors.js';
import { optionHint, optionName } from '../../base/option-hint.js';
import type { WriteOptions } from '../../file/write/options.js';
import { COMMON_SUMMARY } from '../../io/names.js';
import type { ListedFile, Sink, Store } from '../../io/store.js';
import { schemeOf } from '../../io/stores.js';
import type { Field, StructType } from '../../schema/types.js';
import type { Provenance } from '../commit/provenance.js';
import { dataFileName, writeOfFile } from '../commit/record.js';
import { pruneAbove, recoverFolder } from '../commit/recovery.js';
import { Staging } from '../commit/staging.js';
import { Transaction } from '../commit/transaction.js';
import { FolderNames, foldersOf } from '../hive/folders.js';
import type { Folder } from '../listing.js';
import { ExistingFiles, type KeyTexts, partitionId } from './existing.js';
import { partitionMatcher } from './named-partitions.js';

export interface FolderOptions extends WriteOptions {
  /** Where the rows were read, if that was by Inlay. */
  provenance?: () => Provenance;
}

function refuseData(entries: readonly ListedFile[], location: string): void {
  if (entries.length === 0) return;
  const modes = `${optionHint({ mode: 'append' })} or ${optionHint({ mode: 'overwrite' })}`;
  const reason = `the folder already holds data, such as ${entries[0].path}; give ${modes}`;
  throw new InlayError('io', reason, { file: location });
}

export class DatasetFolder {
  private readonly transaction: Transaction;
  private readonly staging: Staging;
  private readonly firstNumber: number;
  private readonly names: FolderNames;
  private keys: Field[] = [];
  private stored!: StructType;
  /** For an overwrite, the locations of each partition's files at its start. */
  private readonly oldFiles = new Map<string, string[]>();
  /** How many files this write has made in each folder. */
  private readonly counts = new Map<string, number>();
  private isNamed: ((texts: KeyTexts) => boolean) | undefined;
  /** Whether it holds no data file: at the start, and then after the commit. */
  isEmpty: boolean;
  private schemaFile: Sink | undefined;
  /** Once the commit may have been recorded, the new files may be the only copy of the data. */
  private isFinal = false;
  private ending: Promise<void> | undefined;

  private constructor(
    private readonly store: Store,
    private readonly location: string,
    private readonly existing: ExistingFiles,
    /** The data files at the start. */
    private readonly entries: ListedFile[],
    private readonly options: FolderOptions,
  ) {
    const numbers = entries.map(({ path }) => Number(/(?:^|\/)part-(\d{1,12})\D[^/]*$/.exec(path)?.[1] ?? -1));
    this.isEmpty = entries.length === 0;
    this.firstNumber = numbers.reduce((a, b) => Math.max(a, b), -1) + 1;
    this.names = new FolderNames(
      entries.flatMap(({ path }) => foldersOf(path)),
      () => schemeOf(location) === 'file' && foldsNames(location),
    );
    this.transaction = new Transaction(store, location, options.mode === 'overwrite', options.signal);
    this.staging = new Staging(store, location, this.transaction);
  }

  static async open(store: Store, location: string, options: FolderOptions): Promise<DatasetFolder> {
    const { signal, mode = 'create' } = options;
    const existing = new ExistingFiles(store, location, options);
    const folder = await existing.list('plan');
    await recoverFolder(store, location, folder.view, signal);
    const entries = await existing.dataAmong(folder.entries);
    if (mode === 'create') refuseData(entries, location);
    return new DatasetFolder(store, location, existing, entries, options);
  }

  storedType(): Promise<StructType | undefined> {
    return this.existing.storedType(this.entries);
  }

  private readonly locationOf = ({ path }: { path: string }): string => this.store.join(this.location, path);

  /** Takes the types of the new files, and throws if it is plain already that they do not fit the dataset. */
  async begin(keys: Field[], stored: StructType): Promise<void> {
    const { existing, entries, options } = this;
    this.keys = keys;
    this.stored = stored;
    existing.checkKeys(entries, keys);
    if (options.replacePartitions) this.isNamed = partitionMatcher(options.replacePartitions, keys);
    if (options.mode !== 'overwrite') return existing.checkTypes(entries, keys, stored);
    for (const [id, files] of await existing.byPartition(entries, keys))
      this.oldFiles.set(id, files.map(this.locationOf));
  }

  pathOf(texts: KeyTexts): string {
    return this.keys.map(({ name }, i) => `${this.names.nameOf(name, texts[i])}/`).join('');
  }

  /** A partition's next file. */
  create(partition: { path: string; texts: KeyTexts }): Promise<Sink> {
    if (this.isNamed?.(partition.texts) === false) {
      const reason = `there are rows for ${partition.path}, which ${optionName('replacePartitions')} does not name`;
      throw new InlayError('invalid-value', `${reason}; nothing was written`, { file: this.location });
    }
    const index = this.counts.get(partition.path) ?? 0;
    this.counts.set(partition.path, index + 1);
    const name = dataFileName(this.firstNumber + index, this.transaction.id);
    return this.staging.add(partition.path + name, this.oldFiles.get(partitionId(partition.texts)));
  }

  /** Where a dataset without rows keeps its schema. One file needs no record to appear whole. */
  async createSchemaFile(): Promise<Sink> {
    const { store, options } = this;
    const location = this.locationOf({ path: COMMON_SUMMARY });
    return (this.schemaFile = await store.create!(location, { hidden: true, signal: options.signal }));
  }

  /** Shows the new files in place of those that they replace. `written` holds the values of the keys in them. */
  async commit(written: readonly KeyTexts[]): Promise<string[]> {
    const { existing, staging, transaction } = this;
    const { paths } = staging;
    if (paths.length === 0) {
      if (this.namedAmong(this.oldFiles).length === 0) return [];
      await transaction.hold();
    }
    let folder!: Folder;
    await transaction.lock(async () => (folder = await existing.list('commit')).view);
    const removed = [...folder.summaries, ...(await this.checkedReplacement(folder, written))];
    await staging.nameAll();
    throwIfAborted(this.options.signal);
    staging.throwIfAborted();
    await (this.ending = this.recordCommit(removed).then(() => this.removeOld(removed)));
    return paths.sort().map((path) => this.locationOf({ path }));
  }

  private namedAmong<File>(partitions = new Map<string, File[]>()): File[] {
    const { isNamed } = this;
    return isNamed ? [...partitions].flatMap(([id, files]) => (isNamed(JSON.parse(id)) ? files : [])) : [];
  }

  /** The files to replace, once it is sure that the write still holds after what others have done since it began. */
  private async checkedReplacement(folder: Folder, written: readonly KeyTexts[]): Promise<ListedFile[]> {
    const { existing, keys, stored, location } = this;
    const { mode = 'create' } = this.options;
    const entries = await existing.dataAmong(folder.entries);
    if (mode === 'create') refuseData(entries, location);
    const sizes = new Map(this.entries.map(({ path, size }) => [path, size]));
    const isNew = ({ path, size }: ListedFile): boolean => sizes.get(path) !== size;
    existing.checkKeys(entries.filter(isNew), keys);
    const partitions = mode === 'overwrite' ? await existing.byPartition(entries, keys) : undefined;
    const replaced = new Set(written.flatMap((texts) => partitions?.get(partitionId(texts)) ?? []));
    for (const entry of this.namedAmong(partitions)) replaced.add(entry);
    const unseen = [...replaced].find(isNew) ?? this.unreadAmong([...replaced]);
    if (unseen) {
      const reason = `another write has added ${unseen.path} in the meantime, and this overwrite would lose its rows; nothing was written, so start again`;
      throw new InlayError('io', reason, { file: location });
    }
    const outside = [...replaced].find(({ isOutside }) => isOutside);
    if (outside) {
      const reason = `a link puts ${outside.path} outside the folder, where overwrite removes nothing; remove the link or the file first`;
      throw new InlayError('io', reason, { file: location });
    }
    const staying = entries.filter((entry) => !replaced.has(entry));
    const addsFiles = this.staging.paths.length > 0;
    this.isEmpty = !addsFiles && staying.length === 0;
    if (!addsFiles) return [...replaced];
    if (mode === 'overwrite' || entries.some(isNew)) await existing.checkTypes(staying, keys, stored);
    await existing.checkTypesBeside([...replaced], stored);
    return [...replaced];
  }

  /** For a read-modify-write: a file that this overwrite would replace, but that was added after the rows were read. */
  private unreadAmong(replaced: readonly ListedFile[]): ListedFile | undefined {
    const { sources = [], files = [] } = (replaced.length > 0 && this.options.provenance?.()) || {};
    const whole = (location: string): string => (this.store.absolute?.(location) ?? location).replaceAll('\\', '/');
    const folders = sources.map((source) => whole(source).replace(/\/?$/, '/'));
    const read = new Set(files.map(whole));
    const wasRead = (entry: ListedFile): boolean => read.has(whole(this.locationOf(entry)));
    const wasListed = (entry: ListedFile): boolean =>
      folders.some((at) => whole(this.locationOf(entry)).startsWith(at));
    return read.size > 0 && replaced.some(wasRead)
      ? replaced.find((entry) => !wasRead(entry) && wasListed(entry))
      : undefined;
  }

  /** The one step at which readers go from the old rows to the new. */
  private async recordCommit(removed: readonly ListedFile[]): Promise<void> {
    const { transaction, location } = this;
    this.isFinal = true;
    let failure: unknown;
    try {
      const removes = removed.map(({ path, size }): [string, number] => [path, size]);
      const outcome = await transaction.change('committed', removes).catch((error) => {
        // The change may have gone through all the same, in which case this one finds it.
        failure = error;
        return transaction.change('aborted');
      });
      if (outcome === 'committed' || (outcome === 'gone' && (await this.hasLanded(removed)))) return;
    } catch (error) {
      await transaction.release(false);
      const { reason, cause } = located(failure ?? error, {});
      const unknown = `${reason}; the dataset holds all of this write or none of it, and a read will tell which`;
      throw new InlayError('io', unknown, { file: location, cause });
    }
    this.isFinal = false;
    throw failure ?? transaction.fenced();
  }

  /** Once another writer has cleared the record, only the files tell whether it finished this write or undid it. */
  private async hasLanded(removed: readonly ListedFile[]): Promise<boolean> {
    const { entries } = await this.existing.list('plan');
    const gone = new Set(removed.map(({ path }) => path));
    if (this.staging.paths.length === 0) return !entries.some(({ path }) => gone.has(path));
    return entries.some(({ path }) => writeOfFile(path) === this.transaction.id);
  }

  private async removeOld(removed: readonly ListedFile[]): Promise<void> {
    const { store, location, transaction } = this;
    try {
      await store.remove!(removed.map(this.locationOf));
    } catch (error) {
      await transaction.release(false);
      const { reason, file, cause } = located(error, { file: location });
      const state = 'the new rows are committed and Inlay reads only those, but other programs see this old file too';
      throw new InlayError('io', `${reason}; ${state} until a later write can remove it`, { file, cause });
    }
    await pruneAbove(
      store,
      location,
      removed.map(({ path }) => path),
    );
    await transaction.release(true);
  }

  async abort(): Promise<void> {
    if (this.ending) await Promise.allSettled([this.ending]);
    if (this.isFinal) return this.schemaFile?.abort();
    const [isClean] = await Promise.all([this.staging.discard(), this.schemaFile?.abort()]);
    await this.transaction.release(isClean);
  }
}
