// Recognizes the tables of other formats, in which a log, and not the listing, says which files count.
import { InlayError } from '../base/errors.js';
import { isMissing } from '../io/changed.js';
import { isHidden, isKeyed, isNamedAsData } from '../io/names.js';
import type { Ancestor, Store } from '../io/store.js';

export type TableFormat = 'delta' | 'iceberg' | 'hudi' | 'spark-streaming';

export interface ForeignTable {
  format: TableFormat;
  /** The location of the folder that holds its log. */
  root: string;
}

const TITLES: Record<TableFormat, string> = {
  delta: 'a Delta Lake table',
  iceberg: 'an Iceberg table',
  hudi: 'a Hudi table',
  'spark-streaming': 'a Spark streaming table',
};

/** The folders in a table's root that hold its log. Iceberg's has a common name, so the files in it decide. */
const LOGS: Record<string, TableFormat> = {
  _delta_log: 'delta',
  '.hoodie': 'hudi',
  _spark_metadata: 'spark-streaming',
  metadata: 'iceberg',
};
const UUID = '[\\da-f]{8}(?:-[\\da-f]{4}){3}-[\\da-f]{12}';
const ICEBERG_FILE = [
  '(?:v\\d+|\\d+-[\\w-]+)(?:\\.gz)?\\.metadata\\.json(?:\\.gz)?',
  'version-hint\\.text',
  `snap-\\d+-\\d+-${UUID}\\.avro`,
  `${UUID}-m\\d+\\.avro`,
].join('|');
const LOG_PATH = new RegExp(`(?:^|/)(?:(_delta_log|\\.hoodie|_spark_metadata)(?:/|$)|(metadata)/(?:${ICEBERG_FILE})$)`);
/** Hudi's partitions need not be named by a key, but each holds such a file. */
const HUDI_PARTITION = /(?:^|\/)\.hoodie_partition_metadata[^/]*$/;
/** What lies between a root and its partitions: Iceberg's data and hash folders, or Delta's random prefix or logs. */
const DATA_FOLDER = /^(?:|data(?:\/[01]{4,8})*|data\/[\w-]{6,8}|[a-z\d]{2}|_change_data|_delta_log)$/i;

/** The table whose log a path is part of, where a listing of `folder` would come to it. */
export function tableAt(store: Store, folder: string, path: string): ForeignTable | undefined {
  const log = LOG_PATH.exec(path);
  if (!log) return undefined;
  const root = path.slice(0, log.index);
  if (root.split('/').some(isHidden)) return undefined;
  return { format: LOGS[log[1] ?? log[2]], root: root ? store.join(folder, root) : folder };
}

export const marksHudiPartition = (path: string): boolean => HUDI_PARTITION.test(path);

/** Whether these formats keep files at such a place below their root. */
function mayHoldData({ path }: Ancestor): boolean {
  const parts = path.split('/');
  return DATA_FOLDER.test(parts.slice(0, parts.findLastIndex((part) => !isKeyed(part)) + 1).join('/'));
}

/** The table whose root is this very folder. */
export async function tableIn(store: Store, root: string, signal?: AbortSignal): Promise<ForeignTable | undefined> {
  const names = Object.keys(LOGS).map((name) => `${name}/`);
  const logs = (await store.peek!(root, names, signal)).map(({ path }) => path);
  if (logs.includes('metadata/')) {
    const files = await store.peek!(store.join(root, 'metadata'), [''], signal);
    logs.push(...files.map(({ path }) => `metadata/${path}`));
  }
  return logs.map((path) => tableAt(store, root, path)).find(Boolean);
}

/**
 * The nearest table that a file or folder is inside. Each remote folder above it costs a request, so with
 * `onlyLikelyRoots` a folder is asked only if a table would keep data at this place below it.
 */
export async function tableAround(
  store: Store,
  location: string,
  { signal, onlyLikelyRoots }: { signal?: AbortSignal; onlyLikelyRoots?: boolean },
): Promise<ForeignTable | undefined> {
  const isLocal = store.absolute !== undefined;
  const ancestors = (await store.above?.(location)) ?? [];
  const roots = onlyLikelyRoots && !isLocal ? ancestors.filter(mayHoldData) : ancestors;
  return (await Promise.all(roots.map((root) => tableIn(store, root.location, signal)))).find(Boolean);
}

const isReadable = ({ format }: ForeignTable): boolean => format === 'delta' || format === 'iceberg';

export const isIcebergMetadata = (name: string): boolean => /\.metadata\.json(\.gz)?$/.test(name);

/** Whether a location that failed to open as files is worth a look for a log. A web server cannot list one. */
export function mayBeTable(store: Store, location: string, failure: unknown): boolean {
  const { name } = store.open(location);
  const isUnlistable = !store.list && !isNamedAsData(name) && (isMissing(failure) || name.endsWith('/'));
  return isUnlistable || (failure as InlayError | undefined)?.kind === 'table' || isIcebergMetadata(name);
}

export function tableRefusal(store: Store, location: string, table: ForeignTable, isWrite: boolean): InlayError {
  const where = `${TITLES[table.format]} is at ${store.open(table.root).name}`;
  const why = isWrite
    ? 'only its log says which files count, so a write here would damage it or go unseen'
    : 'only its log says which files count, so its folders may hold rows that were deleted or never committed';
  const advice = !isWrite && isReadable(table) ? '; read that location, as the only source' : '';
  return new InlayError('unsupported', `${where}; ${why}${advice}`, { file: store.open(location).name, kind: 'table' });
}

export async function refuseWriteInTable(store: Store, location: string, signal?: AbortSignal): Promise<void> {
  const table = await tableAround(store, location, { signal });
  if (table) throw tableRefusal(store, location, table, true);
}
