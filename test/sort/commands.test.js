import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { test } from 'node:test';
import { convert, diff, Table, write } from 'inlay';
import { inlay, inlayOutput, temporaryFolder } from '../support/cli.js';
import { range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { Random } from '../support/random.js';

const cwd = temporaryFolder();
const at = (name) => join(cwd, name);
const rows = range(100, (id) => ({ id, city: id % 7 === 0 ? null : `c${id % 5}` }));
const FORMATS = ['parquet', 'csv', 'jsonl', 'arrow'];
for (const format of FORMATS) await convert(Table.fromRows(rows), at(`rows.${format}`));
const idsOf = (line, options) =>
  JSON.parse(inlayOutput([...line.split(' '), '--json'], { cwd, ...options })).map(({ id }) => id);

async function chosen(source, options) {
  let text = '';
  const stream = new Writable({ write: (part, _, done) => done(void (text += part)) });
  await convert(source, stream, { to: 'json', ...options });
  return JSON.parse(text).map(({ id }) => id);
}

test('the commands sort, take the last rows and draw a sample', async () => {
  assert.deepEqual(idsOf('head rows.csv -n 2 --order-by city:desc:nulls-first,id:desc'), [98, 91]);
  assert.deepEqual(idsOf('tail - --from csv -n 2', { input: 'id\n1\n2\n3\n' }), [2, 3]);
  assert.deepEqual(idsOf('sample rows.parquet --seed 4'), await chosen(at('rows.csv'), { sample: 10, seed: 4 }));
});

test('tail and sample give the same rows from every format', async () => {
  const sample = await chosen(at('rows.parquet'), { sample: 9, seed: 1 });
  assert.deepEqual([new Set(sample).size, sample], [9, sample.toSorted((a, b) => a - b)]);
  for (const source of FORMATS.map((format) => at(`rows.${format}`))) {
    assert.deepEqual(await chosen(source, { tail: 2, where: "city = 'c3'" }), [88, 93]);
    assert.deepEqual(await chosen(source, { tail: 2, offset: 5, limit: 10 }), [13, 14]);
    assert.deepEqual(await chosen(source, { tail: 1, orderBy: { column: 'id', descending: true } }), [0]);
    assert.deepEqual(await chosen(source, { sample: 9, seed: 1 }), sample);
    for (const option of ['tail', 'sample']) assert.equal((await chosen(source, { [option]: 500 })).length, 100);
  }
});

test('a sample favours no row, and a large file is sampled by position with the same result', async () => {
  const pieces = Table.concat(range(5, (i) => Table.fromRows(rows.slice(i * 2, i * 2 + 2))));
  const counts = new Array(10).fill(0);
  for (let seed = 0; seed < 300; seed++) for (const id of await chosen(pieces, { sample: 3, seed })) counts[id]++;
  assert.ok(
    counts.every((count) => Math.abs(count - 90) < 28),
    String(counts),
  );
  const large = Table.fromColumns({ id: new Int32Array(300_000).map((_, i) => i) });
  await write(at('large.parquet'), large);
  assert.deepEqual(
    await chosen(at('large.parquet'), { sample: 2, seed: 3 }),
    await chosen(large, { sample: 2, seed: 3 }),
  );
});

test('diff counts what DuckDB counts, with a key and without', async () => {
  const random = new Random(2);
  const row = (id) => ({
    id,
    x: random.pick([null, 1.5, Number.NaN]),
    tags: random.array(random.int(0, 2), () => 'a\n'),
  });
  const before = range(400, row);
  const after = [
    ...before.filter(() => random.chance(0.9)).map((old) => (random.chance(0.2) ? row(old.id) : old)),
    row(999),
  ];
  const [a, b] = [at('a.parquet'), at('b.parquet')];
  await write(a, before, { schema: 'id: int32, x: double|null, tags: []string' });
  await write(b, after.reverse(), { schema: 'tags: []string, x: double|null, id: int64' });
  const count = async (sql) => Number((await duck(`select count(*) n from ${sql}`))[0].n);
  const [A, B] = [a, b].map(sqlText);
  const differing = (test) => count(`${A} a join ${B} b using (id) where ${test}`);
  const [inX, inTags] = ['x', 'tags'].map((name) => `a.${name} is distinct from b.${name}`);
  const keyed = await diff(a, b, { key: 'id', examples: 3 });
  assert.deepEqual(
    [keyed.added.count, keyed.removed.count, keyed.changed.count, ...keyed.changed.columns.map((one) => one.count)],
    [
      1,
      await count(`${A} anti join ${B} using (id)`),
      await differing(`${inX} or ${inTags}`),
      await differing(inX),
      await differing(inTags),
    ],
  );
  assert.deepEqual([keyed.added.examples.column('id').toArray(), keyed.changed.after.numRows], [[999n], 3]);
  assert.deepEqual(keyed.columns.retyped, [{ name: 'id', before: 'int32', after: 'int64', isCompared: true }]);
  const whole = await diff(a, b, { exclude: ['id'] });
  const only = (x, y) => count(`(select x, tags from ${x} except all select x, tags from ${y})`);
  assert.deepEqual([whole.added.count, whole.removed.count], [await only(B, A), await only(A, B)]);
  await assert.rejects(diff(a, b, { key: 'x' }), /rows \d+ and \d+ of the first source have the same key/);
  await assert.rejects(diff(a, b, { key: 'tags' }), /"tags": cannot match rows by it/);
});

test('diff compares variants by value and type, and JSON by its text, with a key and without', async () => {
  const differences = async (type, before, after) => {
    const [a, b] = [at('variants-a.parquet'), at('variants-b.parquet')];
    const rowsOf = (values) => values.map((v, id) => ({ id, v }));
    await write(a, rowsOf(before), { schema: { id: 'int32', v: type } });
    await write(b, rowsOf(after), { schema: { id: 'int32', v: type } });
    return [(await diff(a, b)).added.count, (await diff(a, b, { key: 'id' })).changed.count];
  };
  const typed = [new Date(0), Uint8Array.of(1), Number.NaN];
  const spelled = ['1970-01-01T00:00:00.000000Z', 'AQ==', 'NaN'];
  assert.deepEqual(await differences('variant', typed, spelled), [3, 3]);
  assert.deepEqual(
    await differences('[]{ in: variant }|null', [[{ in: typed }, null]], [[{ in: spelled }, null]]),
    [1, 1],
  );
  assert.deepEqual(await differences('variant', [{ b: 1, a: 2 }, 1], [{ a: 2, b: 1 }, 1n]), [0, 0]);
  assert.deepEqual(await differences('json', ['[1,\n2]', '3'], ['[1, 2]', '3']), [1, 1]);
});

test('a key sorts as the type that it is cast to, also where it is left out', async () => {
  const numbers = Table.fromRows(range(40, (id) => ({ id, v: String(47 - id) })));
  for (const name of ['cast.parquet', 'cast.arrow', 'cast.csv']) {
    await convert(numbers, at(name));
    for (const limit of [2, 40]) {
      await convert(at(name), at('cast-out.parquet'), { types: { v: 'int32' }, exclude: ['v'], orderBy: 'v', limit });
      const ids = (await duck(`from ${sqlText(at('cast-out.parquet'))}`)).map(({ id }) => Number(id));
      assert.deepEqual(
        ids,
        range(limit, (i) => 39 - i),
        name,
      );
    }
  }
});

test('the diff command exits with 0, 1 or 2, and shows what changed', async () => {
  const run = (line) => inlay(['diff', ...line.split(' ')], { cwd });
  assert.equal(run('rows.csv rows.jsonl').status, 0);
  const edited = rows.slice(1).map((row) => ({ ...row, city: row.id === 5 ? 'Oslo' : row.city, more: true }));
  await convert(Table.fromRows(edited), at('edited.csv'));
  const { status, stdout } = run('rows.csv edited.csv --key id');
  assert.equal(status, 1);
  for (const part of [/added +more +bool/, /0 added, 1 removed, 1 changed/, /city in 1/, /- +5 +c0\n\+ +5 +Oslo/])
    assert.match(stdout, part);
  assert.deepEqual(JSON.parse(run('rows.csv edited.csv -k id --json').stdout).changed.after, [{ id: 5, city: 'Oslo' }]);
  const wrong = run('rows.csv edited.csv --key idd');
  assert.deepEqual([wrong.status, /did you mean "id"/.test(wrong.stderr)], [2, true]);
});

test('diff takes columns, exclude and rename for a column that only one source has', async () => {
  const old = [1, 2].map((id) => ({ id, town: 'Oslo', user: { age: id } }));
  const now = [1, 2].map((id) => ({ id, city: 'Oslo', user: { age: id, seen: id }, updated: id }));
  for (const format of ['parquet', 'jsonl', 'arrow']) {
    const [a, b] = [at(`old.${format}`), at(`now.${format}`)];
    await convert(Table.fromRows(old), a);
    await convert(Table.fromRows(now), b);
    const options = { key: 'id', exclude: ['updated', 'user.seen'], rename: { town: 'city' } };
    assert.equal((await diff(a, b, options)).isSame, true, format);
    assert.equal((await diff(b, a, options)).isSame, true, format);
    const { columns } = await diff(a, b, { columns: ['id', 'updated'] });
    assert.deepEqual([columns.added.map(({ name }) => name), columns.removed], [['updated'], []]);
    await assert.rejects(diff(a, b, { exclude: ['twon'] }), { code: 'invalid-option', message: /"town"/ });
  }
});

test('diff compares numbers of any two types, and text with the values that it spells', async () => {
  const schema = { id: 'int64', price: 'decimal(20,8)|null', ratio: 'float', code: 'uuid', zip: 'string' };
  const code = '123e4567-e89b-12d3-a456-426614174000';
  const prices = ['12.50', '0.0000001', '-300', '0', null, '100000000000'];
  const stored = prices.map((price, id) => ({ id, price, ratio: 0.1, code, zip: '12' }));
  await write(at('prices.parquet'), stored, { schema });
  const csv = (texts) =>
    Buffer.from(['id,price,ratio,code,zip', ...texts.map((price, id) => `${id},${price},0.1,${code},12`)].join('\n'));
  const differences = async (texts, key) => {
    await convert(csv(texts), at('prices.csv'), { from: 'csv', types: { price: 'double|null' } });
    const { added, changed, columns } = await diff(at('prices.parquet'), at('prices.csv'), { key });
    assert.ok(columns.retyped.some(({ name, after }) => name === 'price' && after === 'double'));
    assert.ok(columns.retyped.every(({ isCompared }) => isCompared));
    return key ? changed.columns : added.count;
  };
  const same = ['12.5', '1e-7', '-300.0', '0', '', '1e11'];
  const other = ['12.500000001', '1e-8', '-30', '0', '0', '1e21'];
  assert.deepEqual([await differences(same, 'id'), await differences(same)], [[], 0]);
  assert.deepEqual([await differences(other, 'id'), await differences(other)], [[{ name: 'price', count: 5 }], 5]);
});
