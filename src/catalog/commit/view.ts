// Lists a folder as whole commits left it, although a listing is not atomic and writers may be at work.
//
// A write makes its record before its first file, and removes it last. A listing comes to a folder's records before
// the files below it. So a write that overlaps a listing shows either by its record, or by files that are newer than
// the listing's start. Where there is neither, one listing is all that it takes.

import { InlayError } from '../../base/errors.js';
import { mapConcurrently } from '../../exec/concurrent.js';
import { isKeyed } from '../../io/names.js';
import { MOST_RESTARTS } from '../../io/restart.js';
import type { ListedFile, ListFilter, Store } from '../../io/store.js';
import {
  DATA_PREFIX,
  onlyAdds,
  RECORD_PREFIX,
  readRecord,
  type StoredRecord,
  writeOfFile,
  writeOfRecord,
} from './record.js';

/** Stores round their times, some to two seconds. */
const CLOCK_SLACK_MS = 2000;
/** Where a store does not tell its own time, it may differ from this machine's by as much as S3 allows. */
const CLOCK_SKEW_MS = 15 * 60_000;
const RECORDS_AT_ONCE = 16;

/** A write whose record was listed. */
export interface OpenWrite {
  id: string;
  /** The folder that it writes to, and the record in it. */
  folder: string;
  location: string;
  /** Milliseconds since the record last changed. */
  age: number;
  /** The path in its folder of a file of the listing. Undefined for a file outside it. */
  ownPath(path: string): string | undefined;
  /** Undefined if the record went, or changed, while it was being read. */
  record?: StoredRecord;
}

export interface CommittedView {
  /** The files that count. */
  entries: ListedFile[];
  /** Every file that was listed, including those not yet committed or already replaced. */
  listed: ListedFile[];
  writes: OpenWrite[];
}

/**
 * Why a folder is listed. To `read`, each write must show whole or not at all. To `plan` a write, a rougher view will
 * do. To `commit`, which happens under the lock, every finished write must show.
 */
export type Purpose = 'read' | 'plan' | 'commit';

export const ageOf = ({ age, modified = Infinity }: ListedFile): number => age ?? Date.now() - modified - CLOCK_SKEW_MS;

/** The writes to a dataset of which the folder is a partition. */
async function writesAbove(store: Store, location: string, signal?: AbortSignal): Promise<OpenWrite[]> {
  const datasets = (await store.above?.(location))?.filter(({ path }) => path.split('/').every(isKeyed)) ?? [];
  const found = await mapConcurrently(datasets, RECORDS_AT_ONCE, async ({ location: folder, path: down }) =>
    (await store.peek!(folder, [RECORD_PREFIX], signal)).flatMap((entry): OpenWrite[] => {
      const id = writeOfRecord(entry.path);
      const ownPath = (path: string): string => `${down}/${path}`;
      return id ? [{ id, folder, location: store.join(folder, entry.path), age: ageOf(entry), ownPath }] : [];
    }),
  );
  return found.flat();
}

function writesAmong(listed: ListedFile[], store: Store, location: string, wants: ListFilter): OpenWrite[] {
  return listed.flatMap((entry): OpenWrite[] => {
    const id = writeOfRecord(entry.path);
    if (!id) return [];
    const prefix = entry.path.slice(0, entry.path.lastIndexOf('/') + 1);
    if (prefix && !wants(prefix.slice(0, -1), true)) return [];
    const folder = prefix ? store.join(location, prefix) : location;
    const ownPath = (path: string) => (path.startsWith(prefix) ? path.slice(prefix.length) : undefined);
    return [{ id, folder, location: store.join(location, entry.path), age: ageOf(entry), ownPath }];
  });
}

/** Returns a test for the files that a committed write has replaced. */
export function replacedBy({ record, ownPath, age }: OpenWrite): (entry: ListedFile) => boolean {
  const sizes = new Map(record?.removes);
  // Such a record stays for long enough that someone may put an old file back.
  const isPutBack = (entry: ListedFile): boolean => !!record?.unanswered && ageOf(entry) < age - CLOCK_SLACK_MS;
  return (entry) => sizes.get(ownPath(entry.path)!) === entry.size && !isPutBack(entry);
}

/**
 * A remote listing comes in pages. An overwrite between two pages can remove a partition's later files and add files
 * whose names sort earlier, so that the listing shows neither. This finds the added files.
 */
