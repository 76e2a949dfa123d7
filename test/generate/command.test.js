import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { readMetadata, readRows, readTable, Table } from 'inlay';
import { generate } from 'inlay/generate';
import { inlay, temporaryFolder } from '../support/cli.js';
import { config, sequence } from './support.js';

const EVERYTHING = fileURLToPath(new URL('everything.tdc', import.meta.url));
const folder = temporaryFolder();
const run = (args, input) => inlay(['generate', ...args], { cwd: folder, input });
const digest = (content) => createHash('sha256').update(content).digest('hex');

test('bytes are the same at every number of jobs and with every engine', async () => {
  for (const extension of ['parquet', 'txt']) {
    const digests = new Set();
    for (const [jobs, engine] of [
      [1, 2],
      [3, 1],
      [2, 3],
    ]) {
      const path = join(folder, `same.${extension}`);
      await (await generate(EVERYTHING, { jobs, engine })).write(path);
      digests.add(digest(readFileSync(path)));
    }
    assert.equal(digests.size, 1);
  }
  const { rowGroups } = await readMetadata(join(folder, 'same.parquet'));
  assert.deepEqual(
    rowGroups.map(({ numRows }) => numRows),
    [50_000, 11_234],
  );
  assert.ok((await readTable(join(folder, 'same.parquet'))).equals(await (await generate(EVERYTHING)).table()));
});

test('shards together equal the whole', async () => {
  for (const [count, parts] of [
    [25_000, 3],
    [2, 5],
    [0, 2],
  ]) {
    const whole = await generate(EVERYTHING, { count });
    const shards = await Promise.all(
      Array.from({ length: parts }, (_, i) => generate(EVERYTHING, { count, shard: `${i + 1}/${parts}` })),
    );
    assert.equal(digest((await Promise.all(shards.map((shard) => shard.text()))).join('')), digest(await whole.text()));
    assert.ok(Table.concat(await Promise.all(shards.map((shard) => shard.table()))).equals(await whole.table()));
    assert.ok(shards.every(({ numRows }) => Math.abs(numRows - count / parts) < 1));
  }
});

test('a shard needs a seed', async () => {
  await assert.rejects(generate('<tdc><block/></tdc>', { shard: '1/2' }), /shard must come with a seed/);
});

test('a shard far into a huge run is made alone', async () => {
  const env =
    sequence('N', 'type="increment"') +
    sequence('T', 'type="text" value="a,b"') +
    sequence('U', 'type="template" value="common.id.uuid"');
  const source = config(
    env,
    '<line><data name="n">${{N}}</data><data name="t">${{T}}</data><data name="u">${{U}}</data></line>',
  );
  const rows = (await (await generate(source, { count: 1e12, shard: '500000000/500000000' })).table()).toRows();
  assert.deepEqual([rows.length, rows.at(-1).n, new Set(rows.map(({ u }) => u)).size], [2000, 10n ** 12n - 1n, 2000]);
  assert.ok(Math.abs(rows.filter(({ t }) => t === 'a').length - 1000) < 100);
});

test("a seed's output stays as it is", async () => {
  assert.equal(
    digest(await (await generate(EVERYTHING, { count: 500 })).text()),
    '0bc8f07f96d0189601716fb82d076c940d0dee2835c58341af75d9e7bd1c651b',
  );
});

test('the command: stdout, files, flags and stdin', async () => {
  const env = sequence('D', 'type="date" value="today" format="LL"') + sequence('N', 'type="number" length="9"');
  const source = config(env, '<line><data name="d">${{D}}</data><data>;</data><data name="n">${{N}}</data></line>');
  writeFileSync(join(folder, 'a.tdc'), source);
  const flags = ['--count=2', '--seed', 'x', '--locale', 'es', '--now', '2020-05-14', '--engine=1', '--jobs', '1'];
  const { stdout, stderr, status } = run(['a.tdc', ...flags]);
  assert.match(stdout, /^(14 de mayo de 2020;\d{9}\n){2}$/);
  assert.deepEqual([stderr, status], ['', 0]);
  assert.equal(run(['-', ...flags, '-o', 'a.csv'], source).stdout, '');
  assert.equal(readFileSync(join(folder, 'a.csv'), 'utf8'), stdout);
  run(['a.tdc', ...flags, '--shard', '2/2', '--compression', 'zstd', '--output=a.parquet']);
  assert.deepEqual(await readRows(join(folder, 'a.parquet')), [
    { d: '14 de mayo de 2020', n: BigInt(stdout.slice(-10)) },
  ]);
  assert.match((await readMetadata(join(folder, 'a.parquet'))).rowGroups[0].columns[0].codec, /zstd/i);
  run(['a.tdc', '--count', '0', '-o', 'none.parquet']);
  assert.equal((await readTable(join(folder, 'none.parquet'))).schema.fields.length, 2);
});

test('the command: a failure sets the exit code and leaves no file', () => {
  writeFileSync(join(folder, 'cell.tdc'), config('', '<line><data name="n" type="int64">abc</data></line>'));
  writeFileSync(
    join(folder, 'late.tdc'),
    config(sequence('F', 'type="formula" expr="1 / (_count - 30000)"'), '<line><data>${{F}}</data></line>'),
  );
  writeFileSync(join(folder, 'wide.tdc'), Buffer.from('<tdc/>', 'utf16le'));
  const before = readdirSync(folder);
  for (const [args, code, message] of [
    [['cell.tdc', '-o', 'bad.parquet'], 1, 'inlay: column "n", row 1: "abc" is not an integer (int64)\n'],
    [['late.tdc', '--count', '40000', '-o', 'bad.csv'], 1, 'row 30000: division by zero'],
    [['late.tdc', '-o', 'bad.parquet'], 1, 'late.tdc: line 1, column'],
    [['wide.tdc'], 1, 'save it as UTF-8'],
    [['absent.tdc'], 1, 'no such file'],
    [['cell.tdc', '--count', '-1'], 2, '--count must be'],
    [['cell.tdc', '--shard', '0/2'], 2, '--shard must be'],
    [['cell.tdc', '--engine', '4'], 2, '--engine must be'],
    [['cell.tdc', '--now', 'soon'], 2, '--now must be'],
    [['cell.tdc', '--compression', 'zstd', '-o', 'bad.csv'], 2, '--compression is only for Parquet'],
  ]) {
    const { status, stderr, stdout } = run(args);
    assert.ok(stderr.includes(message), stderr);
    assert.deepEqual([status, stdout], [code, ''], stderr);
  }
  assert.deepEqual(readdirSync(folder), before);
});

test('partitionBy writes a dataset', async () => {
  await (await generate(EVERYTHING, { count: 100 })).write(join(folder, 'parts'), { partitionBy: ['band'] });
  assert.equal((await readRows(join(folder, 'parts'))).length, 100);
  assert.ok(readdirSync(join(folder, 'parts')).includes('band=low'));
});

test('an abort stops a run', async () => {
  const controller = new AbortController();
  const data = await generate(config('', '<line><data name="a">x</data></line>'), {
    count: 1e9,
    signal: controller.signal,
  });
  for (const name of ['stopped.txt', 'stopped.parquet']) {
    await assert.rejects(data.write(join(folder, name), { onProgress: () => controller.abort() }), /aborted/);
  }
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.includes('stopped')),
    [],
  );
});
