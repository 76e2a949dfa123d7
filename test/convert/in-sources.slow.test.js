import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { openText } from '../../build/formats/text/read/index.js';
import { convert } from '../../build/index.js';
import { CLI, inlay, temporaryFolder } from '../support/cli.js';
import { read, refused, seeded, streamOf } from './in-support.js';

const folder = temporaryFolder();

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const CSV = 'a,b\n1,é€\n';
const ROWS = [{ a: 1n, b: 'é€' }];

test('every kind of source reads alike, plain or in gzip, with a schema or without', async (t) => {
  let body;
  const server = createServer((_, response) => response.end(body));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  const members = Buffer.concat([gzipSync(CSV.slice(0, 5)), gzipSync(CSV.slice(5))]);
  for (body of [Buffer.from(CSV), members]) {
    for (const schema of [undefined, { a: 'int64', b: 'string' }]) {
      const path = file('a.csv', body);
      const url = `http://127.0.0.1:${server.address().port}/a.csv`;
      const streams = [streamOf(body, 1), Readable.from([body]), new Blob([body]).stream()];
      for (const source of [path, pathToFileURL(path), url, body, new Blob([body]), ...streams]) {
        assert.deepEqual((await read({ source }, 'csv', { schema })).rows, ROWS);
      }
    }
  }
  await refused(read(gzipSync(CSV).subarray(0, 20)), /gzip data is damaged/);
  await refused(read({ source: join(folder, 'none.csv') }), /none.csv: no such file/);
});

test('several sources get one schema', async () => {
  const sources = [file('1.csv', 'a,b\n1,2\n'), streamOf('c;a\nx;1.5\n'), gzipSync('b\nn/a\n')];
  const { rows, notes } = await read(sources);
  assert.deepEqual(rows, [
    { a: 1, b: '2', c: null },
    { a: 1.5, b: null, c: 'x' },
    { a: null, b: 'n/a', c: null },
  ]);
  assert.match(notes, /line 2 of the given bytes has "n\/a"/);
  await refused(read([sources[0], file('2.csv', 'a,b\n1,2\n3\n')]), /2.csv: line 3/);
});

