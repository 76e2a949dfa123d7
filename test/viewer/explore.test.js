import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { write } from 'inlay';
import { inlay, temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { ask, query, startViewer } from './support.js';

const folder = temporaryFolder();
const path = join(folder, 'mixed.parquet');
const rowOf = (id) => ({
  id,
  'unit "price"': id % 9 === 0 ? null : Math.round(Math.exp(3 * Math.sin(id)) * 100) / 100,
  ratio: [Number.NaN, Infinity][id % 100] ?? (id % 31) / 10,
  total: `${(id % 40) - 20}.25`,
  big: 2n ** 62n + BigInt(id % 5),
  day: new Date(Date.UTC(2020, 0, 1 + (id % 10) * 40)),
  seen: new Date(Date.UTC(2024, 2, 30) + id * 61_001),
  not: ["O'Hare", 'a\nb', '', '=1+1', null, '東京'][id % 7] ?? null,
  paid: id % 3 === 0,
  tags: id % 4 === 0 ? null : ['x'],
  note: 'n'.repeat(id === 7 ? 4037 : 1),
});
const rows = Array.from({ length: 2000 }, (_, id) => rowOf(id));
await write(path, rows, { types: { ratio: 'float', total: 'decimal(9,2)', day: 'date' }, rowGroupSize: 300 });
const url = await startViewer({ after }, [path]);
const names = Object.keys(rows[0]);
const place = (name) => names.indexOf(name);
const idsFrom = async (rest, file = path) =>
  (await duck(`select id from ${sqlText(file)} ${rest}`)).map(({ id }) => String(id));

async function download(request, from = url) {
  const reply = await fetch(`${from}ask/download`, { method: 'POST', body: JSON.stringify([request]) });
  const file = join(folder, `download.${request.format}`);
  writeFileSync(file, new Uint8Array(await reply.arrayBuffer()));
  const outcome = await fetch(`${from}outcome/${reply.headers.get('inlay-download')}`);
  return { file, outcome: await (outcome.ok ? outcome.json() : outcome.text()) };
}

test('sorted tiles have the rows of DuckDB, at the top and far down', async () => {
  const sorted = await idsFrom('where paid order by "not" desc nulls last, total, id');
  for (const offset of [0, 600])
    assert.deepEqual(await ask(url, 'tile', query('paid', '-not', 'total'), offset, 50, [0]), [
      sorted.slice(offset, offset + 50),
    ]);
  await assert.rejects(ask(url, 'check', query('', 'tags')), /has no order/);
});

test("each bar's condition keeps just the rows that it counts", async () => {
  const where = 'id < 1500 or paid';
  const matching = (await idsFrom(`where ${where}`)).length;
  for (const name of names.slice(0, -2)) {
    const { rows, bars, apart, isHistogram } = await ask(url, 'profile', where, place(name));
    const filled = [...bars, ...apart].filter(({ count }) => count > 0);
    assert.equal(isHistogram, !['not', 'paid'].includes(name), name);
    assert.deepEqual([rows, filled.reduce((sum, { count }) => sum + count, 0)], [matching, matching], name);
    for (const bar of [filled[0], ...filled.slice(-3)])
      assert.equal((await ask(url, 'count', `(${where}) and ${bar.where}`)).rows, bar.count);
    // DuckDB has no literal for infinity, and compares a float with a decimal as a double.
    if (name === 'ratio') continue;
    const counts = filled.map((bar, i) => `count(*) filter (${bar.where})::int as n${i}`);
    const [found] = await duck(`select ${counts} from ${sqlText(path)} where ${where}`);
    assert.deepEqual(
      Object.values(found),
      filled.map(({ count }) => count),
      name,
    );
  }
});

test('a histogram has round bins and keeps its gaps; a list counts only its nulls', async () => {
  const labels = async (where, name) => (await ask(url, 'profile', where, place(name))).bars.map(({ label }) => label);
  assert.deepEqual(await labels('id in (3, 4, 6)', 'id'), ['3', '4', '', '6']);
  assert.deepEqual((await labels('', 'id')).slice(0, 2), ['0 to 99', '100 to 199']);
  assert.deepEqual((await labels('', 'seen')).slice(0, 2), ['2024-03-30T00:00 to 00:59', '2024-03-30T01:01 to 01:59']);
  const { bars, apart } = await ask(url, 'profile', '', place('tags'));
  assert.deepEqual([bars, apart], [[], [{ label: 'null', count: 500, where: 'tags is null' }]]);
});

test('a column with too many values to count still has its nulls', async (t) => {
  const file = join(folder, 'names.parquet');
  await write(
    file,
    Array.from({ length: 60_000 }, (_, i) => ({ name: i === 0 ? null : `name ${i}` })),
    { rowGroupSize: 2000 },
  );
  const { bars, apart, figures } = await ask(
    await startViewer(t, [file, '--limits', 'memory=1000000']),
    'profile',
    '',
    0,
  );
  assert.deepEqual([bars, apart[0].count, figures], [[], 1, { distinct: 'too many to count' }]);
});

test('a long value is cut in its tile and whole on request; an excerpt is tab-separated and guarded', async () => {
  const [[cut]] = await ask(url, 'tile', query(), 7, 1, [place('note')]);
  assert.match(cut.start, /^n{100,1000}$/);
  assert.equal(await ask(url, 'value', query('id < 9', '-id'), 1, place('note')), rows[7].note);
  assert.equal(await ask(url, 'excerpt', query(), 3, 2, [0, place('not')]), "3\t'=1+1\n4\t");
});

test('a download has the filtered, sorted rows of the chosen columns', async () => {
  const request = { query: query('id % 1', '-total', 'id'), fields: [0, place('not')] };
  assert.match((await download({ ...request, format: 'csv' })).outcome, /where has a mistake/);
  request.query.where = 'id >= 250';
  const expected = await idsFrom('where id >= 250 order by total desc, id');
  const formulas = (await idsFrom(`where id >= 250 and "not" = '=1+1'`)).length;
  for (const [format, guardedCells, text] of [
    ['parquet', 0, '=1+1'],
    ['csv', formulas, "'=1+1"],
  ]) {
    const { file, outcome } = await download({ ...request, format });
    assert.deepEqual(outcome, { rows: 1750, guardedCells });
    assert.deepEqual(await idsFrom('', file), expected);
    assert.deepEqual(await duck(`select * from ${sqlText(file)} where id = 255`), [
      { id: format === 'csv' ? 255n : 255, not: text },
    ]);
  }
  const { file } = await download({ query: query('id < 0'), fields: [0], format: 'parquet' });
  assert.deepEqual(await idsFrom('', file), []);
});

test('CSV opens by name, by glob, gzipped and with flags, and is opened again when it changes', async (t) => {
  const csv = 'id;total\n1;2,5\n2;10,5\n';
  writeFileSync(join(folder, 'a.csv'), csv);
  writeFileSync(join(folder, 'b.csv.gz'), gzipSync(csv));
  writeFileSync(join(folder, 'c.txt'), csv);
  const sources = [['a.csv'], ['a*.csv'], ['b.csv.gz'], ['c.txt', '--from', 'csv']];
  const urls = await Promise.all(sources.map((args) => startViewer(t, args, { cwd: folder })));
  for (const [i, own] of urls.entries()) {
    const { title, copy } = await ask(own, 'overview');
    assert.deepEqual([title, copy.from], [sources[i][0], 'csv']);
    assert.deepEqual(await ask(own, 'tile', query('total > 1', '-total'), 0, 9, [1]), [['10.5', '2.5']]);
  }
  writeFileSync(join(folder, 'a.csv'), 'other\nx\n');
  await assert.rejects(ask(urls[0], 'count', 'id = 1'), /has changed/);
  assert.equal((await ask(urls[0], 'overview')).fields[0].name, 'other');
});

test('messages about a converted source name it', async (t) => {
  writeFileSync(join(folder, 'named.jsonl'), '{"id":1}\n');
  const own = await startViewer(t, ['named.jsonl'], { cwd: folder });
  await assert.rejects(ask(own, 'check', query('nope = 1')), { message: 'named.jsonl: no column "nope"' });
});

test('--types on an encrypted file is refused, with advice that view can follow', async () => {
  const [file, keys] = ['secret.parquet', 'keys.json'].map((name) => join(folder, name));
  writeFileSync(keys, JSON.stringify({ footer: `hex:${'07'.repeat(16)}` }));
  assert.equal(inlay(['convert', path, '-o', file, '--keys', keys, '--encrypt', 'footer']).status, 0);
  const { stderr } = inlay(['view', file, '--keys', keys, '--types', 'id: int64']);
  assert.match(stderr, /secret\.parquet.*is encrypted, and --types would .*`inlay convert`/);
  assert.doesNotMatch(stderr, /--(en|de)crypt/);
});

test('a time outside the day has a bar, but no condition', async (t) => {
  const file = join(folder, 'times.parquet');
  await duck(`copy (select unnest(['12:30:00', '24:00:00', '01:00:00', '02:00:00']::time[]) as t)
    to ${sqlText(file)} (compression uncompressed)`);
  const bytes = readFileSync(file);
  const stored = (hours) => Buffer.from(BigInt64Array.of(hours * 3_600_000_000n).buffer);
  stored(-2n).copy(bytes, bytes.indexOf(stored(1n)));
  stored(72n).copy(bytes, bytes.indexOf(stored(2n)));
  writeFileSync(file, bytes);
  const own = await startViewer(t, [file]);
  const { bars } = await ask(own, 'profile', '', 0);
  const kept = async ({ label, where }) => [label, where && (await ask(own, 'count', where)).rows];
  assert.deepEqual(Object.fromEntries(await Promise.all(bars.map(kept))), {
    '-02:00:00.000000': undefined,
    '12:30:00.000000': 1,
    '24:00:00.000000': 1,
    '72:00:00.000000': undefined,
  });
});

test('--where and --order-by go into the address, unless the engine refuses them', async (t) => {
  const address = await startViewer(t, [path, '--where', 'id > 5', '--order-by', 'total:desc,id']);
  assert.equal(new URL(address).hash, '#where=id+%3E+5&desc=total&asc=id');
  assert.match(inlay(['view', path, '--order-by', 'totl']).stderr, /did you mean "total"/);
});
