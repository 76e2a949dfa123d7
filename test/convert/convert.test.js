import assert from 'node:assert/strict';
import { createReadStream, createWriteStream, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable, Writable } from 'node:stream';
import { before, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { DuckDBConnection } from '@duckdb/node-api';
import { tableFromIPC } from 'apache-arrow';
import { convert, readMetadata, readRows, Table, toBytes, write } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { startS3Server } from '../support/s3-server.js';

const folder = temporaryFolder();
const at = (name) => join(folder, name);
const FORMATS = ['parquet', 'CSV', 'tsv', 'jsonl', 'ndjson.gz', 'json', 'csv.GZ', 'arrow', 'arrows', 'feather'];

const rows = Array.from({ length: 30 }, (_, i) => ({ id: BigInt(i), city: ['Austin', '=Denver', null][i % 3], x: i }));
const schema = { id: 'int64', city: 'string|null', x: 'double' };
before(async () => {
  await write(at('a.parquet'), rows, { schema, rowGroupSize: 8, keyValues: { owner: 'shop' } });
  for (const format of FORMATS.slice(1)) await convert(at('a.parquet'), at(`a.${format}`));
});

async function rowsOf(sources, options) {
  const result = await convert(sources, at('rows.parquet'), options);
  const found = await readRows(at('rows.parquet'));
  assert.equal(result.rows, found.length);
  return found;
}

test('every format comes back, with doubles as doubles', async () => {
  for (const format of FORMATS) assert.deepEqual(await rowsOf(at(`a.${format}`)), rows, format);
  assert.deepEqual(gunzipSync(readFileSync(at('a.csv.GZ'))), readFileSync(at('a.CSV')));
  assert.equal(readFileSync(at('a.arrow'), 'latin1').slice(0, 6), 'ARROW1');
  assert.deepEqual(
    [...tableFromIPC(readFileSync(at('a.arrows'))).getChild('x')],
    rows.map(({ x }) => x),
  );
});

test('rows and columns are chosen alike in every format', async () => {
  const matching = rows.filter(({ city }) => city === 'Austin');
  for (const format of FORMATS) {
    const source = at(`a.${format}`);
    assert.deepEqual(await rowsOf([source, source], { offset: 29, limit: 2 }), [rows[29], rows[0]]);
    assert.equal(
      JSON.stringify(await rowsOf(source, { columns: ['x', 'city'], limit: 1 })),
      '[{"x":0,"city":"Austin"}]',
    );
    for (const where of [{ city: 'Austin' }, "city = 'Austin'"]) {
      const options = { where, columns: ['x'], offset: 2, limit: 5 };
      assert.deepEqual(
        await rowsOf(source, options),
        matching.slice(2, 7).map(({ x }) => ({ x })),
      );
      assert.equal((await convert(source, null, { where })).rows, matching.length);
    }
    assert.equal((await convert(source, null)).rows, rows.length);
    await assert.rejects(convert(source, null, { columns: ['cty'] }), { file: source, message: /did you mean "city"/ });
  }
});

test('globs match in natural order, unless a file has that very name', async () => {
  for (const format of ['csv', 'arrow', 'parquet']) {
    for (const [name, offset] of [
      ['part-10', 1],
      ['part-9', 0],
      ['part-[9]', 2],
    ]) {
      await convert(at('a.parquet'), at(`${name}.${format}`), { offset, limit: 1, columns: ['id'] });
    }
    assert.deepEqual(await rowsOf(at(`part-{9,10}.${format}`)), [{ id: 0n }, { id: 1n }]);
    assert.deepEqual(await rowsOf(at(`part-[9].${format}`)), [{ id: 2n }]);
    await assert.rejects(rowsOf(at(`no-*.${format}`)), { code: 'io' });
  }
});

test('a partitioned folder is written from text, added to, and read', async () => {
  await convert(at('a.CSV'), at('by.city'), { partitionBy: ['city'] });
  await convert(at('a.arrow'), at('by.city'), { partitionBy: ['city'], mode: 'append' });
  assert.equal(readdirSync(at('by.city')).filter((name) => name.startsWith('city=')).length, 3);
  assert.equal((await convert(at('by.city'), at('one-city.csv'), { where: { city: '=Denver' } })).rows, 20);
});

test('no rows still make a file with the columns', async () => {
  for (const name of ['none.csv', 'none.arrow', 'none.parquet']) {
    await convert(at('a.parquet'), at(name), { limit: 0 });
    const found = await convert(at(name), null);
    assert.deepEqual([found.rows, found.schema.fields.map(({ name }) => name)], [0, Object.keys(schema)]);
  }
});

test('key-values are kept and added to, through Arrow too', async () => {
  await convert(at('a.arrow'), at('k.parquet'), { keyValues: { stage: 'two' } });
  const { owner, stage } = (await readMetadata(at('k.parquet'))).keyValues;
  assert.deepEqual([owner, stage], ['shop', 'two']);
});

test('bytes, Blobs and streams', async () => {
  for (const name of ['a.parquet', 'a.arrow', 'a.arrows']) {
    const bytes = readFileSync(at(name));
    const dribble = Readable.from([bytes.subarray(0, 1), bytes.subarray(1, 3), bytes.subarray(3)]);
    for (const source of [bytes, new Blob([bytes]), dribble, new Blob([bytes]).stream()]) {
      assert.deepEqual(await rowsOf(source), rows);
    }
  }
  assert.deepEqual(await rowsOf(createReadStream(at('a.csv.GZ')), { from: 'csv' }), rows);
  await assert.rejects(rowsOf(Readable.from(['a,b\n'])), /from must be given/);
  const { readable, writable } = new TransformStream();
  const [text, result] = await Promise.all([
    new Response(readable).text(),
    convert(at('a.parquet'), writable, { to: 'csv' }),
  ]);
  assert.deepEqual([text, result.guardedCells], [readFileSync(at('a.CSV'), 'utf8'), 10]);
});

test('a failure at one end reaches the stream at the other, and never the process', async () => {
  await assert.rejects(convert(createReadStream(at('missing')), null, { from: 'csv' }), /ENOENT/);
  for (const to of ['csv', 'parquet']) {
    await assert.rejects(convert(at('a.CSV'), createWriteStream(at('missing/a')), { to }), { name: 'InlayError' });
  }
  const { readable, writable } = new TransformStream();
  const reading = assert.rejects(new Response(readable).text());
  await assert.rejects(convert(at('missing.parquet'), writable, { to: 'csv' }), /no such file/);
  await reading;
  await assert.rejects(convert(at('a.parquet')), /the target must be/);
});

test('to and from S3', async (t) => {
  const server = await startS3Server();
  t.after(() => server.close());
  for (const format of ['parquet', 'csv.gz', 'arrow']) {
    await convert(at('a.parquet'), `s3://bucket/a.${format}`, { storage: server.storage });
    assert.deepEqual(await rowsOf(`s3://bucket/a.${format}`, { storage: server.storage }), rows);
  }
});

test('cell options describe the input if it has cells, else the output', async () => {
  await convert(at('a.jsonl'), at('b.csv'), { delimiter: ';', null: 'NA', header: false, offset: 2, limit: 1 });
  assert.equal(readFileSync(at('b.csv'), 'utf8'), '2;NA;2.0\n');
  writeFileSync(at('c.csv'), 'a|b\n1|NA\n');
  await convert(at('c.csv'), at('b.csv'), { delimiter: '|', null: 'NA', output: { null: '\\N' } });
  assert.equal(readFileSync(at('b.csv'), 'utf8'), 'a,b\n1,\\N\n');
});

test('a character that could pass for the delimiter does not', async () => {
  for (const mark of ',;|\t') {
    for (const row of [
      { [`a${mark}b`]: `x${mark}y` },
      { a: `x${mark}y` },
      { [`a${mark}b${mark}c`]: `x${mark}y${mark}z`, d: 'w' },
    ]) {
      for (const name of ['marks.csv', 'marks.tsv']) {
        await convert(await toBytes([row, row, row]), at(name));
        assert.deepEqual(await rowsOf(at(name)), [row, row, row]);
      }
    }
  }
});

test('a file can be converted onto itself', async () => {
  for (const name of ['self.parquet', 'self.csv', 'self.arrow']) {
    await convert(at('a.parquet'), at(name));
    await convert(at(name), at(name), { offset: 1 });
    assert.deepEqual(await rowsOf(at(name)), rows.slice(1));
  }
});

test('a late failure names its place and leaves the target as it was', async () => {
  const many = Array.from({ length: 5000 }, (_, i) => ({ s: i === 4321 ? 'MARK' : `${i}` }));
  const options = { compression: 'none', checksums: false, statistics: false, rowGroupSize: 1000 };
  const bytes = Buffer.from(await toBytes(many, options));
  bytes[bytes.indexOf('MARK')] = 0xff;
  writeFileSync(at('bad.parquet'), bytes);
  for (const name of ['old.csv', 'old.jsonl.gz']) {
    writeFileSync(at(name), 'old');
    await assert.rejects(convert(at('bad.parquet'), at(name)), { file: at('bad.parquet'), column: 's', row: 4322 });
    assert.equal(readFileSync(at(name), 'utf8'), 'old');
  }
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.includes('partial')),
    [],
  );
});

