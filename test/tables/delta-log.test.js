// Which files a Delta log gives, at which version, and what it may not ask for.
import assert from 'node:assert/strict';
import { readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { history, open, readRows, verify, write } from 'inlay';
import { filesIn, folderOf, ids } from '../dataset/support.js';
import { inlayOutput } from '../support/cli.js';
import { answer, startHttpServer } from '../support/http-server.js';
import { startS3Server } from '../support/s3-server.js';
import { add, checkpointOf, deltaTable, linesOf, logPath, metaData, protocol, remove } from './delta-support.js';

const START = [protocol(), metaData({ id: 'integer' })];
const DATA = Object.fromEntries([1, 2, 3, 4].map((id) => [`${id}.parquet`, [[{ id }], { schema: 'id: int32' }]]));
const COMMITS = [
  [{ commitInfo: { operation: 'WRITE' } }, ...START, add('1.parquet'), add('2.parquet')],
  [{ commitInfo: { operation: 'DELETE' } }, remove('1.parquet')],
  [add('3.parquet')],
];
const idsOf = async (source, options) => ids(await readRows(source, options));
const contentsOf = (folder) =>
  Object.fromEntries(filesIn(folder).map((path) => [path, readFileSync(join(folder, path))]));

async function datedTable() {
  const table = await deltaTable(COMMITS, DATA);
  for (const version of COMMITS.keys()) utimesSync(join(table, logPath(version)), 0, 86400 * (version + 1));
  return table;
}

test('the log says which files count, at each version and time', async () => {
  const table = await datedTable();
  for (const source of [table, `${table}/`, [table], pathToFileURL(table)])
    assert.deepEqual(await idsOf(source), [2, 3]);
  for (const snapshot of [0, 0n, '0']) assert.deepEqual(await idsOf(table, { snapshot }), [1, 2]);
  assert.deepEqual(await history(table), [
    { snapshot: 0n, timestamp: new Date('1970-01-02'), operation: 'WRITE' },
    { snapshot: 1n, timestamp: new Date('1970-01-03'), operation: 'DELETE' },
    { snapshot: 2n, timestamp: new Date('1970-01-04'), operation: null },
  ]);
  assert.deepEqual(await idsOf(table, { asOf: new Date('1970-01-03') }), [2]);
  assert.deepEqual(await idsOf(table, { asOf: '1970-01-02T23:59:59.9999Z' }), [1, 2]);
  assert.equal((await verify(table)).files, 2);
  for (const [options, message] of [
    [{ asOf: new Date(0) }, /before the table's history, which starts at 1970-01-02/],
    [{ asOf: 'yesterday' }, /asOf must be a Date/],
    [{ snapshot: 3 }, /newest is 2/],
    [{ snapshot: 0.5 }, /snapshot must be/],
    [{ snapshot: 1, asOf: new Date() }, /cannot be given with/],
  ])
    await assert.rejects(readRows(table, options), { code: 'invalid-option', message });
  for (const source of [await folderOf(DATA), join(table, '1.parquet')]) {
    await assert.rejects(readRows(source, { snapshot: 0 }), /snapshot is for one Delta Lake or Iceberg table/);
    await assert.rejects(history(source), /only such a table has a history/);
  }
  await assert.rejects(readRows([table, table]), /as the only source/);
  await assert.rejects(write(`${table}/`, [{ id: 9 }], { mode: 'append' }), { code: 'unsupported' });
});

test('the command reads a table at a version, and lists its history', async () => {
  const table = await datedTable();
  assert.equal(inlayOutput(['cat', table, '--snapshot', '0', '--format', 'csv']), 'id\n1\n2\n');
  assert.equal(inlayOutput(['count', table, '--as-of', '1970-01-03T12:00:00Z']), '1\n');
  assert.equal(
    inlayOutput(['aggregate', table, '--snapshot', '0', '--values', 'n=sum(id)', '--format', 'csv']),
    'n\n3\n',
  );
  assert.match(
    inlayOutput(['history', table, '--format', 'csv']),
    /^snapshot,timestamp,operation\n0,1970-01-02.*,WRITE\n/,
  );
});

test("a commit's own time counts before its file's", async () => {
  const table = await deltaTable([[{ commitInfo: { inCommitTimestamp: 5000, timestamp: 1 } }, ...START]]);
  assert.deepEqual((await history(table))[0].timestamp, new Date(5000));
  assert.deepEqual(await readRows(table), []);
});

test('an open Dataset keeps its snapshot', async () => {
  const table = await deltaTable(COMMITS, DATA);
  const [dataset, unread] = [await open(table), await open(table)];
  const splits = JSON.parse(JSON.stringify(await dataset.splits()));
  writeFileSync(join(table, logPath(3)), linesOf([remove('2.parquet'), add('4.parquet')]));
  assert.deepEqual(ids((await dataset.table()).toRows()), [2, 3]);
  assert.deepEqual(await idsOf(splits), [2, 3]);
  await assert.rejects(dataset.count({ snapshot: 0 }), /snapshot .*open/);
  rmSync(join(table, '2.parquet'));
  await assert.rejects(unread.table(), { code: 'io', message: /2\.parquet/ });
});

test('each kind of checkpoint stands for the commits before it', async () => {
  const sidecars = [{ sidecar: { path: 'a%20b.parquet' } }, { sidecar: { path: 'file:///old/_sidecars/c.parquet' } }];
  const withSidecars = {
    '_delta_log/_sidecars/a b.parquet': checkpointOf([add('1.parquet')]),
    '_delta_log/_sidecars/c.parquet': checkpointOf([add('2.parquet')]),
  };
  const part = (version, number) => logPath(version, `checkpoint.000000000${number}.0000000002.parquet`);
  const uuid = 'checkpoint.80a083e8-7026-4e79-81be-64bd76c43a11';
  for (const checkpoint of [
    { [logPath(10, 'checkpoint.parquet')]: checkpointOf([...START, add('1.parquet'), add('2.parquet')]) },
    { [part(10, 1)]: checkpointOf([add('1.parquet')]), [part(10, 2)]: checkpointOf([...START, add('2.parquet')]) },
    { [logPath(10, `${uuid}.json`)]: linesOf([...START, ...sidecars]), ...withSidecars },
    { [logPath(10, `${uuid}.parquet`)]: checkpointOf([...START, ...sidecars]), ...withSidecars },
  ]) {
    const table = await folderOf({
      ...DATA,
      ...checkpoint,
      [logPath(11)]: linesOf([remove('1.parquet'), add('3.parquet')]),
      [part(11, 1)]: checkpointOf([add('4.parquet')]),
      [logPath(11, 'checkpoint.parquet')]: '',
      '_delta_log/_last_checkpoint': '{"version":5,"size":1}',
    });
    assert.deepEqual(await idsOf(table), [2, 3]);
    assert.deepEqual(await idsOf(table, { snapshot: 10 }), [1, 2]);
    await assert.rejects(readRows(table, { snapshot: 9 }), /gap: version 9 needs 0+9\.json/);
  }
});

test('what Inlay lacks, and a broken log, are refused by name', async () => {
  const orc = { metaData: { ...START[1].metaData, format: { provider: 'orc' } } };
  const narrowed = metaData({ id: ['integer', { 'delta.typeChanges': [{ fromType: 'string', toType: 'integer' }] }] });
  for (const [actions, code, message] of [
    [[protocol('deletionVectors', 'catalogManaged'), START[1]], 'unsupported', /reader feature catalogManaged/],
    [[{ protocol: { minReaderVersion: 4 } }, START[1]], 'unsupported', /reader version 4/],
    [[protocol(), orc], 'unsupported', /format "orc"/],
    [[protocol(), metaData({ id: 'interval' })], 'unsupported', /type "interval" for id/],
    [[protocol('typeWidening'), narrowed], 'unsupported', /change of id from string to integer/],
    [[START[1]], 'invalid-file', /no protocol/],
    [[START[0]], 'invalid-file', /no metaData/],
    [[protocol(), metaData({ id: 'integer' }, ['day'])], 'invalid-file', /partition column "day"/],
  ])
    await assert.rejects(readRows(await deltaTable([actions])), { code, message });
  const table = await deltaTable(COMMITS, DATA);
  await assert.rejects(readRows(table, { limits: { footerSize: 10 } }), { code: 'limit' });
  writeFileSync(join(table, logPath(2)), '{}\n{"add":');
  await assert.rejects(readRows(table), { code: 'invalid-file', line: 2, file: join(table, logPath(2)) });
  rmSync(join(table, logPath(1)));
  await assert.rejects(readRows(table), /gap: version 2 needs 0+1\.json/);
});

test('paths are unescaped, and a local table may name any local file', async () => {
  const other = await folderOf(DATA);
  const paths = ['k=a%2520b/p@%23h+.parquet', `${other}/2.parquet`, `file:${other}/3.parquet`, `${other}/4.parquet`];
  const table = await deltaTable(
    [[...START, ...paths.map((path) => add(path))], [remove(`file://${other}/4.parquet`)]],
    {
      'k=a%20b/p@#h+.parquet': DATA['1.parquet'],
    },
  );
  assert.deepEqual(await idsOf(table), [1, 2, 3]);
});

test('a path in the log leads to no other server, and from a remote table to no local file', async (t) => {
  const local = await folderOf(DATA);
  const other = await startHttpServer({ root: local });
  t.after(() => other.close());
  const naming = (path) => ({ [logPath(0)]: linesOf([...START, add(path)]) });
  const outside = [`${other.url}/1.parquet`, 's3://other/1.parquet', `//${new URL(other.url).host}/1.parquet`];
  const localPaths = [`${local}/1.parquet`, `file://${local}/1.parquet`, `%2F${local}/1.parquet`];
  const isRefusal = { code: 'unsupported', message: /the log names/ };
  for (const path of [...outside, ...localPaths, 's3a://bucket/1.parquet']) {
    const objects = { ...contentsOf(local), [`t/${logPath(0)}`]: Buffer.from(naming(path)[logPath(0)]) };
    const [bucket, web] = [await startS3Server({ objects }), await startHttpServer({ files: objects })];
    t.after(() => Promise.all([bucket.close(), web.close()]));
    const options = { storage: bucket.storage };
    if (path.startsWith('s3a:')) assert.deepEqual(await idsOf('s3://bucket/t', options), [1]);
    else await assert.rejects(readRows('s3://bucket/t', options), isRefusal);
    await assert.rejects(readRows(`${web.url}/t/`, options), isRefusal);
    if (outside.includes(path)) await assert.rejects(readRows(await folderOf(naming(path)), options), isRefusal);
  }
  assert.deepEqual(other.requests, []);
});

test('a gap in a log on a web server is refused, and not taken for its end', async (t) => {
  const { [logPath(1)]: _, ...files } = contentsOf(await deltaTable(COMMITS, DATA));
  const server = await startHttpServer({ files });
  t.after(() => server.close());
  await assert.rejects(readRows(`${server.url}/`), { message: /gap: version 2 needs 0+1\.json/ });
});

test('a public bucket, which answers 403 for what it lacks, is read over HTTP', async (t) => {
  const files = contentsOf(await deltaTable(COMMITS, DATA));
  const intercept = ({ path }, response) => !files[path.slice(1)] && answer(response, 403);
  const server = await startHttpServer({ files, intercept });
  t.after(() => server.close());
  assert.deepEqual(await idsOf(`${server.url}/`), [2, 3]);
});

test('a web server, which lists nothing, is asked for each commit', async (t) => {
  const table = await deltaTable(COMMITS, DATA);
  const server = await startHttpServer({ files: contentsOf(table) });
  t.after(() => server.close());
  assert.deepEqual(await idsOf(`${server.url}/`), [2, 3]);
  const checkpoint = { [logPath(1, 'checkpoint.parquet')]: checkpointOf([...START, add('4.parquet')]) };
  await folderOf({ ...checkpoint, '_delta_log/_last_checkpoint': '{"version":1,"size":3}' }, table);
  server.options.files = contentsOf(table);
  assert.deepEqual(await idsOf(`${server.url}/`), [4, 3]);
  assert.deepEqual(await idsOf(`${server.url}/`, { snapshot: 0 }), [1, 2]);
});
