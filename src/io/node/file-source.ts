// Reads local files. The calls block, but each is short, and far cheaper than a trip through Node's thread pool.

import type { Stats } from 'node:fs';
import { allocateUnset } from '#host/bytes';
import { InlayError, located } from '../../base/errors.js';
import { keepSpecimen } from '../../base/v8-tuning.js';
import { fileChanged } from '../changed.js';
import type { Source } from '../store.js';

const fs = process.getBuiltinModule('node:fs');
const MAX_READ = 2 ** 30;
/** Opening a named pipe would otherwise stop the thread until a writer came. */
const READING = fs.constants.O_RDONLY | fs.constants.O_NONBLOCK;

export function pathOf(location: string): string {
  return /^file:/i.test(location) ? process.getBuiltinModule('node:url').fileURLToPath(location) : location;
}

/** Fills `length` bytes of `target`, from `at` on, with the file's bytes from `offset` on. */
export function readDescriptor(
  descriptor: number,
  offset: number,
  length: number,
  target: Uint8Array,
  at: number,
): void {
  for (let done = 0; done < length; ) {
    const read = fs.readSync(descriptor, target, at + done, Math.min(length - done, MAX_READ), offset + done);
    if (read === 0)
      throw new InlayError('io', `the file ends at byte ${offset + done}: it was cut short while being read`);
    done += read;
  }
}

const REASONS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  EACCES: 'permission denied',
  EISDIR: 'it is a folder',
  ENOSPC: 'the disk is full',
};

/** An error of the file system, in plain words. */
export function fileError(cause: unknown, file: string): InlayError {
  const reason = cause instanceof InlayError ? undefined : REASONS[(cause as NodeJS.ErrnoException).code ?? ''];
  return reason ? new InlayError('io', reason, { file, cause }) : located(cause, { file });
}

export function fileSource(location: string): Source {
  let open: number | undefined;
  /** The file as it was when first opened. */
  let pinned: Pick<Stats, 'ino' | 'size' | 'mtimeMs'> | undefined;
  // It goes by mtime and not ctime, which also moves when the file is renamed, or another is renamed over it.
  const isRewritten = ({ size, mtimeMs }: Stats): boolean => size !== pinned!.size || mtimeMs !== pinned!.mtimeMs;

  function descriptor(): number {
    if (open !== undefined) return open;
    try {
      open = fs.openSync(pathOf(location), READING);
      const stats = fs.fstatSync(open);
      keepSpecimen(fileSource, () => stats);
      if (stats.isDirectory())
        throw Object.assign(new Error('EISDIR: illegal operation on a directory'), { code: 'EISDIR' });
      if (!stats.isFile())
        throw new InlayError('io', 'Parquet is read from its end, so it must be a file and not a pipe');
      pinned ??= { ino: stats.ino, size: stats.size, mtimeMs: stats.mtimeMs };
      if (stats.ino !== pinned.ino || isRewritten(stats)) throw fileChanged(location);
      return open;
    } catch (error) {
      close();
      throw fileError(error, location);
    }
  }

  function close(): void {
    if (open !== undefined) fs.closeSync(open);
    open = undefined;
  }

  function checkUnchanged(): void {
    if (!pinned) return;
    try {
      const now = open === undefined ? fs.statSync(pathOf(location), { throwIfNoEntry: false }) : fs.fstatSync(open);
      // If another file has taken the name, this one was replaced and not rewritten, so what was read of it still
      // holds.
      if (now?.ino === pinned.ino && isRewritten(now)) throw fileChanged(location);
    } catch (error) {
      throw fileError(error, location);
    }
  }

  function read(offset: number, length: number): Uint8Array {
    try {
      const bytes = allocateUnset(length);
      const file = descriptor();
      try {
        readDescriptor(file, offset, length, bytes, 0);
      } finally {
        checkUnchanged();
      }
      return bytes;
    } catch (error) {
      throw fileError(error, location);
    }
  }

  return {
    name: location,
    gap: 2 ** 16,
    descriptor,
    checkUnchanged,
    async tail(length) {
      descriptor();
      const { size } = pinned!;
      const start = Math.max(0, size - length);
      return { size, bytes: read(start, size - start) };
    },
    read: async (offset, length) => read(offset, length),
    close: async () => close(),
  };
}
