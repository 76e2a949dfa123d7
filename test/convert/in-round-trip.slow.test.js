import assert from 'node:assert/strict';
import { test } from 'node:test';
import { printTables } from '../../build/formats/text/write/index.js';
import { Table } from '../../build/index.js';
import { fromFloat16 } from '../../build/vector/float16.js';
import { read, seeded } from './in-support.js';

const PIECES = [...'a1é😀,;|"\' \t\n\r\\=+-@\0\ufeff#', 'null', 'sep=;', 'NaN', '=1+1', '2024-01-02'];

/** Makes a type in the notation, and a maker of its values. */
function typeMaker({ below, times, bytes, pick }) {
  const word = () => below(2 ** 32);
  const text = () => times(below(4), () => pick(PIECES)).join('');
  const big = () => new BigUint64Array(bytes(8).buffer)[0] >> BigInt(pick([0, 0, 20, 50]));
  const float = (any) => () => (below(4) ? any() : pick([0, -0, Number.NaN, Infinity, -Infinity, 1]));
  const digits = (count) => times(count, () => below(10)).join('');
  const clock = (places) => `${new Date(below(86_400) * 1000).toISOString().slice(11, 19)}.${digits(places)}`;
  const integer = (bits, sign) => [`${sign}int${bits}`, () => (sign ? BigInt.asUintN : BigInt.asIntN)(bits, big())];
  const decimal = (precision, scale) => [
    `decimal(${precision},${scale})`,
    () => `${pick(['', '-'])}0${digits(below(precision - scale + 1))}.${digits(scale)}`,
  ];
  const leaves = [
    ['bool', () => below(2) === 0],
    ...[8, 16, 32, 64].flatMap((bits) => [integer(bits, ''), integer(bits, 'u')]),
    ['float16', float(() => fromFloat16(below(65536)))],
    ['float', float(() => new Float32Array(bytes(4).buffer)[0])],
    ['double', float(() => new Float64Array(bytes(8).buffer)[0])],
    ...[decimal(9, 2), decimal(18, 0), decimal(38, 38), decimal(76, 10)],
    ...['string', 'string', 'string', 'enum'].map((name) => [name, text]),
    ['json', () => pick([JSON.stringify(text()), '{"a": [1.10, null]}', '-1', '[]', 'true'])],
    ['uuid', () => bytes(16)],
    ['bytes(3)', () => bytes(3)],
    ...['bytes', 'bson'].map((name) => [name, () => bytes(below(6))]),
    ['geometry', () => Uint8Array.of(1, 1, 0, 0, 0, ...bytes(16))],
    ['date', () => new Date((below(2e8) - 1e8) * 86_400_000)],
    ...['ms', 'us', 'ns'].flatMap((unit, i) => [
      [`time(${unit})`, () => clock(3 * i + 3)],
      [`timestamp(${unit}${pick(['', ',local'])})`, () => BigInt.asIntN(64, big())],
    ]),
    ['int96', () => BigInt.asIntN(64, big()) * 100n],
    ['interval', () => ({ months: word(), days: word(), milliseconds: word() })],
  ];
  const fields = (depth) => {
    const names = [...new Set(times(1 + below(4), () => (below(2) ? text() : `f${below(9)}`)))];
    const made = names.map((name) => [name, ...type(depth)]);
    return [
      `{ ${made.map(([name, notation]) => `${JSON.stringify(name)}: ${notation}`).join(', ')} }`,
      () => Object.fromEntries(made.map(([name, , value]) => [name, value()])),
    ];
  };
  const required = (depth) => {
    const choice = depth < 3 ? below(10) : 9;
    if (choice > 2) return pick(leaves);
    if (choice === 2) return fields(depth + 1);
    const [inner, value] = type(depth + 1);
    if (choice === 0) return [`[]${inner}`, () => times(below(3), value)];
    const [keyType, key] = required(depth + 1);
    return [`map(${keyType}, ${inner})`, () => new Map(times(below(3), () => [key(), value()]))];
  };
  const type = (depth) => {
    if (below(40) === 0) return ['null', () => null];
    const [notation, value] = required(depth);
    return below(2) ? [notation, value] : [`(${notation})|null`, () => (below(3) ? value() : null)];
  };
  return () => fields(0);
}

for (const format of ['csv', 'tsv', 'jsonl', 'json']) {
  test(`every type comes back from ${format}, given the schema`, async () => {
    for (let seed = 0; seed < 500; seed++) {
      const random = seeded(seed);
      const [schema, row] = typeMaker(random)();
      const table = Table.fromRows(random.times(random.below(8), row), { schema });
      const options = format.endsWith('sv')
        ? random.pick([{}, {}, { header: false }, { null: 'null' }, { raw: true }])
        : {};
      const parts = [];
      for await (const { text } of printTables(table.type, () => [table], format, { jobs: 1, ...options }))
        parts.push(text);
      const text = Buffer.concat(parts);
      const context = `seed ${seed}, ${JSON.stringify(options)}, ${schema}\n${text}`;
      const back = await read(text, format, { schema, ...options }).catch((error) =>
        assert.fail(`${error}\n${context}`),
      );
      assert.ok(back.table.equals(table), context);
    }
  });
}
