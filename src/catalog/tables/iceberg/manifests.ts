// Reads the manifests of a snapshot, which list its data files and its delete files.
import { located } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { yieldToEventLoop } from '../../../exec/event-loop.js';
import type { TableAccess } from '../access.js';
import { badLog, lacking } from '../log.js';
import { type AvroFile, readAvro } from './avro.js';
import type { Deferred, Long, Wanted } from './avro-values.js';
import type { Json, TableMetadata } from './metadata.js';

export const Content = { data: 0, positionDeletes: 1, equalityDeletes: 2 } as const;
const Status = { existing: 0, added: 1, deleted: 2 } as const;

/** The values that one partition field has in a manifest. */
export interface FieldSummary {
  contains_null?: unknown;
  lower_bound?: unknown;
  upper_bound?: unknown;
}

export interface Manifest {
  manifest_path: string;
  manifest_length?: Long;
  partition_spec_id?: number;
  /** 1 if it lists delete files. */
  content?: number;
  sequence_number?: Long | null;
  partitions?: (FieldSummary | null)[] | null;
  key_metadata?: Uint8Array | null;
}

/** A value for each field id. */
export type Metrics = Deferred<unknown>;

/** A data file or a delete file. */
export interface ContentFile {
  content?: number;
  file_path: string;
  file_format: string;
  partition: unknown[];
  record_count: number;
  file_size_in_bytes: number;
  value_counts?: Metrics;
  null_value_counts?: Metrics;
  nan_value_counts?: Metrics;
  lower_bounds?: Metrics;
  upper_bounds?: Metrics;
  key_metadata?: Uint8Array | null;
  equality_ids?: number[] | null;
  referenced_data_file?: string | null;
  content_offset?: number | null;
  content_size_in_bytes?: number | null;
}

interface ManifestEntry {
  status: number;
  sequence_number?: Long | null;
  data_file: ContentFile;
}

/** A file that is part of the snapshot. */
export interface LiveFile {
  file: ContentFile;
  /** Its data sequence number, which tells which deletes came after it. */
  sequence: Long;
  specId: number;
}

const all = (names: string, wanted: Wanted = true) =>
  Object.fromEntries(names.split(' ').map((name) => [name, wanted]));

/** The fields that count a manifest's live files and rows. Older writers have `data_files` in the names. */
const LIVE_COUNTS = {
  files: 'added_files_count existing_files_count added_data_files_count existing_data_files_count',
  rows: 'added_rows_count existing_rows_count',
};
const MANIFEST = {
  ...all('manifest_path manifest_length partition_spec_id content sequence_number partitions key_metadata'),
  ...all(`${LIVE_COUNTS.files} ${LIVE_COUNTS.rows}`),
};
const ENTRY: Wanted = {
  ...all('status sequence_number'),
  data_file: {
    ...all('content file_path file_format record_count file_size_in_bytes key_metadata equality_ids'),
    ...all('referenced_data_file content_offset content_size_in_bytes'),
    ...all('value_counts null_value_counts nan_value_counts lower_bounds upper_bounds', 'deferred'),
    partition: 'tuple',
  },
};

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && (value as number) >= 0;
const isSequence = (value: unknown): boolean => typeof value === 'bigint' || Number.isInteger(value ?? 0);

/** The first version of the format may leave the counts out, and then they add nothing. */
export function liveIn(manifests: readonly Manifest[], what: keyof typeof LIVE_COUNTS): number {
  const names = LIVE_COUNTS[what].split(' ');
  const counts = manifests.flatMap((manifest) => names.map((name) => Object(manifest)[name]));
  return counts.filter(isCount).reduce((total, count) => total + count, 0);
}

export const isVector = (file: ContentFile): boolean => file.file_format.toLowerCase() === 'puffin';

export class ManifestReader {
  constructor(
    private readonly access: TableAccess,
    private readonly metadata: TableMetadata,
    private readonly locate: (path: string) => string,
  ) {}

  async manifestsOf(snapshot: Json): Promise<Manifest[]> {
    const { metadata } = this;
    if (snapshot['key-id'] != null) throw lacking(metadata.name, "Iceberg's encryption");
    // The first version could list them in the metadata.
    if (snapshot['manifest-list'] == null && Array.isArray(snapshot.manifests))
      return snapshot.manifests.map((path) => ({ manifest_path: String(path) }));
    const location = this.locate(metadata.text(snapshot, 'manifest-list'));
    const { records } = await this.read<Manifest>(location, MANIFEST, 0, (manifest) => {
      if (typeof manifest?.manifest_path !== 'string' || !isSequence(manifest.sequence_number))
        throw badLog(this.access.nameOf(location), 'the file is not a list of manifests');
      if (manifest.key_metadata?.length) throw lacking(metadata.name, "Iceberg's encryption");
    });
    return records;
  }

  async filesIn(manifest: Manifest): Promise<LiveFile[]> {
    const location = this.locate(manifest.manifest_path);
    const name = this.access.nameOf(location);
    const size = Number(manifest.manifest_length);
    const { records, metadata } = await this.read<ManifestEntry>(location, ENTRY, size, (entry) =>
      this.check(entry, name),
    );
    const specId = manifest.partition_spec_id ?? Number(metadata.get('partition-spec-id') ?? 0);
    const inherited = manifest.sequence_number ?? 0;
    return records
      .filter(({ status }) => status !== Status.deleted)
      .map(({ data_file: file, sequence_number: own }) => ({ file, sequence: own ?? inherited, specId }));
  }

  private check(entry: ManifestEntry | null, name: string): void {
    const file = entry?.data_file;
    const isSound =
      typeof file?.file_path === 'string' &&
      typeof file.file_format === 'string' &&
      Array.isArray(file.partition) &&
      isCount(file.record_count) &&
      isSequence(entry!.sequence_number) &&
      [entry!.status, file.content ?? Content.data].every((code) => isCount(code) && code <= 2);
    if (!isSound) throw badLog(name, 'the file is not a manifest, or an entry of it is damaged');
    if (entry!.status === Status.deleted) return;
    if (file.key_metadata?.length) throw lacking(this.access.name, "Iceberg's encryption");
    if (file.file_format.toLowerCase() === 'parquet' || (file.content === Content.positionDeletes && isVector(file)))
      return;
    throw lacking(
      this.access.name,
      `${file.content ? 'delete' : 'data'} files of the format ${show(file.file_format)}`,
    );
  }

  private async read<Row>(
    location: string,
    wanted: Wanted,
    size: number,
    check: (row: Row) => void,
  ): Promise<AvroFile<Row>> {
    const { access } = this;
    const bytes = await access.readBytes(location);
    await yieldToEventLoop();
    try {
      // An Avro file that is cut between two blocks looks whole.
      if (bytes.length < size)
        throw badLog(access.nameOf(location), `the manifest has ${bytes.length} of its ${size} bytes`);
      return await readAvro(bytes, wanted, access.limits, check);
    } catch (error) {
      throw located(error, { file: access.nameOf(location) });
    }
  }
}