test('an abort ends a wait for a quiet source or a stalled target', async () => {
  const abortedSoon = () => {
    const controller = new AbortController();
    setTimeout(() => controller.abort(), 50);
    return controller.signal;
  };
  for (const from of ['csv', 'parquet', 'arrow']) {
    await assert.rejects(convert(new PassThrough(), at('never.csv'), { from, signal: abortedSoon() }), /aborted/);
  }
  const stalled = new Writable({ write() {} });
  await assert.rejects(convert(at('a.parquet'), stalled, { to: 'csv', signal: abortedSoon() }), /aborted/);
  assert.equal(existsSync(at('never.csv')), false);
});

test('options that nothing would use are refused', async () => {
  const cases = [
    ['a.parquet', 'x.csv', { colums: [] }, /did you mean "columns"/],
    ['a.parquet', 'x.csv', { pageSize: 100 }, /pageSize is only for Parquet output/],
    ['a.parquet', 'x.csv', { compression: 'zstd' }, /none, gzip/],
    ['a.parquet', 'x.csv', { delimiter: '-' }, /delimiter must not/],
    ['a.parquet', 'x.parquet', { encoding: 'latin1' }, /encoding is only for text input/],
    ['a.parquet', 'x.parquet.gz', {}, /cannot end in \.gz/],
    ['a.CSV', 'x.parquet', { rowGroups: [0] }, /rowGroups is only for Parquet input/],
  ];
  for (const [source, target, options, message] of cases) {
    await assert.rejects(convert(at(source), at(target), options), { code: 'invalid-option', message });
  }
  await assert.rejects(convert([at('a.CSV'), at('a.parquet')], null), /one format/);
});