async function addedBehind(
  store: Store,
  location: string,
  listed: ListedFile[],
  signal?: AbortSignal,
): Promise<ListedFile[]> {
  const folders = new Set<string>();
  for (const { path } of listed.filter(({ endsPage }) => endsPage)) {
    const parts = path.split('/');
    for (const [depth, name] of parts.entries())
      if (name > DATA_PREFIX && !isKeyed(name)) folders.add([...parts.slice(0, depth), ''].join('/'));
  }
  if (folders.size === 0) return [];
  const known = new Set(listed.map(({ path }) => path));
  const found = await mapConcurrently([...folders], RECORDS_AT_ONCE, async (folder) => {
    const entries = await store.peek!(store.join(location, folder), [DATA_PREFIX], signal);
    return entries.map((entry) => ({ ...entry, path: folder + entry.path }));
  });
  return found.flat().filter(({ path }) => !known.has(path));
}

/** Whether a write may have committed since `start`, a time of `performance.now()` before the listing. */
export function mayHaveChanged({ writes, listed }: CommittedView, start: number): boolean {
  const newest = performance.now() - start + CLOCK_SLACK_MS;
  return writes.length > 0 || listed.some((entry) => ageOf(entry) <= newest && writeOfFile(entry.path));
}

/** The files whose paths start with `start`, with the folder's records, which are listed first as ever, and its summaries. */
async function listNarrowly(
  store: Store,
  location: string,
  start: string,
  signal?: AbortSignal,
): Promise<ListedFile[]> {
  const hidden = await Promise.all([RECORD_PREFIX, '_'].map((first) => store.peek!(location, [first], signal)));
  const files = hidden.flat().filter(({ path }) => !path.endsWith('/'));
  return files.concat(await store.listStarting!(location, start, signal));
}

/** With `pathStart`, which needs `store.listStarting`, data files whose paths start otherwise are left out. */
export async function listCommitted(
  store: Store,
  location: string,
  wants: ListFilter,
  purpose: Purpose,
  signal?: AbortSignal,
  pathStart?: string,
): Promise<CommittedView> {
  const wantsRecords: ListFilter = (path, isFolder) => wants(path, isFolder) || (!isFolder && !!writeOfRecord(path));
  /** The writes that had begun, and those that had committed, before the present listing. */
  const begun = new Set<string>();
  const committed = new Set<string>();
  for (let round = 1; round <= MOST_RESTARTS; round++) {
    const start = performance.now();
    const above = await writesAbove(store, location, signal);
    const listed = await (pathStart
      ? listNarrowly(store, location, pathStart, signal)
      : store.list!(location, signal, wantsRecords));
    const behind = purpose === 'read' ? await addedBehind(store, location, listed, signal) : [];
    const newest = performance.now() - start + CLOCK_SLACK_MS;
    const writes = [...above, ...writesAmong(listed, store, location, wants)];
    await mapConcurrently(writes, RECORDS_AT_ONCE, async (write) => {
      write.record = await readRecord(store, write.location, signal);
    });

    const hidden = new Set(writes.filter(({ id }) => !committed.has(id)).map(({ id }) => id));
    // These may have committed while the listing was under way, so that it holds only a part of what they did.
    const doubtful = writes
      .filter(({ id, record }) => hidden.has(id) && (!record || record.state === 'committed'))
      .map(({ id }) => id);
    for (const entry of purpose === 'read' ? listed.concat(behind) : []) {
      const id = ageOf(entry) <= newest ? writeOfFile(entry.path) : undefined;
      if (!id || begun.has(id) || hidden.has(id)) continue;
      hidden.add(id);
      doubtful.push(id);
    }
    // An append that is still in doubt the second time committed after the call began, so it need not show.
    const mayHide = round > 1 && purpose !== 'commit' && doubtful.every(onlyAdds);
    // A record that went after it was listed took with it the names of the files that it replaced.
    const isLost = writes.some(({ id, record }) => committed.has(id) && !record && !onlyAdds(id));
    if ((doubtful.length === 0 || mayHide) && !isLost) {
      if (hidden.size + writes.length === 0) return { entries: listed, listed, writes };
      const replaced = writes.filter(({ id }) => committed.has(id)).map(replacedBy);
      const counts = (entry: ListedFile): boolean =>
        !hidden.has(writeOfFile(entry.path)!) && !replaced.some((isReplaced) => isReplaced(entry));
      return { entries: listed.filter(counts), listed, writes };
    }
    for (const { path } of listed.concat(behind)) begun.add(writeOfFile(path) ?? '');
    for (const { id, record } of writes) {
      begun.add(id);
      if (record?.state === 'committed') committed.add(id);
    }
  }
  const reason = `the dataset was overwritten during each of ${MOST_RESTARTS} listings`;
  throw new InlayError('io', reason, { file: store.open(location).name });
}
