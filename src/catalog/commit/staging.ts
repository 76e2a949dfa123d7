// The new files of one write. Its record hides them from Inlay's readers until it commits.
import { InlayError } from '../../base/errors.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import { isMissing } from '../../io/changed.js';
import { statusOf } from '../../io/status.js';
import type { Sink, Store } from '../../io/store.js';
import { pruneAbove } from './recovery.js';
import type { Transaction } from './transaction.js';

const RENAMES_AT_ONCE = 16;
const MOST_CREATIONS = 5;
/** How long an abort waits for the store to answer an upload that it may already have. */
const LAST_REPLY_MS = 2000;

interface NewFile {
  path: string;
  /** Dropped once the file has its final name, since a sink may hold buffers. */
  sink?: Sink;
  mayHaveName: boolean;
  /** The store has not said whether it took the file, and so may yet take it after its removal. */
  isInDoubt: boolean;
}

export class Staging {
  private readonly files: NewFile[] = [];
  private readonly busy = new Set<Promise<unknown>>();
  private isAborted = false;

  constructor(
    private readonly store: Store,
    private readonly folder: string,
    private readonly transaction: Transaction,
  ) {}

  get paths(): string[] {
    return this.files.map(({ path }) => path);
  }

  throwIfAborted(): void {
    if (this.isAborted) throw new InlayError('io', 'the write was aborted');
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.busy.add(work);
    return work.finally(() => this.busy.delete(work));
  }

  /**
   * Where the store allows it, the sink's `commit` leaves the file under its temporary name until `nameAll`. The file
   * gets the permissions of those that it `replaces`.
   */
  async add(path: string, replaces?: readonly string[]): Promise<Sink> {
    this.throwIfAborted();
    await this.transaction.hold();
    const file = await this.track(this.create(path, replaces));
    const sink = file.sink!;
    return {
      write: (parts) => sink.write(parts),
      abort: async () => (file.mayHaveName ? undefined : sink.abort()),
      commit: () => sink.finishWriting?.() ?? this.name(file),
    };
  }

  private async create(path: string, replaces?: readonly string[]): Promise<NewFile> {
    for (let attempt = 1; ; attempt++) {
      this.throwIfAborted();
      try {
        const sink = await this.store.create!(this.store.join(this.folder, path), { hidden: true, replaces });
        const file = { path, sink, mayHaveName: false, isInDoubt: false };
        this.files.push(file);
        return file;
      } catch (error) {
        // Another writer may have pruned the new folder while it was empty.
        if (!isMissing(error) || attempt === MOST_CREATIONS) throw error;
      }
    }
  }

  private async name(file: NewFile): Promise<void> {
    await this.transaction.hold();
    this.throwIfAborted();
    const sink = file.sink!;
    file.mayHaveName = true;
    file.isInDoubt = !sink.finishWriting;
    try {
      await this.track(sink.commit());
      file.isInDoubt = false;
    } catch (error) {
      if (statusOf(error) !== 0) file.isInDoubt = false;
      throw error;
    }
    file.sink = undefined;
  }

  /** Gives every file its name. */
  async nameAll(): Promise<void> {
    const unnamed = this.files.filter(({ sink }) => sink);
    await mapConcurrently(unnamed, RENAMES_AT_ONCE, (file) => this.name(file));
  }

  /** Removes the files, and tells whether they are surely gone. It never throws. */
  async discard(): Promise<boolean> {
    const { store, folder, files } = this;
    this.isAborted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    await Promise.race([Promise.allSettled(this.busy), new Promise((end) => (timer = setTimeout(end, LAST_REPLY_MS)))]);
    clearTimeout(timer);
    const isInDoubt = files.some((file) => file.isInDoubt);
    await Promise.all(files.map(({ sink }) => sink?.abort()));
    await Promise.allSettled(this.busy);
    const named = files.filter(({ mayHaveName }) => mayHaveName).map(({ path }) => store.join(folder, path));
    const [removal] = await Promise.allSettled([store.remove!(named)]);
    await pruneAbove(store, folder, this.paths);
    return removal.status === 'fulfilled' && !isInDoubt;
  }
}
