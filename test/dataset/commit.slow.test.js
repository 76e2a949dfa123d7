import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import fs, { chmodSync, existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, createWriter, open, readRows, readTable, summarize, toBytes, verify, write } from 'inlay';
import { s3Error, startS3Server } from '../support/s3-server.js';
import { assertCleanAfterNextWrite, partitionBy, rowsOf, SCENES, sideOf, sorted } from './commit-support.js';
import { filesIn, folderOf, fresh, ids } from './support.js';

const DATASET = 's3://bucket/d';

/** A server whose `hook` sees each request first. Those of a reader or writer with `quiet` options pass it by. */
async function serve(t, options) {
  const server = await startS3Server({
    ...options,
    intercept: (request, response) => !request.headers['x-quiet'] && server.hook?.(request, response),
  });
  t.after(() => server.close());
  const storage = { ...server.storage, retries: 0 };
  const pathsIn = (folder) => {
    const prefix = `${folder.slice('s3://bucket/'.length)}/`;
    return server.keys().flatMap((key) => (key.startsWith(prefix) ? key.slice(prefix.length) : []));
  };
  return Object.assign(server, {
    pathsIn,
    loud: { storage },
    quiet: { storage: { ...storage, headers: { 'x-quiet': '1' } } },
  });
}

/** Resolves once a write has listed its folder, with the function that lets it go on. */
async function begun(folder, rows, options) {
  const writer = createWriter(folder, { partitionBy, ...options });
  await writer.write(rows);
  return () => writer.close();
}

for (const [mode, scene] of Object.entries(SCENES)) {
  test(`between any two requests of ${mode} on S3, a reader gets all the old rows or all the new`, async (t) => {
    const server = await serve(t);
    if (scene.before.length > 0) await write(DATASET, scene.before, { ...server.quiet, partitionBy });
    const sides = [];
    server.hook = async ({ method }) => {
      if (method !== 'GET') sides.push(await sideOf(DATASET, scene, server.quiet).catch(String));
    };
    await write(DATASET, scene.written, { storage: { ...server.storage, concurrency: 1 }, partitionBy, mode });
    assert.match(sides.join(' '), /^(before )+(after ?)+$/);
  });
}

for (const fault of ['is refused', 'is done, but its reply is lost']) {
  test(`an overwrite on S3 is whole or undone if any one change ${fault}`, async (t) => {
    const server = await serve(t);
    const scene = SCENES.overwrite;
    for (let step = 1, changes = Infinity; step <= changes; step++) {
      const folder = `s3://bucket/step${step}`;
      await write(folder, scene.before, { ...server.quiet, partitionBy });
      changes = 0;
      server.hook = ({ method }, response) => {
        if (method === 'GET' || ++changes !== step) return false;
        if (fault === 'is refused') return s3Error(response, 403, 'AccessDenied');
        response.end = () => response.destroy();
      };
      const options = { ...server.loud, partitionBy, mode: 'overwrite' };
      const failure = await write(folder, scene.written, options).then(() => {}, String);
      const side = await sideOf(folder, scene, server.quiet);
      assert.equal(side, !failure || /rows are committed/.test(failure) ? 'after' : 'before', failure);
      await assertCleanAfterNextWrite(folder, scene[side], server.pathsIn, server.quiet);
    }
  });
}

for (const mode of ['append', 'overwrite']) {
  test(`a whole ${mode} between two pages of a listing is seen whole or not at all`, async (t) => {
    const server = await serve(t, { pageSize: 2 });
    const written = rowsOf(2, [0, 2]);
    await write(DATASET, rowsOf(1, [0, 1, 2]), { ...server.quiet, partitionBy });
    server.hook = async ({ query }) => {
      if (!query.has('continuation-token')) return;
      server.hook = undefined;
      await write(DATASET, written, { ...server.quiet, partitionBy, mode });
    };
    const rows = sorted(await readRows(DATASET, server.loud));
    const after = sorted([...rowsOf(1, mode === 'append' ? [0, 1, 2] : [1]), ...written]);
    assert.deepEqual(rows, rows.some((row) => row.split(' ')[2] === '2') ? after : sorted(rowsOf(1, [0, 1, 2])));
  });
}

