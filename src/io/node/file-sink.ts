// Writes a local file under a partial name, and renames it once it is whole and on the disk.
import * as fs from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InlayError } from '../../base/errors.js';
import { fileAppeared, fileReplaced } from '../changed.js';
import type { CreateOptions, Sink } from '../store.js';
import { commonAccess, type FilePermissions, grantAccess } from './access.js';
import { hasCode } from './error-code.js';
import { fifoSink, OPEN_DESCRIPTOR } from './fifo.js';
import { fileError, pathOf } from './file-source.js';
import { fileBehind, withoutParentSteps } from './paths.js';

// Importing node:util would run its lazy getters, which load streams and worker threads.
const { promisify } = process.getBuiltinModule('node:util');

/** Gives the bytes written. `promisify(fs.writev)` gives an object in Node, but a number in Deno. */
const writev = (descriptor: number, parts: Uint8Array[]): Promise<number> =>
  new Promise((resolve, reject) =>
    fs.writev(descriptor, parts, (error, bytes) => (error ? reject(error) : resolve(bytes))),
  );
const fdatasync = promisify(fs.fdatasync);
const fsync = promisify(fs.fsync);
// The first use of fs.promises loads a dozen modules, which takes a short write several milliseconds.
const link = promisify(fs.link);
const rename = promisify(fs.rename);
const unlink = promisify(fs.unlink);
/** Once this much is written, the disk starts on it while later rows are encoded. */
const SYNC_BYTES = 2 ** 20;
/** The most parts that every system takes in one call. */
const MOST_PARTS = 1024;

/** Closes the files of writers that were dropped unclosed. Their partial files stay, as after a crash. */
const abandoned = new FinalizationRegistry<number>((descriptor) => fs.close(descriptor, () => {}));

export function fileSink(location: string, options: CreateOptions = {}): Sink {
  try {
    const path = pathOf(location);
    const old = fs.statSync(path, { throwIfNoEntry: false });
    const isOpen = OPEN_DESCRIPTOR.test(resolve(path));
    if (old?.isFIFO() && !isOpen) return fifoSink(path, location, options.signal);
    if (old && (isOpen || !old.isFile())) return new FileSink(location, fs.openSync(path, 'a'));
    return stagedSink(location, old ?? sharedPermissions(options.replaces), options);
  } catch (error) {
    throw fileError(error, location);
  }
}

/** Many files may replace the same ones. */
const knownAccess = new WeakMap<readonly string[], FilePermissions | undefined>();

function sharedPermissions(locations: readonly string[] = []): FilePermissions | undefined {
  if (!knownAccess.has(locations)) {
    const files = locations.flatMap((location) => fs.statSync(pathOf(location), { throwIfNoEntry: false }) ?? []);
    knownAccess.set(locations, commonAccess(files));
  }
  return knownAccess.get(locations);
}

interface PartialFile {
  partial: string;
  path: string;
  isNew?: boolean;
  ifVersion?: string;
  /** The folders to sync: the file's own, and the parent of each folder that was made for it. */
  folders: string[];
}

function stagedSink(
  location: string,
  access: FilePermissions | undefined,
  { hidden = false, isNew, ifVersion }: CreateOptions,
): Sink {
  const given = pathOf(location);
  const folders = [resolve(withoutParentSteps(dirname(given)))];
  const firstMade = hidden ? fs.mkdirSync(folders[0], { recursive: true }) : undefined;
  while (firstMade && folders.at(-1)!.length >= firstMade.length) folders.push(dirname(folders.at(-1)!));
  // A link stays a link, and the file that it leads to is replaced.
  const path = fileBehind(given);
  // Nobody else may open the file before it has its group.
  const [partial, descriptor] = createPartial(path, hidden, access && 0o600);
  try {
    if (access) grantAccess(descriptor, access);
  } catch (error) {
    fs.closeSync(descriptor);
    fs.unlinkSync(partial);
    throw error;
  }
  return new FileSink(location, descriptor, {
    partial,
    path,
    isNew,
    ifVersion,
    folders: folders.with(0, dirname(path)),
  });
}

/** Unlike a rename, a hard link never replaces a file. */
async function renameIfFree(partial: string, path: string): Promise<void> {
  try {
    await link(partial, path);
  } catch (error) {
    if (fs.existsSync(path)) throw fileAppeared();
    // Some file systems have no hard links.
    if (!hasCode(error, 'EPERM', 'ENOTSUP', 'ENOSYS', 'EISDIR', 'EIO')) throw error;
    return rename(partial, path);
  }
  await unlink(partial);
}

export function versionOfFile(location: string): string | undefined {
  try {
    const stats = fs.statSync(pathOf(location), { bigint: true, throwIfNoEntry: false });
    return stats && `${stats.ino}-${stats.size}-${stats.mtimeNs}`;
  } catch (error) {
    throw fileError(error, location);
  }
}

/**
 * As in swap.ts, each contender shows a draft, removes those of the others, compares, and renames its own. Drafts are
 * named after the version that they replace. No step waits, so that contenders seldom meet.
 */
