// Turns each source into the files that it stands for.

import { expectBadInput, InlayError } from '../base/errors.js';
import { mapConcurrently } from '../exec/concurrent.js';
import type { ParquetFile } from '../file/read/file.js';
import { isMissing } from '../io/changed.js';
import { COMMON_SUMMARY, folderOf, isNamedAsData, SUMMARY, wildcardIn } from '../io/names.js';
import { restarting } from '../io/restart.js';
import { type FileInput, openSource } from '../io/sources.js';
import { mayBeMissing, statusOf } from '../io/status.js';
import type { ListedFile, Store } from '../io/store.js';
import { isLocation } from '../io/stores.js';
import { FILES_AT_ONCE } from '../scan/planner.js';
import type { Relistable } from './commit/straddle.js';
import { type DatasetContext, DatasetFile } from './dataset-file.js';
import { foldersOf, trailingPartitions } from './hive/folders.js';
import { type Folder, listDataset, listGlob } from './listing.js';
import { SummaryFile } from './summary.js';

const isDirectory = (error: unknown): boolean => Object(Object(error).cause).code === 'EISDIR';

/** In an object store, no object has a folder's name. */
const mayBeFolder = (error: unknown): boolean => mayBeMissing(error) || isDirectory(error);

export interface FinderOptions {
  context: DatasetContext;
  storeOf(location: string): Promise<Store>;
  signal?: AbortSignal;
  /** The caller has a schema, so footers need not be read yet. */
  hasSchema?: boolean;
}

export class FileFinder {
  /** The summary file of a folder that has no data files. It still gives a schema. */
  emptySummary: ParquetFile | undefined;

  /** What each folder or glob was found to hold, and how to list it again. */
  readonly listings: Relistable[] = [];

  constructor(private readonly options: FinderOptions) {}

  fileAt(store: Store, location: string, size?: number): DatasetFile {
    return new DatasetFile(store.open(location, size), this.options.context, { store, location }, size);
  }

  /** `failure` is what opening the input as one file has already thrown. */
  async find(input: FileInput, failure?: unknown): Promise<DatasetFile[]> {
    const { context, storeOf, signal, hasSchema } = this.options;
    if (!isLocation(input)) {
      const file = new DatasetFile(await openSource(input, storeOf), context);
      await file.readFooter(signal);
      return [file];
    }
    const location = String(input);
    const store = await storeOf(location);
    if (failure !== undefined) return this.findInFolder(store, location, failure);
    const file = this.fileAt(store, location);
    file.folders = trailingPartitions(folderOf(location));
    if (hasSchema && file.folders.length > 0 && isNamedAsData(file.name) && wildcardIn(file.name) < 0) return [file];
    try {
      await file.readFooter(signal);
    } catch (error) {
      return this.findInFolder(store, location, error);
    }
    if (!file.name.endsWith(`/${SUMMARY}`) && file.name !== SUMMARY) return [file];
    // The folder's listing decides which files count. The summary only saves reading their footers.
    const summary = new SummaryFile(await file.open(signal));
    const folder = folderOf(location);
    const files = store.list
      ? await this.findByListing(store, folder, false)
      : this.filesNamedIn(summary, store, folder);
    return files.length > 0 || summary.paths.length === 0 ? files : [file];
  }

  private async findInFolder(store: Store, location: string, failure: unknown): Promise<DatasetFile[]> {
    const { name } = store.open(location);
    // A web server may answer for a folder with a page.
    const isPage = !store.list && name.endsWith('/');
    // Some tools mark a folder in an object store with an empty object of its name.
    const isMarker = expectBadInput(failure).kind === 'empty-file';
    if (!isPage && !(store.list && (isMarker || mayBeFolder(failure)))) throw failure;
    const files = await this.findByListing(store, location, true).catch((error) => {
      throw statusOf(error) === 403 && !name.endsWith('/') ? failure : error;
    });
    if (files.length > 0 || this.emptySummary) return files;
    const { cause } = failure as Error;
    if (isPage) {
      const reason = `HTTP cannot list a folder, and this one has no ${SUMMARY}; give the files' URLs as an array`;
      throw new InlayError('io', reason, { file: name, cause });
    }
    if (isDirectory(failure) || /^\w+:.*\/$/.test(name)) {
      throw new InlayError('io', 'the folder holds no Parquet files', { file: name, cause });
    }
    throw wildcardIn(name) >= 0 ? new InlayError('io', 'no Parquet file matches', { file: name, cause }) : failure;
  }

