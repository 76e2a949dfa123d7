// Parquet to text and back, given the schema, for random schemas of every type.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, readRows, toBytes } from 'inlay';
import { temporaryFolder } from '../support/cli.js';

const folder = temporaryFolder();
const ROUNDS = Number(process.env.INLAY_ROUNDS ?? 80);

let state;
const below = (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);
const pick = (choices) => choices[below(choices.length)];
const several = (most, make) => Array.from({ length: below(most + 1) }, make);
const bytes = (length) => Uint8Array.from({ length }, () => below(256));
const digits = (count) => Array.from({ length: count }, () => below(10)).join('');

const WORDS = [
  ...`a,;|"\\'=+-@( \t\r\n\0\x1b#é😀\ufeff`,
  '',
  'null',
  'NA',
  '007',
  'true',
  '1e5',
  '\r\n',
  'sep=;',
  "'=A1",
];
const text = () => several(3, () => pick(WORDS)).join('');

const integer = (bits, signed) => () => {
  const wide = pick([0n, -1n, 1n << BigInt(bits - 1), new BigInt64Array(bytes(8).buffer)[0] >> BigInt(below(64))]);
  return signed ? BigInt.asIntN(bits, wide) : BigInt.asUintN(bits, wide);
};
const float = (Class) => () =>
  pick([
    0,
    -0,
    1,
    Number.NaN,
    Infinity,
    -Infinity,
    below(1e6) / 100,
    new Class(bytes(8).buffer)[0],
    new Class(bytes(8).buffer)[0],
  ]);
const decimal = (precision, scale) => () =>
  `${pick(['', '-'])}0${digits(below(precision - scale + 1))}.${digits(scale)}0`;
const clock = (places) => () => `${pick(['00', '23'])}:59:0${below(10)}.${digits(places)}`;
const day = () => pick(['1970-01-01', '0001-01-01', '2024-02-29', '9999-12-31', '+012345-06-07', '-000001-01-01']);

const LEAVES = {
  bool: () => below(2) === 0,
  ...Object.fromEntries(
    [8, 16, 32, 64].flatMap((n) => [
      [`int${n}`, integer(n, true)],
      [`uint${n}`, integer(n, false)],
    ]),
  ),
  float16: () => pick([-0, Number.NaN, 6e-8, (below(2e6) - 1e6) / 16]),
  float: float(Float32Array),
  double: float(Float64Array),
  ...Object.fromEntries(
    [
      [4, 4],
      [9, 0],
      [18, 3],
      [38, 10],
      [76, 20],
    ].map((sizes) => [`decimal(${sizes})`, decimal(...sizes)]),
  ),
  string: text,
  enum: text,
  json: () => JSON.stringify(pick([text(), -1.5, true, [text(), null], { [text()]: 1 }])),
  uuid: () => bytes(16),
  bytes: () => pick([bytes(below(7)), Uint8Array.of(0xfb, 1, 2)]),
  'bytes(3)': () => bytes(3),
  bson: () => bytes(5),
  date: day,
  'time(ms)': clock(3),
  'time(us)': clock(6),
  'time(ns)': clock(9),
  timestamp: () => `${day()}T${clock(3)()}Z`,
  'timestamp(us,local)': integer(60, true),
  'timestamp(ns)': integer(64, true),
  int96: () => `${day()}T${clock(9)()}Z`,
  interval: () => ({ months: below(2 ** 32), days: below(40), milliseconds: below(2 ** 32) }),
};

function randomFields(depth) {
  const names = new Set([...several(4, text), text()]);
  const fields = [...names].map((name) => [name, ...randomType(depth)]);
  const type = `{ ${fields.map(([name, type]) => `${JSON.stringify(name)}: ${type}`).join(', ')} }`;
  return [type, () => Object.fromEntries(fields.map(([name, , make]) => [name, make()]))];
}

function randomRequired(depth) {
  const shape = depth > 0 ? below(8) : -1;
  if (shape === 0) return randomFields(depth - 1);
  if (shape !== 1 && shape !== 2) return pick(Object.entries(LEAVES));
  const [type, make] = randomType(depth - 1);
  if (shape === 1) return [`[]${type}`, () => several(3, make)];
  const [keyType, makeKey] = below(2) ? ['string', text] : randomRequired(depth - 1);
  return [`map(${keyType}, ${type})`, () => new Map(several(1, () => [makeKey(), make()]))];
}

function randomType(depth) {
  if (below(40) === 0) return ['null', () => null];
  const [type, make] = randomRequired(depth);
  return below(2) ? [type, make] : [`(${type})|null`, () => (below(3) ? make() : null)];
}

for (const format of ['csv', 'tsv', 'jsonl', 'json']) {
  test(`through ${format}`, async () => {
    for (let seed = 1; seed <= ROUNDS; seed++) {
      state = Math.imul(seed, 2654435761);
      const [schema, makeRow] = randomFields(2);
      const original = await toBytes(several(12, makeRow), { schema });
      const [middle, back] = [`rows.${format}`, 'back.parquet'].map((name) => join(folder, name));
      await convert(original, middle);
      await convert(middle, back, { schema }).catch((error) =>
        assert.fail(`seed ${seed}, ${schema}: ${error.message}`),
      );
      const exactly = { timestamps: 'bigint' };
      assert.deepEqual(await readRows(back, exactly), await readRows(original, exactly), `seed ${seed}, ${schema}`);
    }
  });
}
