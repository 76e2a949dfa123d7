// Lists the objects of a bucket as the files of folders.
import { InlayError } from '../../../base/errors.js';
import { statusOf } from '../../status.js';
import type { ListedFile, Store } from '../../store.js';
import { foldersAbove, type ObjectAddress, prefixOf } from '../buckets.js';

export interface PageRequest {
  prefix: string;
  /** Folders are given in place of what is in them. */
  isShallow: boolean;
  /** From the page before. */
  token?: string;
  signal?: AbortSignal;
}

export interface ListingPage {
  /** `modified` is a date as the store spells it. */
  objects: { key: string; size: number; modified?: string; version?: string }[];
  /** Each ends in a slash. */
  folders: string[];
  /** The store's own time. */
  date?: string;
  /** Undefined on the last page. */
  token?: string;
}

export interface Lister {
  listPage(folder: ObjectAddress, request: PageRequest): Promise<ListingPage>;
  /** Whether a prefix must end in a slash there. */
  listsWholeFolders?(folder: ObjectAddress): boolean;
}

function entriesOf(folder: ObjectAddress, { objects, folders, date = '' }: ListingPage): ListedFile[] {
  const prefix = prefixOf(folder);
  const now = Date.parse(date);
  const entryOf = (key: string, size: number): ListedFile => {
    if (key.startsWith(prefix) && Number.isSafeInteger(size)) return { path: key.slice(prefix.length), size };
    throw new InlayError('io', `the listing has a wrong entry for ${JSON.stringify(key)}`, { file: folder.name });
  };
  const entries = folders.map((key) => entryOf(key, 0));
  for (const { key, size, modified, version } of objects) {
    const entry = entryOf(key, size);
    // Consoles mark a folder with an empty object whose key ends in a slash.
    if (entry.path === '' || entry.path.endsWith('/')) continue;
    entry.modified = Date.parse(modified ?? '') || undefined;
    if (entry.modified && now) entry.age = now - entry.modified;
    if (version) entry.version = version;
    entries.push(entry);
  }
  return entries;
}

/** What starts with `start` in a folder. It asks for no further page once it has `enough`. */
async function listObjects(
  lister: Lister,
  folder: ObjectAddress,
  {
    start = '',
    isShallow = false,
    enough = Infinity,
    signal,
  }: { start?: string; isShallow?: boolean; enough?: number; signal?: AbortSignal },
): Promise<{ entries: ListedFile[]; isCut: boolean }> {
  const prefix = prefixOf(folder) + (lister.listsWholeFolders?.(folder) ? '' : start);
  const entries: ListedFile[] = [];
  const tokens = new Set<string>();
  for (let token: string | undefined; ; tokens.add(token)) {
    const page = await lister.listPage(folder, { prefix, isShallow, token, signal });
    for (const entry of entriesOf(folder, page)) if (entry.path.startsWith(start)) entries.push(entry);
    token = page.token;
    if (token === undefined || entries.length >= enough) return { entries, isCut: token !== undefined };
    if (!token || tokens.has(token))
      throw new InlayError('io', 'the store cut the listing short, with no way to go on', { file: folder.name });
    if (entries.length > 0 && !isShallow) entries.at(-1)!.endsPage = true;
  }
}

/** One request mostly shows the whole folder. Where it does not, each of `starts` is asked for. */
async function peekObjects(
  lister: Lister,
  folder: ObjectAddress,
  starts: readonly string[],
  signal?: AbortSignal,
): Promise<ListedFile[]> {
  // Some stores end a page early, even before its first entry.
  const listFrom = (start: string, enough: number) =>
    listObjects(lister, folder, { start: start.replace(/\/$/, ''), isShallow: true, enough, signal });
  try {
    const whole = starts.length > 1 ? await listFrom('', lister.listsWholeFolders?.(folder) ? Infinity : 1) : undefined;
    const found = whole && !whole.isCut ? [whole] : await Promise.all(starts.map((start) => listFrom(start, 1000)));
    return found.flatMap(({ entries }) => entries).filter(({ path }) => starts.some((start) => path.startsWith(start)));
  } catch (error) {
    // A policy may allow writing without listing, or listing only below some prefix.
    if ([401, 403, 404].includes(statusOf(error))) return [];
    throw error;
  }
}

/** The methods of a store that look into its folders. */
export function folderMethods(
  lister: Lister,
  addressOf: (location: string) => ObjectAddress,
): Pick<Store, 'list' | 'listStarting' | 'above' | 'peek'> {
  return {
    list: async (folder, signal) => (await listObjects(lister, addressOf(folder), { signal })).entries,
    listStarting: async (folder, start, signal) =>
      (await listObjects(lister, addressOf(folder), { start, signal })).entries,
    above: async (location) => foldersAbove(addressOf(location)),
    peek: async (folder, starts, signal) => peekObjects(lister, addressOf(folder), starts, signal),
  };
}
