// The kernels treat a block of rows in one group, and terms of a narrow range, in ways of their own.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { aggregate, Table, toBytes } from 'inlay';
import { range } from '../support/compare.js';

const LENGTH = 5003;
const scattered = (i) => (i * 2654435761) % 2 ** 32;
const KEYS = { sorted: (i) => Math.floor(i / 777), mixed: (i) => (i % 100 < 60 ? 3 : scattered(i) % 5), one: () => 0 };
const UNIT = 2 ** -80;

test('sums, counts and medians are exact in runs and out of them, at any range of magnitudes', async () => {
  for (const [name, keyOf] of Object.entries(KEYS)) {
    for (const spread of [0, 30, 45, 46, 47, 48, 70]) {
      const sign = (i) => (scattered(i) % 3 === 0 ? -1 : 1);
      const rows = range(LENGTH, (i) => ({
        key: keyOf(i),
        x: sign(i) * (2 ** 53 - 1 - scattered(i)) * 2 ** (i % (spread + 1)) * UNIT,
        n: i % 41 === 0 ? null : BigInt(sign(i) * (scattered(i) % 200)) << BigInt(Math.min(spread, 44)),
      }));
      const values = { x: { sum: 'x' }, n: { sum: 'n' }, kinds: { countDistinct: 'n' }, usual: { median: 'n' } };
      const expected = [...new Set(rows.map(({ key }) => key))].sort().map((key) => {
        const own = rows.filter((row) => row.key === key);
        const ns = own.flatMap(({ n }) => n ?? []).sort((a, b) => Number(a - b));
        return {
          key,
          x: Number(own.reduce((total, { x }) => total + BigInt(x / UNIT), 0n)) * UNIT,
          n: ns.reduce((total, n) => total + n),
          kinds: BigInt(new Set(ns).size),
          usual: Number(ns[ns.length >> 1] + ns[(ns.length - 1) >> 1]) / 2,
        };
      });
      const table = Table.fromRows(rows, { schema: { key: 'int32', x: 'double', n: 'int64|null' } });
      for (const source of [table, await toBytes(table, { rowGroupSize: 2100 })])
        assert.deepEqual((await aggregate(source, { groupBy: 'key', values })).toRows(), expected, `${name} ${spread}`);
    }
  }
});

test('a sum of doubles is exact wherever its least and greatest terms lie, at every short length', () => {
  const bits = (high, low) => new Float64Array(Uint32Array.of(low, high).buffer)[0];
  const sumOf = (x) =>
    Table.fromColumns({ x })
      .aggregate({ values: { sum: { sum: 'x' } } })
      .toRows()[0].sum;
  const terms = [bits(0, 1), bits(1, 0), -bits(2 ** 20, 1), 2 ** -60, -(2 ** 70), Number.MAX_VALUE];
  const notFinite = [Infinity, -Infinity, bits(0x7ff00000, 1), bits(0xffffffff, 0xffffffff)];
  for (let length = 1; length <= 40; length++) {
    for (let place = 0; place < length; place++) {
      for (const term of [...terms, ...notFinite]) {
        // The other terms cancel, so that only this one is left.
        const size = (length + place) % 3 === 0 ? 0 : 1.1;
        const others = range(length - 1, (i) => (i % 2 === 1 ? -size : i === length - 2 ? -0 : size));
        const x = Float64Array.from(others.toSpliced(place, 0, term));
        assert.equal(sumOf(x), term, `${term} at ${place} of ${length}`);
      }
    }
  }
});

test('keys that repeat are found in a hash table too large for the cache', async () => {
  const [distinct, length] = [70_001, 250_000];
  const ids = range(length, (i) => scattered(i) % distinct);
  const counts = new Map();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  const table = Table.fromRows(ids.map((id) => ({ text: `key ${id}`, wide: BigInt(id) << 33n, id })));
  for (const groupBy of ['text', 'wide']) {
    const values = { least: { min: 'id' }, most: { max: 'id' }, n: 'count' };
    const groups = (await aggregate(table, { groupBy, values })).toRows();
    assert.equal(groups.length, counts.size);
    assert.ok(groups.every(({ least, most, n }) => least === most && Number(n) === counts.get(least)));
  }
});