test('a dataset at rest takes one listing, and one request for each file', async (t) => {
  const server = await serve(t);
  await write(DATASET, rowsOf(1), { ...server.loud, partitionBy });
  server.times.clear();
  server.requests.length = 0;
  await readRows(`${DATASET}/`, server.loud);
  assert.equal(server.requests.length, 1 + 4);
});

test('a writer that is presumed dead cannot commit, even with its commit on the way', async (t) => {
  const server = await serve(t);
  await write(DATASET, rowsOf(1), { ...server.quiet, partitionBy });
  let sides = 0;
  server.hook = async ({ method, body, path }) => {
    if (method !== 'PUT' || !String(body).includes('"committed"')) return;
    // The rival finds the record of a writer on another machine, unchanged for an hour.
    const key = path.slice('/bucket/'.length);
    const own = server.object(key);
    server.options.files[`bucket/${key}`] = Buffer.from(
      JSON.stringify({ ...JSON.parse(own), owner: { instance: 'far' } }),
    );
    server.times.set(key, Date.now() - 3_600_000);
    await write(DATASET, rowsOf(3), { ...server.quiet, partitionBy, mode: 'overwrite' });
    sides++;
  };
  await assert.rejects(
    write(DATASET, rowsOf(2), { ...server.loud, partitionBy, mode: 'overwrite' }),
    /took it for dead/,
  );
  assert.equal(sides, 1);
  await assertCleanAfterNextWrite(DATASET, rowsOf(3), server.pathsIn, server.quiet);
});

test('a store without conditional writes still takes a dataset', async (t) => {
  const server = await serve(t);
  server.hook = ({ headers }, response) =>
    (headers['if-match'] || headers['if-none-match']) && s3Error(response, 501, 'NotImplemented');
  await assertCleanAfterNextWrite(DATASET, [], server.pathsIn, server.loud);
});

for (const mode of ['create', 'overwrite']) {
  test(`of several writes with mode ${mode} at once, one wins whole`, async (t) => {
    const server = await serve(t);
    for (const [folder, pathsIn, options] of [
      [fresh(), filesIn, {}],
      [DATASET, server.pathsIn, server.loud],
    ]) {
      if (mode === 'overwrite') await write(folder, rowsOf(0), { ...options, partitionBy });
      const closers = await Promise.all(
        [1, 2, 3].map((version) => begun(folder, rowsOf(version), { ...options, mode })),
      );
      const results = await Promise.allSettled(closers.map((close) => close()));
      const refusals = results.flatMap(({ reason }) => reason?.message ?? []);
      assert.equal(refusals.length, 2);
      for (const refusal of refusals) assert.match(refusal, /already holds data|another write has added/);
      const winner = 1 + results.findIndex(({ value }) => value);
      assert.deepEqual(sorted(await readRows(folder, options)), sorted(rowsOf(winner)));
      assert.equal(pathsIn(folder).length, 4);
    }
  });
}

test('of two writes that create one file, the later is refused', async (t) => {
  const server = await serve(t);
  for (const [folder, pathsIn, options] of [
    [await folderOf({ notes: 'mine' }), filesIn, {}],
    [DATASET, server.pathsIn, server.loud],
  ]) {
    const file = `${folder}/one.parquet`;
    const close = await begun(file, [{ id: 1 }], { ...options, mode: 'create', partitionBy: undefined });
    await write(file, [{ id: 2 }], { ...options, mode: 'create' });
    await assert.rejects(close(), /another write has made the file/);
    assert.deepEqual(ids(await readRows(file, options)), [2]);
    assert.deepEqual(
      pathsIn(folder).filter((path) => path !== 'notes'),
      ['one.parquet'],
    );
  }
});

