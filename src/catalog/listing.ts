// Finds the files of a folder or a glob.

import {
  COMMON_SUMMARY,
  inNaturalOrder,
  isHidden,
  isKeyed,
  isNamedAsData,
  isUnfinished,
  SUMMARY,
  wildcardIn,
} from '../io/names.js';
import { percentDecode } from '../io/remote/url.js';
import type { ListedFile, ListFilter, Store } from '../io/store.js';
import { schemeOf } from '../io/stores.js';
import { type CommittedView, listCommitted, type Purpose } from './commit/view.js';
import {
  type ForeignTable,
  marksHudiPartition,
  tableAround,
  tableAt,
  tableIn,
  tableRefusal,
} from './foreign-tables.js';
import { foldersOf } from './hive/folders.js';

export interface Folder {
  location: string;
  /** The files that may hold data, in the order of their rows. */
  entries: ListedFile[];
  /** The summary files beside them, the fuller one first. */
  summaries: ListedFile[];
  view: CommittedView;
}

const isSummary = (path: string): boolean => path === SUMMARY || path === COMMON_SUMMARY;
const isVisible = (path: string): boolean => !path.split('/').some(isHidden);

/** An empty file that is named like data has lost its rows, unless it marks a folder in an object store. */
function withoutMarkers(entries: ListedFile[], all: ListedFile[]): ListedFile[] {
  const empty = new Set(entries.filter(({ path, size }) => size === 0 && isNamedAsData(path)).map(({ path }) => path));
  for (const { path } of empty.size > 0 ? all : []) {
    for (let end = path.indexOf('/'); end > 0; end = path.indexOf('/', end + 1)) empty.delete(path.slice(0, end));
  }
  return entries.filter(({ path, size }) => size > 0 || (empty.has(path) && !path.endsWith('_$folder$')));
}

function folderWith(location: string, view: CommittedView, matches: (path: string) => boolean): Folder {
  const found = view.entries.filter(({ path }) => !isUnfinished(path) && matches(path));
  const summaries = [SUMMARY, COMMON_SUMMARY].flatMap((name) => view.entries.find(({ path }) => path === name) ?? []);
  return { location, entries: inNaturalOrder(withoutMarkers(found, view.listed)), summaries, view };
}

/** The folders of files that a link puts outside the listed folder. One stands for all that differ only in their keys. */
function linkedFolders({ entries }: CommittedView): Iterable<string> {
  const found = entries.filter(({ isOutside }) => isOutside).map(({ path }) => foldersOf(path));
  const byPlace = new Map(found.map((parts) => [parts.filter((part) => !isKeyed(part)).join('/'), parts.join('/')]));
  return [...byPlace.values()].filter(Boolean);
}

/** `also` picks hidden files to list too. They appear in the folder's `view`, but not in its `entries`. */
export async function listDataset(
  store: Store,
  location: string,
  signal?: AbortSignal,
  purpose: Purpose = 'read',
  also?: (path: string) => boolean,
): Promise<Folder> {
  const refuse = (table: ForeignTable | undefined): void => {
    if (table) throw tableRefusal(store, location, table, purpose !== 'read');
  };
  const wants: ListFilter = (path, isFolder) => {
    refuse(tableAt(store, location, path));
    if (isFolder) return isVisible(path);
    return isSummary(path) || (isVisible(path) ? !isUnfinished(path) : also?.(path) === true);
  };
  const [view, around] = await Promise.all([
    listCommitted(store, location, wants, purpose, signal),
    purpose === 'commit' ? undefined : tableAround(store, location, { signal, onlyLikelyRoots: purpose === 'read' }),
  ]);
  // With nothing there, the location may yet prove to be a glob.
  if (purpose !== 'read' || view.listed.length > 0) refuse(around);
  for (const { path } of view.listed) refuse(tableAt(store, location, path));
  if (view.listed.some(({ path }) => marksHudiPartition(path))) refuse(await tableAround(store, location, { signal }));
  if (purpose === 'read')
    for (const folder of linkedFolders(view))
      refuse(await tableAround(store, store.join(location, folder), { signal }));
  return folderWith(location, view, isVisible);
}

/** Undefined for a location with no wildcard. */
export async function listGlob(store: Store, location: string, signal?: AbortSignal): Promise<Folder | undefined> {
  const wildcard = wildcardIn(location);
  if (wildcard < 0) return undefined;
  const isLocal = schemeOf(location) === 'file';
  const slashed = isLocal ? location.replaceAll('\\', '/') : location;
  const start = slashed.lastIndexOf('/', wildcard) + 1;
  const base = location.slice(0, start) || './';
  const written = slashed.slice(start).replace(/\/$/, '');
  const pattern = /^(ftp|file):/i.test(location) ? percentDecode(written) : written;
  const { globMatcher } = await import('./glob.js');
  const parts = pattern.split('/');
  // A folder that matches stands for the files in it.
  const isMatch = globMatcher(pattern, true);
  const named = parts.filter(isHidden).map((part) => globMatcher(part));
  const isShown = (path: string): boolean =>
    path.split('/').every((name) => !isHidden(name) || named.some((isNamed) => isNamed(name)));
  // Up to the first part that may span folders, a folder's path must match too.
  const spanning = parts.findIndex((part) => part.includes('**') || part.split('{').length > part.split('}').length);
  const leading = parts.slice(0, spanning < 0 ? undefined : spanning).map((part) => globMatcher(part || '*'));
  const mayLead = (path: string): boolean => path.split('/').every((name, i) => leading[i]?.(name) ?? true);
  const matches = (path: string): boolean => isShown(path) && isMatch(path);
  const tables = new Map<string, ForeignTable>();
  const noteTable = (path: string): void => {
    const table = tableAt(store, base, path);
    if (table) tables.set(table.root, table);
  };
  const wants: ListFilter = (path, isFolder) => {
    noteTable(path);
    if (!isFolder) return isSummary(path) || matches(path);
    // Only the files in it tell Iceberg's log from any other folder of that name.
    return isShown(path) && (mayLead(path) || /(^|\/)metadata$/.test(path));
  };
  // An object store need not list what differs from the glob before its first wildcard.
  const literal = store.listStarting && /^(?![._])[^*?[{\\]+/.exec(pattern)?.[0];
  const folder = folderWith(base, await listCommitted(store, base, wants, 'read', signal, literal), matches);
  // Files that the glob names are read wherever they are, but a folder that it names is a dataset.
  const isOutright = globMatcher(pattern);
  const inFolders = folder.entries.filter(({ path }) => !isOutright(path)).map(({ path }) => store.join(base, path));
  if (inFolders.length === 0) return folder;
  for (const { path } of folder.view.listed) noteTable(path);
  const holdsSome = ({ root }: ForeignTable): boolean =>
    root === base || inFolders.some((file) => file.startsWith(root) && /[/\\]/.test(file[root.length]));
  const table =
    [...tables.values()].find(holdsSome) ??
    (literal ? await tableIn(store, base, signal) : undefined) ??
    (await tableAround(store, base, { signal, onlyLikelyRoots: true }));
  if (table) throw tableRefusal(store, location, table, false);
  return folder;
}