test('other encodings need their name', async () => {
  const windows = Buffer.from('a,b\n1,\xe9\x80\n', 'latin1');
  const wide = Buffer.from(`\ufeff${CSV}`, 'utf16le');
  await refused(read(windows), /line 2: the bytes are not UTF-8 \(0xe9\).*`encoding: /);
  await refused(
    read(Buffer.concat([Buffer.from(`a\n${'é\n'.repeat(500_000)}`), windows])),
    /line 500003: .*`encoding: /,
  );
  for (const bytes of [wide, wide.subarray(2)]) await refused(read(bytes), /`encoding: /);
  assert.deepEqual((await read(windows, 'csv', { encoding: 'windows-1252' })).rows, ROWS);
  assert.deepEqual((await read(streamOf(wide, 3), 'csv', { encoding: 'utf-16le' })).rows, ROWS);
  await refused(read(wide.subarray(0, -1), 'csv', { encoding: 'utf-16le' }), /not utf-16le/);
  await refused(read(CSV, 'csv', { encoding: 'klingon' }), /encoding must be a label/);
  await refused(read('PK\x03\x04\0\0'), /an Excel workbook/);
});

test('a stream leaves no temporary file, even while it is read', async (t) => {
  const spools = mkdtempSync(join(folder, 'spools'));
  const before = tmpdir();
  process.env.TMPDIR = spools;
  t.after(() => (process.env.TMPDIR = before));
  const input = await openText(streamOf(CSV), 'csv');
  assert.deepEqual(readdirSync(spools), []);
  await input.close();
  process.env.TMPDIR = join(spools, 'none');
  await refused(openText(streamOf(CSV), 'csv'), /a temporary file in .*none: no such file/);
});

test('with a schema, an endless stream gives rows, and is closed when they are enough', async () => {
  const stream = Readable.from(
    (function* () {
      for (;;) yield Buffer.from('{"a":1,"b":2}\n'.repeat(5000));
    })(),
  );
  const input = await openText(stream, 'jsonl', { schema: { a: 'int8', b: 'int8' }, jobs: 1 });
  for await (const table of input.tables({ columns: ['b'] })) {
    assert.deepEqual(table.slice(0, 1).toRows(), [{ b: 2 }]);
    break;
  }
  await input.close();
  assert.ok(stream.destroyed);
});

test('a quote that is never closed is refused at the limit of a record', async () => {
  async function* endless() {
    yield Buffer.from('a,b\n1,2\n3,"');
    for (const block = Buffer.alloc(2 ** 22, 'x'); ; ) yield block;
  }
  await refused(read(endless()), /line 3: a record is longer than the limit of 128 MiB/);
});

test('a stream of strings may split a character, but not hold half of one', async () => {
  const schemaOf = async (...parts) => `${(await convert(Readable.from(parts), null, { from: 'csv' })).schema}`;
  assert.match(await schemaOf('a\ud83d', '\ude00\n1\n'), /"a😀": int64/);
  await refused(schemaOf('a\n', '\ud83d'), /lone surrogate/);
});

test('the command reads a pipe by its path, and leaves no output after a fault', () => {
  const input = "a;b\n' x ';1.234,5\n";
  const flags = ['--from', 'csv', '--quote', "'", '--thousands', '.', '--trim'];
  const script = `cat | "$0" "$@"`;
  const args = [CLI, 'convert', '/dev/stdin', '-o', '-', '--to', 'jsonl', ...flags];
  assert.equal(
    execFileSync('sh', ['-c', script, process.execPath, ...args], { input, stdio: 'pipe', encoding: 'utf8' }),
    '{"a":" x ","b":1234.5}\n',
  );
  const cwd = mkdtempSync(join(folder, 'out'));
  const ragged = `a,b\n${'1,2\n'.repeat(500_000)}3\n`;
  const { status, stderr } = inlay(
    ['convert', '-', '--from', 'csv', '--schema', 'a: int8, b: int8', '-o', 'x.parquet'],
    { cwd, input: ragged },
  );
  assert.match(stderr, /line 500002: the row has 1 field/);
  assert.deepEqual([status, readdirSync(cwd)], [1, []]);
});

test('the build for browsers keeps a stream in memory, and inflates it', async () => {
  const browser = await import('../../dist/browser/index.js');
  const source = new Blob([gzipSync(`a\n${'1\n'.repeat(700_000)}x\n`)]).stream();
  const { rows, schema } = await browser.convert(source, null, { from: 'csv' });
  assert.deepEqual([rows, schema.fields], [700_001, [{ name: 'a', type: 'string' }]]);
});

test('a signal stops the reading', async () => {
  await refused(read(CSV, 'csv', { signal: AbortSignal.abort() }), /aborted/);
});

test('mutated files give rows or an error about the input', async () => {
  const { below, pick } = seeded(5);
  const samples = {
    csv: 'Title\n\nid,"a ""b""",day,n\r\n1,"x\ny",31/01/2024,1.5e3\n2,é,2024-01-02T03:04:05.6Z,-7\n,,,\n',
    jsonl: '{"a":[1,{"b":"\\u00e9"}],"c":"2024-01-02","d":1e5}\n{"a":null,"c":{"e":[[]]},"d":12345678901234567890.5}\n',
  };
  for (let round = 0; round < 3000; round++) {
    const format = pick(['csv', 'jsonl']);
    const bytes = Buffer.from(samples[format]);
    for (let left = 1 + below(3); left > 0; left--) bytes[below(bytes.length)] = below(8) ? pick(bytes) : below(256);
    const text = bytes.subarray(0, below(4) ? undefined : below(bytes.length));
    // Whatever the survey accepts, the second pass must read.
    const input = await openText(text, format, { jobs: 1 }).catch((error) => {
      assert.match(error.code, /^invalid-(file|value)$/, `${text}: ${error.stack}`);
    });
    for await (const table of input?.tables() ?? []) assert.equal(table.toRows().length, table.numRows);
    await input?.close();
  }
});
