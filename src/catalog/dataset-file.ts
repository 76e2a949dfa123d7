// One file of a dataset. It holds a descriptor only while it is being read, and its footer only while the cache has
// room.

import { throwIfAborted } from '../base/errors.js';
import type { Limits } from '../base/limits.js';
import { functionHint } from '../base/option-hint.js';
import { covers } from '../compute/cast/common-type.js';
import { Semaphore } from '../exec/concurrent.js';
import { yieldToEventLoop } from '../exec/event-loop.js';
import { KEYS_ENTRY, ParquetFile } from '../file/read/file.js';
import { fileChanged } from '../io/changed.js';
import type { Address, Source } from '../io/store.js';
import type { DecryptionOptions } from '../parquet/crypto/options.js';
import { type Constants, type DataFile, type FooterOutline, outlineOf } from '../scan/catalog.js';
import { MOST_DESCRIPTORS } from '../scan/file-holds.js';
import type { FileSchema } from '../schema/columns.js';
import { unitedKeyValues } from '../schema/key-values.js';
import type { StructType } from '../schema/types.js';
import { type Partition, partitionOf } from './hive/folders.js';
import { type KeyField, recordedKeys } from './hive/keys.js';
import { cachingParser } from './schema-cache.js';

/**
 * A dataset caches footers, with the bytes that were fetched along with them, up to this size. The rest are read again.
 */
const FOOTER_CACHE_BYTES = 2 ** 26;

/** What the files of one dataset share. */
export class DatasetContext {
  readonly descriptors = new Semaphore(MOST_DESCRIPTORS);
  readonly parse = cachingParser();
  cacheBytesLeft = FOOTER_CACHE_BYTES;
  /** The first file by name, among those whose footers have been read. */
  first: { name: string; keyValues: Readonly<Record<string, string>> } | undefined;
  private lastRecord: { text?: string; keys: KeyField[] } = { keys: [] };

  constructor(
    readonly limits: Limits,
    readonly checksums?: boolean,
    readonly decryption?: DecryptionOptions,
  ) {}

  /**
   * The partition keys that a file's writer recorded. The last answer is cached, since neighbouring files mostly agree.
   */
  recordedKeys(keyValues: Readonly<Record<string, string>>): KeyField[] {
    const text = keyValues[KEYS_ENTRY] ?? keyValues.pandas;
    if (text !== this.lastRecord.text) this.lastRecord = { text, keys: recordedKeys(keyValues) };
    return this.lastRecord.keys;
  }
}

/** Files share these until they have their own, since a table may have hundreds of thousands of files. */
const NO_ENTRIES: ReadonlyMap<string, never> = new Map<string, never>();
const NO_ITEMS: readonly never[] = [];

export class DatasetFile implements DataFile {
  readonly name: string;
  /** The names of the folders above the file, which may be `key=value` partitions. */
  folders: readonly string[] = NO_ITEMS;
  partition: Partition = NO_ENTRIES;
  /** The values of the dataset's keys, apart from those that the file is known to store. */
  constants: Constants = NO_ENTRIES;
  /** For a split, the only row groups that count. */
  groups: readonly number[] | undefined;
  outline: FooterOutline | undefined;
  /** The type that a summary file gives it, which may be wider than its own. */
  declaredType: StructType | undefined;
  /** The file's row groups, as a summary file gives them. */
  summarized: ParquetFile | undefined;
  /** The types of its partition keys, as its writer recorded them. */
  recordedKeys: readonly KeyField[] = NO_ITEMS;
  /** Why its footer could not be read, where that did not stop the dataset from opening. */
  failure: unknown;
  /**
   * The key-value metadata that this file shares with the first file. `resolveDatasetSchema` merges it and clears it.
   */
  keyValues: Readonly<Record<string, string>> | undefined;
  rows: number | undefined;
  deletedRows: DataFile['deletedRows'];
  judge: DataFile['judge'];
  fieldMapping: ((stored: FileSchema) => FileSchema) | undefined;
  private cached: ParquetFile | undefined;
  private users = 0;

  constructor(
    /** Without a source, one is made from the address when the file is first read. */
    private ownSource: Source | undefined,
    private readonly context: DatasetContext,
    readonly address?: Address,
    /** The size that the listing gave, until the file itself is opened. */
    public size?: number,
  ) {
    this.name = (ownSource ?? this.newSource()).name;
  }

  private newSource(): Source {
    const { store, location } = this.address!;
    return store.open(location, this.size);
  }

  get source(): Source {
    return (this.ownSource ??= this.newSource());
  }

  get isLocal(): boolean {
    return this.source.descriptor !== undefined;
  }

  /** All reading of the file goes on between `hold` and `release`. */
  hold(): void {
    this.users++;
  }

  async release(): Promise<void> {
    if (--this.users === 0) await this.source.close();
  }

  /** Holds the file open during `work`. Descriptors are limited, so `work` must not wait for another file. */
  async use<T>(work: () => Promise<T>): Promise<T> {
    const gate = this.isLocal ? this.context.descriptors : undefined;
    await gate?.acquire();
    this.hold();
    try {
      return await work();
    } finally {
      const closed = this.release();
      gate?.release();
      await closed;
    }
  }

  async open(signal: AbortSignal | undefined): Promise<ParquetFile> {
    if (this.cached) return this.cached;
    if (this.failure) throw this.failure;
    const { context, address } = this;
    const file = await this.use(async () => {
      await yieldToEventLoop();
      throwIfAborted(signal);
      const { limits, checksums, decryption } = context;
      const parse: typeof context.parse = (...footer) => {
        const { meta, schema } = context.parse(...footer);
        return { meta, schema: this.fieldMapping?.(schema) ?? schema };
      };
      return ParquetFile.open(this.source, { limits, parse, checksums, decryption, signal, address });
    });
    const outline = outlineOf(file);
    const hasOtherRows = this.outline && String(this.outline.groupRows) !== String(outline.groupRows);
    if (hasOtherRows || (this.declaredType && !covers(this.declaredType, outline.type))) {
      if (!this.declaredType) throw fileChanged(this.name);
      throw fileChanged(
        this.name,
        `the file is not the one that _metadata describes; run ${functionHint('summarize')} again`,
      );
    }
    this.outline = outline;
    this.size = file.trailer.size;
    const size = file.trailer.tail.bytes.length + file.trailer.footerSize;
    if (size <= context.cacheBytesLeft && !this.cached) {
      context.cacheBytesLeft -= size;
      this.cached = file;
    }
    return file;
  }

  /** Reads the footer for the dataset's schema. */
  async readFooter(signal: AbortSignal | undefined): Promise<void> {
    this.recordKeyValues((await this.open(signal)).sharableKeyValues);
  }

  /** Keeps only the entries that equal the first file's, since some writers put kilobytes into every file. */
  recordKeyValues(keyValues: Readonly<Record<string, string>>): void {
    const { context, name } = this;
    if (!context.first || name < context.first.name) context.first = { name, keyValues };
    this.keyValues = unitedKeyValues([context.first.keyValues, keyValues]);
    const keys = partitionOf(this.folders);
    if (keys.size > 0) this.recordedKeys = this.context.recordedKeys(keyValues).filter(({ name }) => keys.has(name));
  }

  /** The same file with a source of its own, for other row groups. It must have an address, and be unread. */
  copy(): DatasetFile {
    return Object.assign(Object.create(DatasetFile.prototype), this, { ownSource: undefined });
  }

  dropFooter(): void {
    this.cached = this.summarized = undefined;
  }

  async close(): Promise<void> {
    this.dropFooter();
    if (this.ownSource) await this.ownSource.close();
  }
}
