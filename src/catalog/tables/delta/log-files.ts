// Finds the commits and checkpoints in a table's _delta_log folder, and those that one version is built from.
import { InlayError } from '../../../base/errors.js';
import type { ListedFile } from '../../../io/store.js';
import { ifPresent, type TableAccess } from '../access.js';
import { badLog } from '../log.js';

export interface Commit {
  version: number;
  location: string;
  /** When the store says that it was written, in milliseconds since 1970. */
  modified?: number;
}

export interface LogFiles {
  /** By version, rising. */
  commits: Map<number, Commit>;
  /** The files of one complete checkpoint, for each version that has any. */
  checkpoints: Map<number, string[]>;
}

export const LOG_FOLDER = '_delta_log';
const LOG_NAME = /^(\d{20})\.(?:(json)|checkpoint\.(?:\d{10}\.(\d{10})\.parquet|parquet|[\w-]+\.(?:json|parquet)))$/;

const padded = (number: number, width = 20): string => String(number).padStart(width, '0');
const inLog = ({ store, root }: TableAccess, name: string): string => store.join(root, `${LOG_FOLDER}/${name}`);

type Found = Pick<ListedFile, 'path'> & Partial<ListedFile>;

function logFilesOf(access: TableAccess, found: Found[]): LogFiles {
  const files: LogFiles = { commits: new Map(), checkpoints: new Map() };
  const partsSoFar = new Map<string, string[]>();
  for (const { path, size, modified, edited } of found.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    const [, digits, isCommit, parts] = LOG_NAME.exec(path) ?? [];
    if (!digits) continue;
    const [version, location] = [Number(digits), inLog(access, path)];
    if (isCommit) files.commits.set(version, { version, location, modified: edited ?? modified });
    // A writer that failed may have left an empty checkpoint, or only some of its parts.
    else if (size !== 0) {
      const key = parts ? `${digits}.${parts}` : path;
      const own = partsSoFar.get(key) ?? partsSoFar.set(key, []).get(key)!;
      if (own.push(location) === Number(parts ?? 1)) files.checkpoints.set(version, own);
    }
  }
  return files;
}

/** The names of the checkpoint that `_last_checkpoint` points to. It is only a hint, so a bad one gives none. */
function hintedCheckpoint(text: string | undefined): string[] {
  const numberOf = (name: string): number => Number(new RegExp(`"${name}"\\s*:\\s*(\\d{1,15})`).exec(text ?? '')?.[1]);
  const [version, parts] = [numberOf('version'), numberOf('parts')];
  const named = /"path"\s*:\s*"(?:[^"]*\/)?(\d{20}\.checkpoint\.[\w.-]+)"/.exec(text ?? '');
  if (named || Number.isNaN(version)) return named ? [named[1]] : [];
  const start = `${padded(version)}.checkpoint`;
  if (!(parts > 1 && parts < 2 ** 16)) return [`${start}.parquet`];
  return Array.from({ length: parts }, (_, i) => `${start}.${padded(i + 1, 10)}.${padded(parts, 10)}.parquet`);
}

/** How far past a missing commit a web server is asked, to tell a gap from the end of the log. */
const LOOK_AHEAD = [1, 2, 3, 4];

/** A web server lists nothing, so commits are asked for by their numbers, on both sides of the last checkpoint. */
async function probe(access: TableAccess, needsOlder: boolean): Promise<Found[]> {
  const names = hintedCheckpoint(await ifPresent(access.readText(inLog(access, '_last_checkpoint'))));
  if (names.length > 0 && !(await access.has(inLog(access, names[0])))) names.length = 0;
  const start = names.length > 0 ? Number(names[0].slice(0, 20)) : -1;
  const commit = (version: number): string => `${padded(version)}.json`;
  // A server that answers for every name would keep this going, so each answer must be a commit.
  const isCommit = async (version: number): Promise<boolean> =>
    /^\s*\{/.test((await ifPresent(access.readText(inLog(access, commit(version))))) ?? '');
  for (let version = start + 1; ; version++) {
    let isThere = await isCommit(version);
    if (!isThere) {
      if (!(await Promise.all(LOOK_AHEAD.map((step) => isCommit(version + step)))).includes(true)) break;
      // A writer may have made both commits meanwhile.
      isThere = await isCommit(version);
    }
    if (isThere) names.push(commit(version));
  }
  for (let version = start; needsOlder && version >= 0 && (await isCommit(version)); version--)
    names.push(commit(version));
  return names.map((path) => ({ path }));
}

/** A listing shows every checkpoint, so `_last_checkpoint` matters only where there is none. */
export async function findLogFiles(access: TableAccess, needsOlder: boolean): Promise<LogFiles> {
  const { store, root, signal } = access;
  const listed = store.list?.(
    store.join(root, LOG_FOLDER),
    signal,
    (path, isFolder) => !isFolder && LOG_NAME.test(path),
  );
  return logFilesOf(access, await (listed ?? probe(access, needsOlder)));
}

export interface Segment {
  version: number;
  checkpoint: string[];
  /** The commits after the checkpoint, in order. */
  commits: Commit[];
}

/** The files that make up a version, or the newest. */
export function segmentOf({ commits, checkpoints }: LogFiles, wanted: bigint | undefined, file: string): Segment {
  const latest = [...commits.keys(), ...checkpoints.keys()].reduce((a, b) => Math.max(a, b), -1);
  if (latest < 0) throw badLog(file, `its ${LOG_FOLDER} folder holds no commit`);
  const version = Number(wanted ?? latest);
  if (version < 0 || version > latest) {
    const reason = `snapshot ${wanted} is not a version of the table, whose newest is ${latest}`;
    throw new InlayError('invalid-option', reason, { file, option: 'snapshot' });
  }
  const after: Commit[] = [];
  let start = version;
  for (; start >= 0 && !checkpoints.has(start); start--) {
    const commit = commits.get(start);
    if (!commit)
      throw badLog(file, `the log has a gap: version ${version} needs ${padded(start)}.json, which is missing`);
    after.push(commit);
  }
  return { version, checkpoint: checkpoints.get(start) ?? [], commits: after.reverse() };
}
