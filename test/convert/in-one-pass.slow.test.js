// Text is built as it is surveyed, by a guess at its type. The result must be that of a survey that comes first.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Writable } from 'node:stream';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { openText } from '../../build/formats/text/read/index.js';
import { convert, Schema, Table, toBytes } from '../../build/index.js';
import { temporaryFolder } from '../support/cli.js';
import { seeded, streamOf } from './in-support.js';

const FILLER = 'x'.repeat(500);
const ROWS = 9000;

/** The schema, notes and Parquet bytes of a text, and how many bytes of it were read after it was opened. */
async function outcome(text, format, use) {
  const bytes = Buffer.from(text);
  const notes = [];
  let bytesRead = 0;
  const source = {
    size: bytes.length,
    read(offset, length) {
      bytesRead += length;
      return bytes.subarray(offset, offset + length);
    },
  };
  const opened = await openText(source, format, { jobs: 1, onNote: (note) => notes.push(note) }, use);
  bytesRead = 0;
  const batches = [];
  for await (const table of opened.tables()) batches.push(...table.batches);
  await opened.close();
  const file = await toBytes(new Table(opened.type, batches));
  return [{ schema: `${new Schema(opened.type)}`, notes, file }, bytesRead / bytes.length];
}

test('values that a survey read are those that a second pass would read', async () => {
  const { pick, below } = seeded(5);
  const columns = {
    int: () => pick(['0', '-7', ' 12 ', '"34"', '', '9223372036854775807', '-9223372036854775808', below(1e9)]),
    double: () =>
      pick(['-0', '3', '-9007199254740992', '1e-7', '-.5', '', `${below(1e9) / 7}`, `${below(1e5) / -100}`]),
    extreme: () => pick(['1.5', '5e-324', '1.7976931348623157e308']),
    bool: () => pick(['true', 'FALSE', '']),
    day: () => pick(['0001-01-01', '1969-12-31', '2024-02-29', '']),
    ms: () => pick(['1969-12-31T23:59:59.999Z', '2020-01-01 10:00+02', '']),
    us: () => pick(['1900-01-01T00:00:00.000001', '2020-01-01 10:00']),
    ns: () => pick(['1960-01-01T00:00:00.000000001Z', '2020-01-01 10:00Z']),
    far: () => pick(['9999-12-31T00:00:00', '2020-01-01']),
    filler: () => FILLER,
  };
  const row = () => Object.values(columns).map((cell) => cell());
  const text = [Object.keys(columns), ...Array.from({ length: ROWS * 2 }, row)].join('\n');
  const [guessed, shareReadAgain] = await outcome(text, 'csv', {});
  assert.deepEqual(guessed, (await outcome(text, 'csv'))[0]);
  assert.match(guessed.schema, /int: int64\|null,\s+double: double\|null,\s+extreme: double,\s+bool: bool\|null/);
  assert.ok(shareReadAgain < 0.25, `${shareReadAgain} was read again`);
});

for (const [format, usual, late, expected] of [
  ['csv', '1', '', 'int64|null'],
  ['csv', '1', '007', 'string'],
  ['csv', '1', '1.5', 'double'],
  ['csv', '1.500', '2,5', 'double'],
  ['csv', '01/02/2020', '13/02/2020', 'date'],
  ['csv', '2020-01-01T00:00:00Z', '2020-01-01T00:00:00.000001Z', 'timestamp(us)'],
  ['jsonl', '{"a":1}', '{"a":1,"b":[2]}', '{ a: int64, b: ([]int64)|null }'],
  ['jsonl', '{"a":1}', 'null', '{ a: int64 }|null'],
  ['jsonl', '[1]', '[null]', '[]int64|null'],
  ['jsonl', '{}', 'null', 'json|null'],
]) {
  test(`a late ${late || 'null'} among ${usual} gives ${expected}, as a survey that comes first does`, async () => {
    const line = (cell) => (format === 'csv' ? `${cell};${FILLER}\n` : `{"v":${cell},"w":"${FILLER}"}\n`);
    const text = (format === 'csv' ? 'v;w\n' : '') + line(usual).repeat(ROWS) + line(late);
    const [guessed] = await outcome(text, format, {});
    assert.deepEqual(guessed, (await outcome(text, format))[0]);
    assert.ok(guessed.schema.includes(`v: ${expected},`), guessed.schema);
  });
}

// A digit and a comma become 8 bytes, so these rows are more than can be held.
const NAMES = [...'abcdefghijklmnopqrst'];
const LONG_ROWS = 600_000;
const long = (last) => `${NAMES}\n${`${NAMES.map(() => 1)}\n`.repeat(LONG_ROWS)}${last}${',1'.repeat(19)}\n`;

/** `stages` has each stage once for every time that it began. */
async function converted(source, target, options) {
  const stages = [];
  const onProgress = ({ stage }) => stage === stages.at(-1) || stages.push(stage);
  return { ...(await convert(source, target, { onProgress, onNote() {}, ...options })), stages };
}

test('a long text is written before its survey ends, and again only if a later value widens a column', async () => {
  const folder = temporaryFolder();
  const [source, target] = ['in.csv', 'out.parquet'].map((name) => join(folder, name));
  writeFileSync(source, long('2'));
  let fraction;
  const onProgress = (progress) => progress.stage === 'scan' && (fraction = progress.fraction);
  assert.equal((await convert(source, target, { onProgress })).rows, LONG_ROWS + 1);
  assert.ok(fraction < 0.95, `${fraction} was surveyed first`);

  const widened = await converted(streamOf(gzipSync(long('007'), { level: 1 })), target, { from: 'csv' });
  assert.deepEqual(widened.stages.slice(0, 2), ['scan', 'convert']);
  assert.equal(widened.rows, LONG_ROWS + 1);
  assert.equal(widened.schema.fields[0].type, 'string');
  assert.deepEqual(readdirSync(folder).sort(), ['in.csv', 'out.parquet']);

  // A stream cannot be taken back, so it gets nothing before the type is final.
  writeFileSync(source, long('007'));
  const parts = [];
  const stream = new Writable({ write: (part, _, done) => done(null, parts.push(part)) });
  const streamed = await converted(source, stream, { to: 'parquet' });
  assert.deepEqual([streamed.stages, streamed.notes], [['scan', 'convert'], widened.notes]);
  assert.ok(Buffer.concat(parts).equals(readFileSync(target)));
});

test('a filter that fits only the final type works, and a late fault leaves no output', async () => {
  const folder = temporaryFolder();
  const [source, target] = ['in.csv', 'out.jsonl'].map((name) => join(folder, name));
  writeFileSync(source, long('1,1'));
  await assert.rejects(convert(source, join(folder, 'out.parquet')), { code: 'invalid-file', line: LONG_ROWS + 2 });
  assert.deepEqual(readdirSync(folder), ['in.csv']);
  writeFileSync(source, long('x'));
  await converted(source, target, { where: { a: 'x' }, columns: ['a'] });
  assert.equal(readFileSync(target, 'utf8'), '{"a":"x"}\n');
});
