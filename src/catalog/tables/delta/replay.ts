// Applies a checkpoint and the commits after it, which gives the state of a Delta table at one version.
import { mapConcurrently } from '../../../exec/concurrent.js';
import { percentDecode } from '../../../io/remote/url.js';
import type { TableAccess } from '../access.js';
import { badLog, lacking } from '../log.js';
import {
  type Action,
  checkpointActions,
  type FileAction,
  type Protocol,
  parseActions,
  type TableMetadata,
} from './actions.js';
import { type Commit, LOG_FOLDER, type Segment } from './log-files.js';

const NEWEST_READER_VERSION = 3;
const READER_FEATURES = new Set([
  'columnMapping',
  'deletionVectors',
  'timestampNtz',
  'typeWidening',
  'v2Checkpoint',
  'vacuumProtocolCheck',
  'variantType',
  'variantShredding',
]);
/** Commits are fetched this many at a time, so that a long log is never in memory whole. */
const COMMITS_AT_ONCE = 64;

export interface DeltaState {
  protocol: Protocol;
  metadata: TableMetadata;
  /** Their paths have no escapes. */
  files: FileAction[];
}

/** Calls `use` with the actions of each commit, in order. */
export async function forEachCommit(
  access: TableAccess,
  commits: readonly Commit[],
  use: (actions: Action[], commit: Commit) => void,
): Promise<void> {
  for (let start = 0; start < commits.length; start += COMMITS_AT_ONCE) {
    const some = commits.slice(start, start + COMMITS_AT_ONCE);
    const texts = await mapConcurrently(some, COMMITS_AT_ONCE, ({ location }) => access.readText(location));
    for (const [i, commit] of some.entries()) use(parseActions(texts[i], access.nameOf(commit.location)), commit);
  }
}

function checkProtocol({ minReaderVersion, readerFeatures }: Protocol, file: string): void {
  if (!(minReaderVersion <= NEWEST_READER_VERSION)) throw lacking(file, `Delta reader version ${minReaderVersion}`);
  const unknown = [readerFeatures ?? []]
    .flat()
    .filter((name) => !READER_FEATURES.has(`${name}`.replace(/-preview$/, '')));
  if (unknown.length > 0) throw lacking(file, `the Delta reader feature ${unknown.join(' and ')}`);
}

function vectorIdOf(file: FileAction | undefined): string | undefined {
  const vector = file?.deletionVector;
  return vector ? `${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? ''}` : undefined;
}

export async function replay(access: TableAccess, { version, checkpoint, commits }: Segment): Promise<DeltaState> {
  const live = new Map<string, FileAction>();
  const sidecars: string[] = [];
  let protocol: Protocol | undefined;
  let metadata: TableMetadata | undefined;

  function pathOf({ path }: { path: unknown }, location: string): string {
    if (typeof path !== 'string') throw badLog(access.nameOf(location), 'an action of the log has no path');
    return path.includes('%') ? percentDecode(path) : path;
  }

  /** Writers differ in how they spell a local path. */
  function keyOf(file: FileAction, location: string): string {
    file.path = pathOf(file, location);
    return file.path.startsWith('file:') ? file.path.replace(/^file:\/*/, '/') : file.path;
  }

  /** A commit that gives a file a new deletion vector adds and removes its path, in either order. */
  function remove(file: FileAction, location: string): void {
    const key = keyOf(file, location);
    if (vectorIdOf(live.get(key)) === vectorIdOf(file)) live.delete(key);
  }

  function apply(actions: Action[], location: string): void {
    for (const action of actions) {
      if (action.add) live.set(keyOf(action.add, location), action.add);
      else if (action.remove) remove(action.remove, location);
      else if (action.sidecar) sidecars.push(pathOf(action.sidecar, location));
      protocol = action.protocol ?? protocol;
      metadata = action.metaData ?? metadata;
    }
  }

  for (const location of checkpoint)
    for await (const actions of checkpointActions(access, location)) apply(actions, location);
  for (const path of sidecars.splice(0)) {
    // A sidecar is always in the table's own folder for them, even where its path says where that once was.
    const location = access.locate(`${LOG_FOLDER}/_sidecars/${path.slice(path.lastIndexOf('/') + 1)}`);
    for await (const actions of checkpointActions(access, location)) apply(actions, location);
  }
  await forEachCommit(access, commits, (actions, { location }) => apply(actions, location));
  if (!protocol) throw badLog(access.name, `the log has no protocol action up to version ${version}`);
  checkProtocol(protocol, access.name);
  if (!metadata) throw badLog(access.name, `the log has no metaData action up to version ${version}`);
  return { protocol, metadata, files: [...live.values()] };
}