test('verify, summarize and convert start again if an overwrite removes their files', async (t) => {
  const server = await serve(t);
  const copy = `${fresh()}.csv`;
  for (const rowsBy of [
    async () => (await verify(`${DATASET}/`, server.loud)).rows,
    async () => (await convert(`${DATASET}/`, copy, { ...server.loud, schema: { id: 'int32' } })).rows,
    async () => (await summarize(DATASET, server.loud)).rows,
  ]) {
    await write(DATASET, rowsOf(1), { ...server.quiet, partitionBy, mode: 'overwrite' });
    server.hook = async ({ path }) => {
      if (!path.includes('k=1/j=1')) return;
      server.hook = undefined;
      await write(DATASET, [...rowsOf(2), ...rowsOf(3)], { ...server.quiet, partitionBy, mode: 'overwrite' });
    };
    assert.equal(await rowsBy(), 16);
  }
});

test('a Dataset starts again on the new files, unless it has given something of the old', async () => {
  const folder = fresh();
  const overwrite = (rows) => write(folder, rows, { partitionBy, mode: 'overwrite' });
  const collect = async (stream, rowsIn) => {
    const rows = [];
    for await (const item of stream) rows.push(...rowsIn(item));
    return rows;
  };
  // The files are larger than what is kept with their footers.
  const padded = (version) => rowsOf(version).map((row) => ({ ...row, pad: randomBytes(40_000) }));
  await overwrite(padded(1));
  for (const read of [
    async (dataset) => [...(await dataset.table())],
    (dataset) => collect(dataset.rows(), (row) => [row]),
    (dataset) => collect(dataset.batches(), (table) => table),
  ]) {
    const dataset = await open(folder);
    const { files } = await overwrite(padded(2));
    assert.deepEqual(sorted(await read(dataset)), sorted(rowsOf(2)));
    assert.deepEqual(dataset.files, files.toSorted());
    await overwrite(padded(1));
    await assert.rejects(read(dataset), /changed since it was opened, so open it again/);
    await dataset.close();
  }
  const dataset = await open(folder);
  await overwrite(padded(3).map((row) => ({ ...row, added: true })));
  await assert.rejects(dataset.table(), /open it again/);
});

test('a compaction does not drop an append that came after its read', async () => {
  const folder = fresh();
  const options = { partitionBy, mode: 'overwrite' };
  const append = () => write(folder, rowsOf(2, [1]), { partitionBy, mode: 'append' });
  await write(folder, rowsOf(1), { partitionBy });
  const derived = (await readTable(folder)).filter({ version: 1 }).sort('id');
  for (const data of [await readRows(folder), await readTable(folder), derived, (await open(folder)).batches()]) {
    await append();
    await assert.rejects(write(folder, data, options), /another write has added k=1/);
  }
  const late = join(folder, 'k=1/j=0/late.parquet');
  const bytes = await toBytes([{ id: 0, version: 3 }]);
  const onSchema = () => writeFileSync(late, bytes);
  await assert.rejects(convert(folder, folder, { ...options, onSchema }), /another write has added k=1.j=0.late/);
  const table = await readTable(folder);
  assert.equal(table.numRows, 8 + 4 * 4 + 1);
  await convert(folder, folder, options);
  await write(folder, table, options);
  assert.deepEqual([sorted(await readRows(folder)), filesIn(folder).length], [sorted([...table]), 4]);
});

test('appends at once are all kept, unless their types clash', async () => {
  const folder = fresh();
  await Promise.all([1, 2, 3, 4].map((version) => write(folder, rowsOf(version), { partitionBy, mode: 'append' })));
  assert.deepEqual(sorted(await readRows(folder)), sorted([1, 2, 3, 4].flatMap((version) => rowsOf(version))));
  const close = await begun(folder, [{ k: 0, j: 0, extra: 'text' }], { mode: 'append' });
  await write(folder, [{ k: 1, j: 1, extra: true }], { partitionBy, mode: 'append' });
  await assert.rejects(close(), { code: 'invalid-schema', column: 'extra' });
  assert.equal(filesIn(folder).length, 17);
});

