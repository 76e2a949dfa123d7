// The files of Iceberg tables, written by hand from the specification.
import { toBytes } from 'inlay';
import { footerOf, replaceFooter } from '../support/footer.js';
import { arrayOf, avroFile, optional, record } from './avro-support.js';

/** Where every table says that it is. */
export const LOCATION = 's3://warehouse/db/table';
/** The first snapshot's id, which no number can hold. Later ones count up. */
export const FIRST_ID = 2n ** 62n + 1n;

/** `fields` maps names to `[id, type, other properties]`. */
export const struct = (fields) => ({
  type: 'struct',
  fields: Object.entries(fields).map(([name, [id, type, more]]) => ({ id, name, required: false, type, ...more })),
});

/** `ids` gives the field ids by name. */
async function parquetWithIds(rows, ids, options) {
  const bytes = await toBytes(rows, options);
  const meta = footerOf(bytes);
  for (const element of meta.schema.slice(1)) element.fieldId = ids[element.name];
  return replaceFooter(bytes, meta);
}

const metric = (name, type) => optional(arrayOf(record(name, { key: 'int', value: type })));
const METRICS = { value_counts: 'long', null_value_counts: 'long', lower_bounds: 'bytes', upper_bounds: 'bytes' };

function entrySchema(partitionTypes) {
  const file = {
    content: 'int',
    file_path: 'string',
    file_format: 'string',
    partition: record('r102', Object.fromEntries(partitionTypes.map((type, i) => [`p${i}`, optional(type)]))),
    record_count: 'long',
    file_size_in_bytes: 'long',
    ...Object.fromEntries(Object.entries(METRICS).map(([name, type]) => [name, metric(name, type)])),
    key_metadata: optional('bytes'),
    equality_ids: optional(arrayOf('int')),
    referenced_data_file: optional('string'),
    content_offset: optional('long'),
    content_size_in_bytes: optional('long'),
  };
  return record('manifest_entry', { status: 'int', sequence_number: optional('long'), data_file: record('r2', file) });
}

const SUMMARY = record('r508', {
  contains_null: 'boolean',
  lower_bound: optional('bytes'),
  upper_bound: optional('bytes'),
});
const LIST_SCHEMA = record('manifest_file', {
  manifest_path: 'string',
  manifest_length: 'long',
  partition_spec_id: 'int',
  content: 'int',
  sequence_number: 'long',
  added_snapshot_id: 'long',
  added_files_count: 'int',
  added_rows_count: 'long',
  partitions: optional(arrayOf(SUMMARY)),
});

function entryOf({ path, bytes, rows, status = 1, sequence, partition = [], ...more }) {
  const metrics = Object.keys(METRICS).map((name) => [
    name,
    more[name] && Object.entries(more[name]).map(([key, value]) => ({ key, value })),
  ]);
  const file = {
    content: 0,
    file_path: `${LOCATION}/${path}`,
    file_format: 'PARQUET',
    partition: Object.fromEntries(partition.map((value, i) => [`p${i}`, value])),
    record_count: rows,
    file_size_in_bytes: bytes?.length ?? 100,
    ...more,
    ...Object.fromEntries(metrics),
  };
  return { status, sequence_number: sequence, data_file: file };
}

/**
 * The files of a table, by path. Each commit adds a manifest: a list of entries, or `{ entries, spec, partitions }`. An
 * entry has a `path`, its number of `rows`, its `bytes` unless the file is absent, and any field of a manifest. A spec is
 * a list of `[source id, transform, Avro type]`.
 */
export function icebergFiles({ schemas, specs = [[]], commits, codec, metadata }) {
  const files = { 'metadata/version-hint.text': '1' };
  const manifests = [];
  const snapshots = commits.map((commit, i) => {
    const { entries = commit, spec = 0, partitions, schema } = Array.isArray(commit) ? {} : commit;
    for (const { path, bytes } of entries) if (bytes) files[path] = bytes;
    const [path, list, id] = [`metadata/m${i}.avro`, `metadata/list${i}.avro`, FIRST_ID + BigInt(i)];
    files[path] = avroFile(entrySchema(specs[spec].map(([, , type]) => type)), entries.map(entryOf), codec);
    manifests.unshift({
      manifest_path: `${LOCATION}/${path}`,
      manifest_length: files[path].length,
      partition_spec_id: spec,
      content: entries.some(({ content }) => content),
      sequence_number: i + 1,
      added_snapshot_id: id,
      added_files_count: entries.length,
      added_rows_count: entries.reduce((total, { rows }) => total + rows, 0),
      partitions,
    });
    files[list] = avroFile(LIST_SCHEMA, manifests, codec);
    const own = { 'snapshot-id': `#${id}`, 'timestamp-ms': (i + 1) * 1000, 'schema-id': schema };
    return { ...own, 'manifest-list': `${LOCATION}/${list}`, summary: { operation: 'append' } };
  });
  const fieldOf = ([source, transform], i) => ({ 'source-id': source, transform, name: `p${i}`, 'field-id': 1000 + i });
  const json = {
    'format-version': 3,
    location: LOCATION,
    schemas: schemas.map((fields, id) => ({ ...struct(fields), 'schema-id': id })),
    'current-schema-id': schemas.length - 1,
    'partition-specs': specs.map((fields, id) => ({ 'spec-id': id, fields: fields.map(fieldOf) })),
    'current-snapshot-id': snapshots.at(-1)?.['snapshot-id'] ?? -1,
    snapshots,
    'snapshot-log': snapshots,
    ...metadata,
  };
  files['metadata/v1.metadata.json'] = JSON.stringify(json).replace(/"#(-?\d+)"/g, '$1');
  return files;
}

let written = 0;

/** An entry for a new file of these rows. */
export async function dataFile(rows, ids, { schema, ...more } = {}) {
  return {
    path: `data/${written++}.parquet`,
    rows: rows.length,
    bytes: await parquetWithIds(rows, ids, { schema }),
    ...more,
  };
}

export const equalityDeletes = (rows, ids, more) =>
  dataFile(rows, ids, { content: 2, equality_ids: Object.values(ids), ...more });

/** Each delete is `[entry, position]`. */
export function positionDeletes(deletes, more) {
  const rows = deletes.map(([{ path }, pos]) => ({ file_path: `${LOCATION}/${path}`, pos: BigInt(pos) }));
  return dataFile(rows, { file_path: 2147483546, pos: 2147483545 }, { content: 1, ...more });
}
