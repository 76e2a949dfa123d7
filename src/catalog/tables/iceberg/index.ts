// Reads the metadata of an Iceberg table, in versions 1 to 3 of apache/iceberg's format/spec.md.
import { InlayError } from '../../../base/errors.js';
import { predicateOf, type Where } from '../../../compute/predicate/where.js';
import { mapConcurrently } from '../../../exec/concurrent.js';
import type { StructType } from '../../../schema/types.js';
import type { TableAccess } from '../access.js';
import type { Snapshot, TableLog, TableState } from '../log.js';
import { FilesOfType, type TableContext } from './data-files.js';
import { Content, liveIn, type Manifest, ManifestReader } from './manifests.js';
import { type Json, readHintedMetadata, readMetadata, type TableMetadata } from './metadata.js';
import { Partitions } from './partitions.js';
import { locatorFor } from './paths.js';
import { columnsById, TableSchemas } from './schema.js';

const MANIFESTS_AT_ONCE = 32;
/** What some writers give as the current snapshot of a table that has none. */
const NO_SNAPSHOT = -1;

function snapshotsOf(metadata: TableMetadata): Map<bigint, Json> {
  return new Map(
    metadata.objects(metadata.json, 'snapshots').map((one) => [metadata.integer(one, 'snapshot-id'), one]),
  );
}

/** The log of snapshots leaves out those of other branches, and has one again where the table was rolled back to it. */
function historyOf(metadata: TableMetadata): TableState[] {
  const snapshots = snapshotsOf(metadata);
  const log = metadata.objects(metadata.json, 'snapshot-log');
  const current = [...snapshots.values()].filter((one) => one['snapshot-id'] === metadata.json['current-snapshot-id']);
  return (log.length > 0 ? log : current).map((entry) => {
    const snapshot = metadata.integer(entry, 'snapshot-id');
    const { operation } = Object(snapshots.get(snapshot)?.summary);
    const timestamp = new Date(Number(metadata.integer(entry, 'timestamp-ms')));
    if (Number.isNaN(timestamp.getTime())) throw metadata.wrong('timestamp-ms is not a time');
    return { snapshot, timestamp, operation: typeof operation === 'string' ? operation : null };
  });
}

async function filesOf(
  table: TableContext,
  metadata: TableMetadata,
  snapshot: Json,
  type: StructType,
  where: Where | undefined,
): Promise<Pick<Snapshot, 'files' | 'keys' | 'manifests'>> {
  const reader = new ManifestReader(table.access, metadata, table.locate);
  const partitions = new Partitions(metadata, table.schemas, columnsById(type));
  const described = new FilesOfType(table, type);
  const predicate = where === undefined || predicateOf(where, type, table.access.name);
  // Deletes are kept, so that what is left of the table is right whatever the filter.
  const isNeeded = (manifest: Manifest): boolean =>
    Boolean(manifest.content) || described.judge(predicate, partitions.rangesOf(manifest)) !== false;
  const [needed, skipped]: Manifest[][] = [[], []];
  for (const manifest of (await reader.manifestsOf(snapshot)).reverse())
    (isNeeded(manifest) ? needed : skipped).push(manifest);
  const entries = (await mapConcurrently(needed, MANIFESTS_AT_ONCE, (manifest) => reader.filesIn(manifest))).flat();
  const isData = ({ file }: (typeof entries)[0]): boolean => (file.content ?? Content.data) === Content.data;
  const deletes = entries.every(isData) ? undefined : new (await import('./deletes.js')).DeleteIndex(table);
  for (const entry of entries) if (!isData(entry)) deletes!.add(entry, partitions.of(entry));
  const keys = new Set<string>();
  // Manifests come newest first, and rows are more useful in the order of their writing.
  const oldestFirst = entries.filter(isData).sort((a, b) => Number(a.sequence) - Number(b.sequence));
  const files = oldestFirst.map((entry) => {
    const partition = partitions.of(entry);
    const file = described.describe(entry.file, partition);
    file.deletedRows = deletes?.deletedRowsOf(entry, partition, file.name);
    for (const name of file.constants.keys()) keys.add(name);
    return file;
  });
  const manifests = {
    total: needed.length + skipped.length,
    skipped: skipped.length,
    unlistedFiles: liveIn(skipped, 'files'),
    unlistedRows: liveIn(skipped, 'rows'),
  };
  return { files, keys: [...keys], manifests };
}

async function openSnapshot(
  access: TableAccess,
  metadata: TableMetadata,
  chosen: bigint | undefined,
  where: Where | undefined,
): Promise<Snapshot> {
  const { json } = metadata;
  const schemas = new TableSchemas(metadata, access.limits);
  if (chosen === undefined && (json['current-snapshot-id'] ?? NO_SNAPSHOT) === NO_SNAPSHOT)
    return { id: undefined, type: schemas.rowType(), keys: [], files: [] };
  const id = chosen ?? metadata.integer(json, 'current-snapshot-id');
  const snapshot = snapshotsOf(metadata).get(id);
  if (!snapshot && chosen === undefined) throw metadata.wrong(`it lacks its current snapshot, ${id}`);
  if (!snapshot) {
    const reason = `the table has no snapshot ${id}; it may have expired`;
    throw new InlayError('invalid-option', reason, { file: metadata.name, option: 'snapshot' });
  }
  // A change of schema makes no snapshot, so the current state may have a later schema than its snapshot.
  const type = schemas.rowType(chosen === undefined ? undefined : snapshot['schema-id']);
  const table = { access, schemas, locate: await locatorFor(access, metadata, snapshot) };
  const files = await filesOf(table, metadata, snapshot, type, where);
  return { id: chosen, metadataFile: metadata.location, type, ...files };
}

/** Without the location of a metadata file, the table's version hint names one. */
export async function openIcebergLog(access: TableAccess, location?: string): Promise<TableLog> {
  const metadata = await (location === undefined ? readHintedMetadata(access) : readMetadata(access, location));
  return { history: async () => historyOf(metadata), open: (id, where) => openSnapshot(access, metadata, id, where) };
}
