// Lists and tidies local folders. A folder that cannot be read is an error, since its rows would go missing.

import * as fs from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { InlayError, throwIfAborted } from '../../base/errors.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { MOST_RESTARTS } from '../restart.js';
import type { Ancestor, ListedFile, ListFilter } from '../store.js';
import { hasCode } from './error-code.js';
import { fileError, pathOf } from './file-source.js';
import { withoutParentSteps } from './paths.js';

const SYNCS_AT_ONCE = 8;

const isAbsent = (error: unknown): boolean => hasCode(error, 'ENOENT', 'ENOTDIR');

const isOutOfReach = (error: unknown): boolean =>
  isAbsent(error) || hasCode(error, 'EACCES', 'EPERM', 'ELOOP', 'ENAMETOOLONG', 'ERR_ACCESS_DENIED');

function entryOf(path: string, { size, ctimeMs, mtimeMs }: fs.Stats, isOutside?: boolean): ListedFile {
  // Unlike mtime, ctime is not carried over by a copy, and cannot be set.
  const age = Date.now() - ctimeMs;
  return { path, size, modified: ctimeMs, edited: mtimeMs, age, version: `changed ${ctimeMs}`, isOutside };
}

export async function listFolder(
  folder: string,
  signal?: AbortSignal,
  wants: ListFilter = () => true,
): Promise<ListedFile[]> {
  const root = withoutParentSteps(pathOf(folder));
  const entries: ListedFile[] = [];

  /** False if something went while it was being listed. Whatever took its place may then be missing. */
  async function walkItems(prefix: string, real: string, items: fs.Dirent[], parents: string[]): Promise<boolean> {
    const isOutside = !join(real, sep).startsWith(join(parents[0] ?? real, sep));
    for (const item of items) {
      const path = prefix + item.name;
      const isWanted = item.isDirectory() ? wants(path, true) : wants(path, false) || !item.isFile();
      if (!isWanted) continue;
      const stats = fs.statSync(join(real, item.name), { throwIfNoEntry: false });
      if (stats?.isDirectory()) {
        if ((item.isDirectory() || wants(path, true)) && !(await walk(`${path}/`, [...parents, real]))) return false;
      } else if (stats) {
        if (stats.isFile()) entries.push(entryOf(path, stats, isOutside));
      } else if (item.isSymbolicLink()) {
        if (wants(path, false)) throw new InlayError('io', 'it is a link to nothing', { file: join(root, path) });
      } else if (!item.name.includes('\ufffd')) return false;
      else if (item.isFile()) entries.push({ path, size: 0 });
      else throw new InlayError('io', 'its name is not UTF-8, so it cannot be opened', { file: join(root, path) });
      if (entries.length % 256 === 0) await yieldToEventLoop();
    }
    return true;
  }

  /** False if there is no such folder. */
  async function walk(prefix: string, parents: string[]): Promise<boolean> {
    for (let attempt = 0, start = entries.length; attempt < MOST_RESTARTS; attempt++) {
      throwIfAborted(signal);
      entries.length = start;
      let real: string;
      let items: fs.Dirent[];
      try {
        real = fs.realpathSync.native(join(root, prefix));
        // A link back to a folder that is being walked holds nothing new.
        items = parents.includes(real) ? [] : fs.readdirSync(real, { withFileTypes: true });
      } catch (error) {
        if (isAbsent(error)) return false;
        throw error;
      }
      if (await walkItems(prefix, real, items, parents)) return true;
    }
    throw new InlayError('io', 'its files keep going while it is being listed', { file: join(root, prefix) });
  }

  await walk('', []).catch((error) => Promise.reject(fileError(error, error.path ?? folder)));
  return entries;
}

/** With its links followed, as far as it exists. */
function realPath(path: string): string {
  try {
    return fs.realpathSync.native(path);
  } catch (error) {
    if (!isOutOfReach(error)) throw fileError(error, path);
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}

/** The folders that a location's path names, and those that its symbolic links lead into. */
export function foldersAbove(location: string): Ancestor[] {
  const written = resolve(withoutParentSteps(pathOf(location)));
  return [...new Set([written, realPath(written)])].flatMap((path) => {
    const ancestors: Ancestor[] = [];
    for (let child = path; dirname(child) !== child; child = dirname(child)) {
      ancestors.push({ location: dirname(child), path: relative(dirname(child), path).replaceAll(sep, '/') });
    }
    return ancestors;
  });
}

export function peekFolder(folder: string, starts: readonly string[]): ListedFile[] {
  const root = pathOf(folder);
  const orNothing = <T>(look: () => T[]): T[] => {
    try {
      return look();
    } catch (error) {
      if (isOutOfReach(error)) return [];
      throw fileError(error, folder);
    }
  };
  const namesFrom = (start: string): string[] =>
    start.endsWith('/') ? [start] : orNothing(() => fs.readdirSync(root).filter((name) => name.startsWith(start)));
  return starts.flatMap(namesFrom).flatMap((name) =>
    orNothing(() => {
      const stats = fs.statSync(join(root, name), { throwIfNoEntry: false });
      return stats ? [entryOf(stats.isDirectory() ? name.replace(/\/?$/, '/') : name, stats)] : [];
    }),
  );
}

/** A file that cannot be removed does not keep the others. The removals are on the disk when it resolves. */
export async function removeFiles(locations: string[]): Promise<void> {
  const folders = new Set<string>();
  let failure: InlayError | undefined;
  for (const location of locations) {
    try {
      await fs.promises.unlink(pathOf(location));
      folders.add(dirname(pathOf(location)));
    } catch (error) {
      if (!isAbsent(error)) failure ??= fileError(error, location);
    }
  }
  if (failure) throw failure;
  const { syncFolder } = await import('./file-sink.js');
  await mapConcurrently([...folders], SYNCS_AT_ONCE, (folder) =>
    syncFolder(folder).catch((error) => (isAbsent(error) ? undefined : Promise.reject(fileError(error, folder)))),
  );
}

export async function removeEmptyFolders(locations: string[]): Promise<void> {
  for (const location of locations) await fs.promises.rmdir(pathOf(location)).catch(() => {});
}