function renameIfUnchanged(staging: PartialFile, version: string): void {
  const { partial, path } = staging;
  const [folder, prefix] = [dirname(path), `.inlay-replacing-${version}.`];
  const own = `${prefix}${crypto.randomUUID().slice(0, 8)}.partial`;
  const draft = join(folder, own);
  fs.renameSync(partial, draft);
  // Another writer may take the old name at once.
  staging.partial = draft;
  try {
    for (const name of fs.readdirSync(folder))
      if (name.startsWith(prefix) && name !== own) fs.rmSync(join(folder, name), { force: true });
    if (versionOfFile(path) !== version) throw fileReplaced();
    fs.renameSync(draft, path);
  } catch (error) {
    throw hasCode(error, 'ENOENT') ? fileReplaced() : error;
  }
}

/** Until this is done, a loss of power can undo a rename in the folder. */
export async function syncFolder(path: string): Promise<void> {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, 'r');
    await fsync(descriptor);
  } catch (error) {
    // Windows and some file systems cannot sync a folder, nor can a user who may write to it but not list it.
    if (!hasCode(error, 'EACCES', 'EPERM', 'EISDIR', 'EINVAL', 'ENOTSUP', 'EBADF')) throw error;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** Creates the first of NAME.partial and NAME.xxxxxxxx.partial that is free. */
function createPartial(path: string, hidden: boolean, mode: number | undefined): [string, number] {
  let name = basename(path);
  for (let tag = ''; ; tag = `.${crypto.randomUUID().slice(0, 8)}`) {
    const partial = join(dirname(path), `${hidden ? '.' : ''}${name}${tag}.partial`);
    try {
      return [partial, fs.openSync(partial, 'wx', mode)];
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ENAMETOOLONG' && name.length > 32) name = name.slice(0, 32).toWellFormed();
      else if (code !== 'EEXIST') throw error;
    }
  }
}

class FileSink implements Sink {
  readonly keepsNoParts = true;
  private writing: Promise<unknown> = Promise.resolve();
  private syncing: Promise<void> | undefined;
  private unsynced = 0;
  private failure: unknown;
  private isInPlace = false;
  private aborted: Promise<void> | undefined;

  constructor(
    private readonly location: string,
    private descriptor: number | undefined,
    /** Undefined for a device, which is written directly. */
    private readonly staging?: PartialFile,
  ) {
    abandoned.register(this, descriptor!, this);
  }

  private run(work: () => Promise<void>): Promise<void> {
    const done = (async () => {
      this.throwIfFailed();
      await work();
    })();
    this.writing = done.catch(() => {});
    return done.catch((error) => Promise.reject(fileError(error, this.location)));
  }

  private throwIfFailed(): void {
    if (this.failure) throw this.failure;
  }

  write(parts: Uint8Array[]): Promise<void> {
    return this.run(async () => {
      const rest = parts.filter((part) => part.length > 0);
      while (rest.length > 0) {
        let bytesWritten = await writev(this.descriptor!, rest.slice(0, MOST_PARTS));
        this.unsynced += bytesWritten;
        let whole = 0;
        while (whole < rest.length && bytesWritten >= rest[whole].length) bytesWritten -= rest[whole++].length;
        rest.splice(0, whole);
        if (bytesWritten > 0) rest[0] = rest[0].subarray(bytesWritten);
        this.throwIfFailed();
      }
      this.syncSoon();
    });
  }

  private syncSoon(): void {
    if (!this.staging || this.failure || this.syncing || this.unsynced < SYNC_BYTES) return;
    this.syncing = this.sync().then(() => {
      this.syncing = undefined;
      this.syncSoon();
    });
  }

  private async sync(): Promise<void> {
    this.unsynced = 0;
    await fdatasync(this.descriptor!).catch((error) => {
      // Some file systems cannot sync.
      if (!hasCode(error, 'EINVAL', 'ENOTSUP')) this.failure ??= error;
    });
  }

  finishWriting(): Promise<void> {
    return this.run(async () => {
      if (this.staging && this.descriptor !== undefined) await Promise.all([this.syncing, this.sync()]);
      this.throwIfFailed();
      this.close();
    });
  }

  async commit(): Promise<void> {
    await this.finishWriting();
    return this.run(async () => {
      if (!this.staging) return;
      const { partial, path, isNew, ifVersion } = this.staging;
      if (ifVersion) renameIfUnchanged(this.staging, ifVersion);
      else await (isNew ? renameIfFree : rename)(partial, path);
      this.isInPlace = true;
      await Promise.all(this.staging.folders.map(syncFolder));
    });
  }

  private close(): void {
    const { descriptor } = this;
    this.descriptor = undefined;
    abandoned.unregister(this);
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }

  /** Only once, since another writer may have taken the partial name by a second time. */
  abort(): Promise<void> {
    return (this.aborted ??= this.discard());
  }

  private async discard(): Promise<void> {
    this.failure ??= new InlayError('io', 'the write was aborted');
    await this.writing;
    await this.syncing;
    await Promise.allSettled([
      (async () => this.close())(),
      this.staging && !this.isInPlace && unlink(this.staging.partial),
    ]);
  }
}