test('an append during an overwrite is kept, and the overwrite refused only if it would replace it', async () => {
  const folder = fresh();
  await write(folder, rowsOf(1), { partitionBy });
  const [first, second] = await Promise.all([0, 1].map((k) => begun(folder, rowsOf(2, [k]), { mode: 'overwrite' })));
  await write(join(folder, 'k=1'), [{ id: 0, version: 3, j: 0 }], { partitionBy: 'j', mode: 'append' });
  await first();
  await assert.rejects(second(), /another write has added k=1.j=0/);
  const expected = [...rowsOf(2, [0]), ...rowsOf(1, [1]), { id: 0, version: 3, k: 1, j: 0 }];
  assert.deepEqual(sorted(await readRows(folder)), sorted(expected));
});

test('an old file that cannot be removed stays unread until the next write clears it', async (t) => {
  const folder = fresh();
  const scene = SCENES.overwrite;
  const { files } = await write(folder, scene.before, { partitionBy });
  const stuck = files.find((file) => file.includes('k=1'));
  const { unlink } = fs.promises;
  const mock = t.mock.method(fs.promises, 'unlink', (path) =>
    path === stuck ? Promise.reject(Object.assign(new Error('EACCES'), { code: 'EACCES' })) : unlink(path),
  );
  await assert.rejects(write(folder, scene.written, { partitionBy, mode: 'overwrite' }), /the new rows are committed/);
  assert.deepEqual([await sideOf(folder, scene), existsSync(stuck)], ['after', true]);
  mock.mock.restore();
  await assertCleanAfterNextWrite(folder, scene.after, filesIn);
});

test('records as they are stored say which files count', async () => {
  const [done, dead] = ['r0123456789abcde', 'a0123456789abcde'];
  const old = await toBytes([{ id: 1 }]);
  const record = (state, more) => JSON.stringify({ version: 1, state, owner: { instance: 'x' }, renewed: 0, ...more });
  const removes = [
    ['k=1/old.parquet', old.length],
    ['k=1/again.parquet', 1],
    ['../outside.parquet', old.length],
  ];
  const root = await folderOf({
    'outside.parquet': old,
    'd/k=1/old.parquet': old,
    'd/k=1/again.parquet': [{ id: 2 }],
    [`d/k=1/part-00000-${done}.parquet`]: [{ id: 3 }],
    [`d/k=2/part-00000-${dead}.parquet`]: [{ id: 4 }],
    [`d/.inlay-commit-${done}`]: record('committed', { removes }),
    [`d/.inlay-commit-${dead}`]: record('aborted'),
  });
  const folder = join(root, 'd');
  assert.deepEqual(ids(await readRows(folder)), [2, 3]);
  assert.deepEqual(ids(await readRows(root)), [2, 3, 1]);
  assert.equal((await summarize(folder)).files, 2);
  await write(folder, [{ id: 5, k: 1 }], { partitionBy: 'k', mode: 'append' });
  assert.deepEqual([ids(await readRows(root)), filesIn(root).length], [[2, 3, 5, 1], 4]);
  for (const [text, code] of [
    [record('writing', { version: 2 }), 'unsupported'],
    ['{', 'invalid-file'],
  ]) {
    await folderOf({ [`.inlay-commit-${dead}`]: text }, folder);
    await assert.rejects(readRows(folder), { code, file: join(folder, `.inlay-commit-${dead}`) });
  }
});

