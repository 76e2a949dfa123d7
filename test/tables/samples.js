// Small tables that need every part of the two readers, for trying them in other runtimes.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { filesIn, folderOf } from '../dataset/support.js';
import * as delta from './delta-support.js';
import { dataFile, equalityDeletes, icebergFiles, positionDeletes } from './iceberg-support.js';

const ROWS = [1, 2, 3, 4].map((id) => ({ id }));
const schema = 'id: int32';

function deltaFiles() {
  const { add, logPath } = delta;
  const bitmap = delta.bitmapOf([1]);
  const start = [delta.protocol(), delta.metaData({ id: 'long', day: 'date' }, ['day'])];
  const partitionValues = { day: '2024-02-29' };
  const hiding = add('b.parquet', { partitionValues, deletionVector: delta.storedVector(bitmap, 1) });
  return {
    '_delta_log/_last_checkpoint': '{"version":3}',
    [logPath(3, 'checkpoint.parquet')]: delta.checkpointOf([...start, add('a.parquet', { partitionValues })]),
    [logPath(4)]: delta.linesOf([delta.protocol('deletionVectors'), hiding]),
    [delta.VECTOR_PATH]: delta.vectorFile(bitmap),
    'a.parquet': [ROWS.slice(0, 1), { schema }],
    'b.parquet': [ROWS.slice(2), { schema }],
  };
}

async function icebergFilesIn(codec) {
  const data = await dataFile(ROWS, { id: 1 }, { schema });
  const deletes = [await positionDeletes([[data, 3]]), await equalityDeletes([{ id: 2 }], { id: 1 }, { schema })];
  const schemas = [{ id: [1, 'long'], day: [2, 'date', { 'initial-default': '2024-02-29' }] }];
  const { 'metadata/v1.metadata.json': json, ...files } = icebergFiles({ schemas, commits: [[data], deletes], codec });
  return { ...files, 'metadata/v1.gz.metadata.json': gzipSync(json) };
}

const tables = { delta: deltaFiles() };
for (const codec of ['deflate', 'snappy', 'zstandard']) tables[`iceberg-${codec}`] = await icebergFilesIn(codec);

export const SAMPLE_NAMES = Object.keys(tables);

/** What each table holds, with `int64: 'number'`. */
export const SAMPLE_ROWS = [1, 3].map((id) => ({ id, day: '2024-02-29' }));

/** The bytes of every file, by a path that starts with its table's name. */
export const SAMPLE_FILES = {};
for (const [name, files] of Object.entries(tables)) {
  const folder = await folderOf(files);
  for (const path of filesIn(folder)) SAMPLE_FILES[`${name}/${path}`] = readFileSync(join(folder, path));
}
