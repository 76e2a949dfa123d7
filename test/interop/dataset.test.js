import assert from 'node:assert/strict';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, open, readRows, readTable, summarize, Table, write } from 'inlay';
import { AWKWARD_KEYS, byId, filesIn, fresh, ids, typesOf } from '../dataset/support.js';
import { range } from '../support/compare.js';
import { python, pythonJson } from '../support/python.js';
import { startS3Server } from '../support/s3-server.js';
import { startMinio, startPyftpdlib } from './storage-servers.js';

const keyed = AWKWARD_KEYS.map((k, id) => ({ id, k, n: id % 2 }));

test('partitioned datasets go both ways with pandas', async () => {
  // pyarrow takes this for null however it is escaped.
  const rows = keyed.filter(({ k }) => k !== '__HIVE_DEFAULT_PARTITION__');
  const [ours, theirs] = [fresh(), fresh()];
  await write(ours, rows, { partitionBy: ['n', 'k'] });
  const [found, plain] = pythonJson(
    `
import json, sys, pandas, pyarrow.dataset as ds
frame = pandas.read_parquet(sys.argv[1], partitioning=ds.partitioning(flavor='hive'))
plain = pandas.read_parquet(sys.argv[1] + '/n=0')
frame.assign(code='12', flag=True, big=3, ratio=0.5).to_parquet(sys.argv[2], partition_cols=['k', 'code', 'flag', 'big', 'ratio'])
print(json.dumps([json.loads(part.to_json(orient='records')) for part in (frame, plain)]))`,
    ours,
    theirs,
  );
  assert.deepEqual(byId(found), rows);
  assert.deepEqual(
    byId(plain),
    rows.filter(({ n }) => n === 0).map(({ id, k }) => ({ id, k })),
  );
  const expected = rows.map((row) => ({ ...row, code: '12', flag: true, big: 3n, ratio: 0.5 }));
  assert.deepEqual(byId(await readRows(theirs)), expected);
});

test('pyarrow opens our summaries and our merges', async () => {
  const [folder, merged] = [fresh(), `${fresh()}.parquet`];
  const rows = range(90, (id) => ({ id, tags: [`t${id}`], k: id % 3 }));
  const { files } = await write(folder, rows, { partitionBy: 'k', rowGroupSize: 10 });
  await summarize(folder);
  await convert(
    files.map((file) => readFileSync(file)),
    merged,
  );
  const result = pythonJson(
    `
import json, sys, pyarrow.dataset as ds, pyarrow.parquet as pq
dataset = ds.parquet_dataset(sys.argv[1] + '/_metadata', partitioning='hive')
groups = [g for f in dataset.get_fragments() for g in f.split_by_row_group(ds.field('id') == 31)]
merged = pq.read_table(sys.argv[2], page_checksum_verification=True)
print(json.dumps([dataset.to_table().to_pylist(), len(groups), pq.read_schema(sys.argv[1] + '/_common_metadata').names, merged.to_pylist()]))`,
    folder,
    merged,
  );
  assert.deepEqual([byId(result[0]), result[1], result[2]], [rows, 2, ['id', 'tags']]);
  assert.deepEqual(
    byId(result[3]),
    rows.map(({ id, tags }) => ({ id, tags })),
  );
});

test("pyarrow's summary spares footers, unless it is stale", async (t) => {
  const folder = fresh();
  python(
    `
import sys, pyarrow as pa, pyarrow.parquet as pq
table = pa.table({'id': range(400), 'k': [i // 100 for i in range(400)]})
footers = []
pq.write_to_dataset(table, sys.argv[1], ['k'], metadata_collector=footers, basename_template='{i}.parquet')
pq.write_metadata(table.drop_columns('k').schema, sys.argv[1] + '/_metadata', footers)
pq.write_table(pa.table({'id': range(1000, 1101)}), sys.argv[1] + '/.longer')`,
    folder,
  );
  const objects = Object.fromEntries(filesIn(folder).map((path) => [path, readFileSync(join(folder, path))]));
  const [fresher, stale] = [
    await startS3Server({ objects }),
    await startS3Server({ objects: { ...objects, 'k=0/0.parquet': objects['.longer'] } }),
  ];
  t.after(() => Promise.all([fresher.close(), stale.close()]));
  const read = ({ storage }, id) => readRows('s3://bucket/', { where: { id }, storage });
  assert.deepEqual(await read(fresher, 250), [{ id: 250n, k: 2 }]);
  assert.deepEqual(fresher.requests.filter(({ path }) => path.endsWith('.parquet')).length, 1);
  assert.deepEqual([await read(stale, 1100), await read(stale, 5)], [[{ id: 1100n, k: 0 }], []]);
  writeFileSync(join(folder, 'k=0/0.parquet'), objects['k=1/0.parquet']);
  assert.deepEqual(ids(await readRows(folder, { where: { id: { in: [5, 105] } } })), [105n, 105n]);
});

test('datasets on MinIO', async (t) => {
  const minio = await startMinio();
  t.after(minio.close);
  const { storage } = minio;

  await t.test('awkward keys, overwriting and a summary', async () => {
    const options = { partitionBy: 'k', storage };
    await write('s3://bucket/a b+c', keyed, options);
    await summarize('s3://bucket/a b+c', { storage });
    assert.deepEqual(byId(await readRows('s3://bucket/a b+c', { storage })), keyed);
    await write('s3://bucket/a b+c/', [{ id: 99, k: 'a+b', n: 0 }], { ...options, mode: 'overwrite' });
    assert.deepEqual(ids(await readRows('s3://bucket/a b+c/k=a*/*', { storage, where: { k: 'a+b' } })), [99]);
  });

  await t.test('a listing of over 1,000 keys', async () => {
    const rows = range(1100, (id) => ({ id, k: id }));
    await write('s3://bucket/many/', rows, { partitionBy: 'k', storage });
    const dataset = await open('s3://bucket/many/', { storage });
    assert.deepEqual([dataset.files.length, typesOf(dataset.schema).k], [1100, 'int32']);
    assert.deepEqual((await dataset.table()).toRows(), rows);
    await dataset.close();
  });

  await t.test('an upload of several parts, and one that fails', async () => {
    const table = Table.fromColumns({ noise: Float64Array.from({ length: 2_500_000 }, (_, i) => Math.sin(i)) });
    await write('s3://bucket/large.parquet', table, { storage });
    assert.match((await minio.request('/bucket/large.parquet', { method: 'HEAD' })).headers.get('etag'), /-3"$/);
    async function* failing() {
      yield* [table, table];
      throw new Error('no more');
    }
    await assert.rejects(write('s3://bucket/large.parquet', failing(), { storage }), /no more/);
    assert.doesNotMatch(await (await minio.request('/bucket?uploads')).text(), /<Upload>/);
    assert.ok((await readTable('s3://bucket/large.parquet', { storage })).equals(table));
  });
});

test('a dataset on pyftpdlib', async (t) => {
  const server = await startPyftpdlib();
  t.after(server.close);
  const folder = fresh();
  await write(folder, keyed, { partitionBy: 'k' });
  cpSync(folder, join(server.folder, 'data'), { recursive: true });
  assert.deepEqual(byId(await readRows(`${server.url}/data`)), keyed);
});
