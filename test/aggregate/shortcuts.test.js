// Ways of computing that depend on what the values turn out to be.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { counted } from '../support/calls.js';
import { Random } from '../support/random.js';

const { aggregate, Table, toBytes } = await import('../../build/index.js');

test('text that seldom repeats is merged by sorting, and other text by hashing', async () => {
  const random = new Random(1);
  for (const [distinct, rankings] of [
    [1e6, 1],
    [500, 0],
  ]) {
    const keys = random.array(12_000, () => (random.chance(0.01) ? null : `user ${random.int(0, distinct)}`));
    const bytes = await toBytes(Table.fromColumns({ key: keys }), { rowGroupSize: 3000, dictionary: false });
    const counts = new Map([...keys].sort().map((key) => [key, 0n]));
    for (const key of keys) counts.set(key, counts.get(key) + 1n);
    const [nulls, ...others] = [...counts].map(([key, n]) => ({ key, n }));
    const options = { groupBy: 'key', values: { n: 'count' }, jobs: 1 };
    const [result, callsOf] = await counted(() => aggregate(bytes, options));
    assert.deepEqual(result.toRows(), [...others, nulls]);
    assert.deepEqual([callsOf('rankText'), callsOf('indicesUnlessInOrder')], [rankings, 1 - rankings]);
    const orderBy = { column: 'key', descending: true };
    assert.deepEqual((await aggregate(bytes, { ...options, orderBy })).toRows(), [...others.reverse(), nulls]);
  }
});

test('quantiles are exact among many values, whether or not they fit in 32 bits', async () => {
  const random = new Random(2);
  const LENGTH = 9002;
  const KINDS = [
    ['int32', () => random.pick([-(2 ** 31), 2 ** 31 - 1, random.int(-3, 3)])],
    ['int64', () => random.int(-1e6, 1e6)],
    ['int64', (i) => random.int(-1e6, 1e6) * (i > LENGTH / 2 ? 1e6 : 1)],
    ['int64', (i) => 2 ** 31 - 5000 + i],
    ['decimal(12,2)', (i) => (random.int(-1e6, 1e6) * (i < LENGTH / 4 ? 1e4 : 1)) / 100],
    ['decimal(9,2)', () => random.int(0, 9) / 100],
    ['double', () => random.next() - 0.5],
  ];
  const fractions = [0, 0.0001, 0.25, 0.4999, 0.5, 0.95, 0.9999, 1];
  const values = Object.fromEntries(fractions.map((at, i) => [`q${i}`, { quantile: 'x', at }]));
  for (const [type, make] of KINDS) {
    const numbers = Array.from({ length: LENGTH }, (_, i) => make(i));
    const x = type.startsWith('decimal') ? numbers.map((number) => number.toFixed(2)) : numbers;
    const bytes = await toBytes(Table.fromColumns({ x }, { schema: { x: type } }), { rowGroupSize: 3000 });
    numbers.sort((a, b) => a - b);
    const expected = fractions.map((at) => {
      const rank = (LENGTH - 1) * at;
      const [low, high, weight] = [numbers[Math.floor(rank)], numbers[Math.ceil(rank)], rank % 1];
      return low === high ? low : low * (1 - weight) + high * weight;
    });
    assert.deepEqual(Object.values((await aggregate(bytes, { values })).toRows()[0]), expected, type);
  }
});

test('deviations and extremes of long runs equal those of the same rows in short windows', async () => {
  const random = new Random(3);
  for (const spread of [0, 5, 40]) {
    const rows = Array.from({ length: 8003 }, (_, i) => ({
      key: i < 5000 ? 0 : random.int(0, 2),
      x: random.chance(0.05) ? null : random.pick([0, 1, -1]) * (2 - random.next() ** 9) * 2 ** random.int(0, spread),
      n: random.int(-(2 ** 31), 2 ** 31 - 1),
    }));
    const table = Table.fromRows(rows, { schema: { key: 'int32', x: 'double|null', n: 'int32' } });
    const values = { sd: { stddev: 'x' }, a: { min: 'x' }, b: { max: 'x' }, c: { min: 'n' }, d: { max: 'n' } };
    const options = { groupBy: 'key', values };
    const short = Table.concat(Array.from({ length: 534 }, (_, i) => table.slice(i * 15, (i + 1) * 15)));
    assert.deepEqual(table.aggregate(options).toRows(), short.aggregate(options).toRows());
  }
});

test('merged integer keys need no sort, unless their distances could wrap around', async () => {
  for (const [type, keys, checks] of [
    ['int32', [3, -2, 0, null], 0],
    ['int64', [3n, -2n, 0n], 0],
    ['int32', [2 ** 31 - 1, -(2 ** 31), 2 ** 31 - 2], 1],
    ['int64', [-(2n ** 63n), 2n ** 63n - 1n], 1],
    ['uint32', [0, 2 ** 32 - 1, 1], 1],
    ['bytes(4)', [Uint8Array.of(1, 0, 0, 0), Uint8Array.of(0, 1, 0, 0)], 1],
  ]) {
    const table = Table.fromColumns({ key: keys }, { schema: { key: `${type}|null` } });
    const [result, callsOf] = await counted(() => Table.concat(table, table).aggregate({ groupBy: 'key' }));
    assert.deepEqual(result.toRows(), table.sort('key').toRows(), type);
    assert.equal(callsOf('indicesUnlessInOrder'), checks, type);
  }
});