test('an overwrite must fit the files that stay, but not those that it replaces', async () => {
  const folder = fresh();
  const overwrite = (...pairs) =>
    write(
      folder,
      pairs.map(([id, k]) => ({ id, k })),
      { partitionBy: 'k', mode: 'overwrite' },
    );
  await overwrite([1n, 1], [2n, 2]);
  await assert.rejects(overwrite([1.5, 1]), { code: 'invalid-schema', column: 'id' });
  await assert.rejects(overwrite([3n, 'x']), { code: 'invalid-schema', column: 'k' });
  assert.deepEqual([ids(await readRows(folder)), filesIn(folder).length], [[1n, 2n], 2]);
  const inPartition = write(`${folder}/k=1/`, [{ id: 1.5 }], { mode: 'overwrite' });
  await assert.rejects(inPartition, { code: 'invalid-schema', column: 'id' });
  await write(`${folder}/k=1/`, [{ id: 3n, more: true }], { mode: 'overwrite' });
  assert.deepEqual(ids(await readRows(folder)), [3n, 2n]);
  await overwrite([1.5, 1], [2.5, 2]);
  assert.deepEqual(ids(await readRows(folder)), [1.5, 2.5]);
});

test('new files get the access of those that they replace', { skip: process.platform === 'win32' }, async () => {
  const folder = fresh();
  const modesOf = ({ files }) => files.toSorted().map((file) => statSync(file).mode & 0o777);
  const modes = [0o600, 0o664, 0o640, 0o644];
  const { files } = await write(folder, rowsOf(1), { partitionBy });
  for (const [i, file] of files.toSorted().entries()) chmodSync(file, modes[i]);
  assert.deepEqual(modesOf(await write(folder, rowsOf(2), { partitionBy, mode: 'overwrite' })), modes);
  await summarize(folder);
  assert.equal(statSync(join(folder, '_metadata')).mode & 0o777, 0o600);
});

test('a silent writer is left alone until its lease is over, and its late file stays hidden for a day', async (t) => {
  const id = 'a0123456789abcde';
  const [record, file] = [`d/.inlay-commit-${id}`, `d/k=0/j=0/part-00000-${id}.parquet`];
  const bytes = await toBytes([{ id: 0, version: 9 }]);
  const text = JSON.stringify({ version: 1, state: 'writing', owner: { instance: 'far' }, renewed: 0 });
  const server = await serve(t, { objects: { [record]: Buffer.from(text), [file]: bytes } });
  const leftAfter = async (minutes) => {
    server.times.set(record, Date.now() - minutes * 60_000);
    await write(DATASET, rowsOf(1), { ...server.loud, partitionBy, mode: 'overwrite' });
    return server.keys().filter((key) => key.includes(id));
  };
  assert.deepEqual(await leftAfter(9), [record, file]);
  assert.deepEqual(await leftAfter(11), [record]);
  server.options.files[`bucket/${file}`] = bytes;
  assert.deepEqual(sorted(await readRows(DATASET, server.loud)), sorted(rowsOf(1)));
  assert.deepEqual(await leftAfter(25 * 60), []);
});

test('a local writer that stalls in its last rename is undone, and then cannot commit', async (t) => {
  const folder = fresh();
  await write(folder, rowsOf(1), { partitionBy });
  const { rename } = fs.promises;
  const stall = t.mock.method(fs.promises, 'rename', async (from, to) => {
    if (fs.readFileSync(from).includes('"committed"')) {
      stall.mock.restore();
      const later = Date.now() + 120_000;
      t.mock.method(Date, 'now', () => later);
      await write(folder, rowsOf(3), { partitionBy, mode: 'append' });
    }
    return rename(from, to);
  });
  await assert.rejects(write(folder, rowsOf(2), { partitionBy, mode: 'overwrite' }), /took it for dead/);
  assert.deepEqual([sorted(await readRows(folder)), filesIn(folder).length], [sorted([...rowsOf(1), ...rowsOf(3)]), 8]);
});

