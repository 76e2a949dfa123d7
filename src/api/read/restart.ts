// Starts a read again when an overwrite has removed its files, as long as nothing of the old ones was handed out.
import { loadLatePart } from '../../base/late-code.js';
import { holderOf, type Provenance, provenances } from '../../catalog/commit/provenance.js';
import { isMissing } from '../../io/changed.js';
import type { Catalog } from '../../scan/catalog.js';
import { type Reopener, replaceCatalog } from './reopen.js';

/**
 * The files behind a Dataset. All of its reads see the same files, so that paging with `offset` and `limit` is
 * consistent.
 */
export class RestartableCatalog {
  files: readonly string[];
  isPinned = false;
  restarts = 0;
  isClosed = false;

  constructor(
    public catalog: Catalog,
    private readonly reopener?: Reopener,
  ) {
    this.files = catalog.files.map(({ name }) => name);
  }

  private get provenance(): Provenance {
    return { sources: this.reopener?.sources ?? [], files: this.files };
  }

  /**
   * Runs a read that returns its whole result at once. If that result `showsRows`, later reads must use the same files
   * and can no longer restart.
   */
  async run<T>(read: () => Promise<T>, showsRows = true): Promise<T> {
    for (;;) {
      const { catalog } = this;
      try {
        const result = await read();
        if (catalog !== this.catalog) continue;
        this.isPinned ||= showsRows;
        const { provenance } = this;
        if (typeof result === 'object' && result) provenances.set(holderOf(result), () => provenance);
        return result;
      } catch (error) {
        await this.restart(error, catalog);
      }
    }
  }

  async *stream<T>(read: () => AsyncIterable<T>): AsyncGenerator<T> {
    for (let isDone = false; !isDone; ) {
      const { catalog } = this;
      try {
        for await (const item of read()) {
          if (catalog !== this.catalog) break;
          this.isPinned = true;
          yield item;
        }
        isDone = catalog === this.catalog;
      } catch (error) {
        await this.restart(error, catalog);
      }
    }
  }

  /**
   * Records that a stream, or the Dataset itself, gives the rows of these files. An overwrite of them checks that
   * record.
   */
  withProvenance<T extends object>(reader: T): T {
    provenances.set(reader, () => this.provenance);
    return reader;
  }

  /** Resolves if there is a newer catalog to read than `failed`, and throws otherwise. */
  private async restart(error: unknown, failed: Catalog): Promise<void> {
    const { reopener } = this;
    if (!reopener || failed.table || !isMissing(error) || this.isClosed) throw error;
    await loadLatePart?.('rareCases');
    await replaceCatalog(this, reopener, error, failed);
  }
}