  private async findByListing(store: Store, location: string, mayBeGlob: boolean): Promise<DatasetFile[]> {
    const { signal } = this.options;
    if (!store.list) return this.findBySummary(store, location);
    return restarting(async () => {
      const folder = await listDataset(store, location, signal);
      const isEmpty = folder.entries.length + folder.summaries.length === 0;
      const glob = isEmpty && mayBeGlob ? await listGlob(store, location, signal) : undefined;
      const [found, list] = glob?.entries.length ? [glob, listGlob] : [folder, listDataset];
      const files = await this.describeFiles(store, found);
      this.listings.push({ found, again: () => list(store, location, signal) });
      return files;
    });
  }

  /** Where nothing can be listed, the summary names the files. */
  private async findBySummary(store: Store, location: string): Promise<DatasetFile[]> {
    const summary = await this.fileAt(store, store.join(location, SUMMARY))
      .open(this.options.signal)
      .catch((error) => (mayBeFolder(error) ? undefined : Promise.reject(error)));
    return summary ? this.filesNamedIn(new SummaryFile(summary), store, location) : [];
  }

  /**
   * Without a listing, nothing shows whether the files have changed. So the summary gives only the schema, and each
   * file's own footer gives its row groups.
   */
  private filesNamedIn(summary: SummaryFile, store: Store, location: string): DatasetFile[] {
    return summary.paths.map((path) => {
      const file = this.fileInFolder(store, location, path);
      if (!this.options.hasSchema) summary.applyTo(file, path, false);
      return file;
    });
  }

  /** The file at `path` in a dataset's folder. */
  fileInFolder(store: Store, folder: string, path: string, size?: number): DatasetFile {
    const file = this.fileAt(store, store.join(folder, path), size);
    file.folders = [...trailingPartitions(folder), ...foldersOf(path)];
    return file;
  }

  /** A summary that cannot be read is ignored, and the files' own footers are read instead. */
  private async readSummary(store: Store, { location, summaries: [entry] }: Folder): Promise<SummaryFile | undefined> {
    try {
      return (
        entry &&
        new SummaryFile(await this.fileInFolder(store, location, entry.path, entry.size).open(this.options.signal))
      );
    } catch (error) {
      return void expectBadInput(error);
    }
  }

  private async describeFiles(store: Store, folder: Folder): Promise<DatasetFile[]> {
    const { location, entries, summaries } = folder;
    const summary = await this.readSummary(store, folder);
    const current = summary?.unchanged(entries, summaries[0]);
    const summarized = new Set(summary?.groups.keys());
    const files = await mapConcurrently(entries, FILES_AT_ONCE, async (entry) => {
      const file = this.fileInFolder(store, location, entry.path, entry.size);
      if (current?.has(entry)) summary!.applyTo(file, entry.path, summaries[0].path !== COMMON_SUMMARY);
      else if (!this.options.hasSchema || !isNamedAsData(entry.path) || entry.size === 0) {
        try {
          return (await this.readFooterIfParquet(file, entry)) ? file : [];
        } catch (error) {
          if (!summarized.has(entry.path) || isMissing(expectBadInput(error))) throw error;
          // Its schema is known, so its damage is an error only for a read that needs its rows.
          summary!.applyTo(file, entry.path, false);
          file.failure = error;
        }
      }
      return file;
    });
    if (entries.length === 0) this.emptySummary = summary?.file;
    return files.flat();
  }

  /** Reads the footer. False for a file that is not Parquet and does not claim to be. */
  async readFooterIfParquet(file: DatasetFile, { path }: ListedFile): Promise<boolean> {
    try {
      await file.readFooter(this.options.signal);
      return true;
    } catch (error) {
      if (expectBadInput(error).kind === 'not-parquet' && !isNamedAsData(path)) return false;
      throw error;
    }
  }
}