test('an unanswered change of the record that arrives after the write hides nothing', async (t) => {
  const server = await serve(t, { objects: { 'd/old.parquet': await toBytes([{ id: 0 }]) } });
  const old = server.object('d/old.parquet');
  let arrive;
  server.hook = ({ method, path, body }, response) => {
    if (method !== 'PUT') return false;
    server.hook = undefined;
    arrive = () => fetch(server.url + path, { method, body, headers: { 'if-none-match': '*' } });
    return response.destroy();
  };
  await write(`${DATASET}/`, [{ id: 1 }], { storage: server.storage, mode: 'overwrite' });
  const append = (id) => write(`${DATASET}/`, [{ id }], { ...server.loud, mode: 'append' });
  const records = () => server.keys().filter((key) => key.includes('.inlay-commit'));
  await append(2);
  await arrive();
  assert.deepEqual(ids(await readRows(DATASET, server.loud)), [1, 2]);

  // The record that stays does not take a file that is put back for the one that it replaced.
  server.times.set(records()[0], Date.now() - 3_600_000);
  server.options.files['bucket/d/old.parquet'] = old;
  server.times.set('d/old.parquet', Date.now());
  await append(3);
  assert.deepEqual(ids(await readRows(DATASET, server.loud)), [0, 1, 2, 3]);
  server.times.set(records()[0], Date.now() - 25 * 3_600_000);
  await append(4);
  assert.deepEqual([records(), ids(await readRows(DATASET, server.loud))], [[], [0, 1, 2, 3, 4]]);
});

test('an overwrite between two pages hides no partition whose old files sort after its own', async (t) => {
  const bytes = await toBytes([{ id: 0 }]);
  const objects = { 'd/k=0/readme.txt': Buffer.from('notes'), 'd/k=0/z.parquet': bytes, 'd/k=1/z.parquet': bytes };
  const server = await serve(t, { objects, pageSize: 1 });
  server.hook = async ({ query }) => {
    if (!query.has('continuation-token')) return;
    server.hook = undefined;
    await write(DATASET, [{ id: 1, k: 0 }], { ...server.quiet, partitionBy: 'k', mode: 'overwrite' });
  };
  assert.deepEqual(ids(await readRows(DATASET, server.loud)), [1, 0]);
});

test('the folders of an array are read from one side of a commit', async (t) => {
  const server = await serve(t);
  await write(DATASET, rowsOf(1), { ...server.quiet, partitionBy });
  let onFirstListed;
  const firstListed = new Promise((resolve) => (onFirstListed = resolve));
  let appended;
  server.hook = async ({ query, path }) => {
    if (path.endsWith('.parquet')) onFirstListed();
    if (query.get('prefix') !== 'd/k=1/') return;
    await firstListed;
    await (appended ??= write(DATASET, rowsOf(2), { ...server.quiet, partitionBy, mode: 'append' }));
  };
  const rows = await readRows([`${DATASET}/k=0/`, `${DATASET}/k=1/`], server.loud);
  assert.deepEqual(sorted(rows), sorted([...rowsOf(1), ...rowsOf(2)]));
});

test('a partition that a commit clears is not read beside the rows that the commit adds', async (t) => {
  const server = await serve(t);
  await write(
    DATASET,
    [
      { id: 0, k: 0 },
      { id: 1, k: 1 },
    ],
    { ...server.quiet, partitionBy: 'k' },
  );
  let onFirstRead;
  const firstRead = new Promise((resolve) => (onFirstRead = resolve));
  let replaced;
  server.hook = async ({ query, path }) => {
    if (path.endsWith('.parquet')) onFirstRead();
    if (query.get('prefix') !== 'd/k=1/') return;
    await firstRead;
    const options = { partitionBy: 'k', mode: 'overwrite', replacePartitions: [{ k: 0 }, { k: 1 }] };
    await (replaced ??= write(DATASET, [{ id: 2, k: 1 }], { ...server.quiet, ...options }));
  };
  // The cleared folder is then empty, which is an error for a source that is named.
  await assert.rejects(readRows([`${DATASET}/k=0/`, `${DATASET}/k=1/`], server.loud), /k=0\/: the folder holds no/);
});
