// Opens a table of Delta Lake or Iceberg as a catalog, in the state that the options choose.
import { expectBadInput, InlayError, invalidOption } from '../../base/errors.js';
import { show } from '../../base/show.js';
import { keyRangesOf } from '../../compute/predicate/operands.js';
import type { Where } from '../../compute/predicate/where.js';
import { folderOf } from '../../io/names.js';
import type { Store } from '../../io/store.js';
import type { Catalog } from '../../scan/catalog.js';
import type { ReadOptions } from '../../scan/options.js';
import type { DatasetContext, DatasetFile } from '../dataset-file.js';
import { isIcebergMetadata, type TableFormat, tableIn } from '../foreign-tables.js';
import { ifPresent, TableAccess } from './access.js';
import { cachedUnlessFailed, type TableLog, type TableState } from './log.js';

/** Each format's log has one of these files, unless it was cleaned up in a way that only a listing can follow. */
const KNOWN_FILES: [TableFormat, string][] = [
  ['delta', '_delta_log/_last_checkpoint'],
  ['delta', `_delta_log/${'0'.repeat(20)}.json`],
  ['iceberg', 'metadata/version-hint.text'],
];

async function formatAt(access: TableAccess): Promise<TableFormat | undefined> {
  const { store, root, signal } = access;
  if (store.peek) return (await tableIn(store, root, signal))?.format;
  for (const [format, path] of KNOWN_FILES) {
    // A server may answer for any name with a page.
    if (/^\s*[{\w]/.test((await ifPresent(access.readText(store.join(root, path)))) ?? '')) return format;
  }
  return undefined;
}

/** The folder above an Iceberg table's `metadata`, or else the file's own. */
function rootAround(store: Store, metadataFile: string): string {
  const folder = folderOf(store.absolute?.(metadataFile) ?? metadataFile);
  return folder.replace(/(?<=[^/][/\\]|^\/)metadata[/\\](?=$|\?)/, '');
}

/** Undefined unless `location` is the folder of a table that Inlay reads, or a metadata file of one. */
export async function openLog(
  store: Store,
  location: string,
  context: DatasetContext,
  options: ReadOptions,
): Promise<TableLog | undefined> {
  const metadataFile = isIcebergMetadata(store.open(location).name) ? location : undefined;
  const access = new TableAccess(store, metadataFile ? rootAround(store, location) : location, context, options);
  const format = metadataFile ? 'iceberg' : await formatAt(access);
  if (format === 'iceberg') return (await import('./iceberg/index.js')).openIcebergLog(access, metadataFile);
  return format === 'delta' ? (await import('./delta/index.js')).openDeltaLog(access) : undefined;
}

function millisecondsOf(instant: unknown): number {
  try {
    const [, after] = keyRangesOf({ kind: 'timestamp', unit: 'ms', local: false, nullable: false }, [instant])[0]!;
    return Number(after) - 1;
  } catch (error) {
    expectBadInput(error);
    throw invalidOption('asOf', `must be a Date, or an instant such as '2026-01-31T12:00:00Z', not ${show(instant)}`);
  }
}

function stateAsOf(history: TableState[], instant: unknown, file: string): bigint {
  const time = millisecondsOf(instant);
  const state = history.findLast(({ timestamp }) => timestamp.getTime() <= time);
  if (state) return state.snapshot;
  const first = history.length > 0 ? `starts at ${history[0].timestamp.toISOString()}` : 'is empty';
  throw new InlayError('invalid-option', `asOf is before the table's history, which ${first}`, {
    file,
    option: 'asOf',
  });
}

/** The filter by which a read may leave files unlisted. `schema` changes its types, and `rowGroups` counts all files. */
function pruningFilterOf({ where, skipping, schema, rowGroups }: ReadOptions): Where | undefined {
  return skipping !== false && schema === undefined && !rowGroups ? where : undefined;
}

type TableCatalog = Omit<Catalog, 'files'> & { files: DatasetFile[] };

/** Undefined where `openLog` finds no table. */
export async function openTable(
  store: Store,
  location: string,
  context: DatasetContext,
  options: ReadOptions,
): Promise<TableCatalog | undefined> {
  const { snapshot, asOf } = options;
  if (snapshot !== undefined && asOf !== undefined) throw invalidOption('asOf', 'cannot be given with a snapshot');
  const log = await openLog(store, location, context, options);
  if (!log) return undefined;
  const { name } = store.open(location);
  const chosen = asOf === undefined ? snapshot : stateAsOf(await log.history(), asOf, name);
  const wanted = chosen === undefined ? undefined : BigInt(chosen);
  async function catalogFor(where?: Where): Promise<TableCatalog> {
    const { id, metadataFile = location, ...state } = await log!.open(wanted, where);
    const table = { location: store.absolute?.(metadataFile) ?? metadataFile, snapshot: id?.toString() };
    return { name, ...state, keyValues: {}, filters: [], table };
  }
  const where = pruningFilterOf(options);
  const catalog = await catalogFor(where);
  if (!catalog.manifests?.skipped) return catalog;
  // The log holds the metadata that it read, so this is the same state whatever was committed since.
  const whole = cachedUnlessFailed(catalogFor);
  return { ...catalog, widenedFor: (read) => (pruningFilterOf(read) === where ? undefined : whole()) };
}