test('DuckDB reads the same rows from text that threads wrote', async () => {
  const duck = await DuckDBConnection.create();
  await duck.run(`COPY (SELECT i, i / 7 AS x, (i / 7)::FLOAT AS f, (i / 100)::DECIMAL(12,2) AS d, i % 3 = 0 AS b,
    DATE '1960-01-01' + (i % 40000)::INT AS day, make_timestamp(i * 987654321) AS moment,
    CASE WHEN i % 5 > 0 THEN repeat('é,"', i % 4) || md5(i::VARCHAR) END AS s FROM range(300000) t(i)) TO '${at('duck.parquet')}'`);
  const columns = `{i: 'BIGINT', x: 'DOUBLE', f: 'FLOAT', d: 'DECIMAL(12,2)', b: 'BOOL', day: 'DATE', moment: 'TIMESTAMP', s: 'TEXT'}`;
  for (const [name, reader] of [
    ['duck.csv', 'read_csv'],
    ['duck.json', 'read_json'],
  ]) {
    const fractions = [];
    await convert(at('duck.parquet'), at(name), { jobs: 3, onProgress: ({ fraction }) => fractions.push(fraction) });
    const differing = await duck.runAndReadAll(`SELECT count(*) FROM ${reader}('${at(name)}', columns = ${columns}) a
      POSITIONAL JOIN '${at('duck.parquet')}' b2 WHERE a IS DISTINCT FROM b2`);
    assert.deepEqual([differing.getRows(), fractions.at(-1)], [[[0n]], 1]);
  }
});

test('a Table is a source', async () => {
  const table = Table.fromRows(rows, { schema });
  await convert([table, table], at('table.csv'), { columns: ['id', 'city'], where: 'id < 2' });
  assert.equal(readFileSync(at('table.csv'), 'utf8'), `id,city\n${"0,Austin\n1,'=Denver\n".repeat(2)}`);
  await convert(table.slice(0, 0), at('no-rows.csv'));
  assert.equal(readFileSync(at('no-rows.csv'), 'utf8'), 'id,city,x\n');
  await convert(table, at('table.parquet'));
  assert.deepEqual(await readRows(at('table.parquet')), rows);
});

test('a workbook is refused with advice', async () => {
  writeFileSync(at('book.xlsx'), 'PK\x03\x04 and the rest of an archive');
  await assert.rejects(convert(at('book.xlsx'), null), { code: 'invalid-file', message: /save its sheet as CSV/ });
});
