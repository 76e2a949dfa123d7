// Keys of a small range are packed into codes, and text is sorted some bytes at a time.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { counted } from '../support/calls.js';
import { Random } from '../support/random.js';

const { readTable, Table, toBytes } = await import('../../build/index.js');

const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

function expectedOrder(columns, keys) {
  return [...columns[keys[0].column].keys()].sort((i, j) => {
    for (const { column, descending, nullsFirst } of keys) {
      const [a, b] = [columns[column][i], columns[column][j]];
      const step =
        a === null || b === null
          ? ((a === null) - (b === null)) * (nullsFirst ? -1 : 1)
          : compare(a, b) * (descending ? -1 : 1);
      if (step !== 0) return step;
    }
    return 0;
  });
}

const NARROW = {
  int8: (random) => random.int(-128, -120),
  int32: (random) => random.int(-4, 4),
  uint32: (random) => 2 ** 31 + random.int(-4, 4),
  int64: (random) => 2n ** 32n + BigInt(random.int(-4, 4)),
  uint64: (random) => 2n ** 63n + BigInt(random.int(-4, 4)),
  double: (random) => 1 + random.int(0, 8) * Number.EPSILON,
  bool: (random) => random.chance(0.5),
  string: (random) => random.pick(['', 'b', 'ab', 'a']),
};

/** Sorts in row groups whose lengths are no multiple of the kernels' blocks. Returns the calls that the sort made. */
async function assertSorts(random, length, types, makers) {
  const names = types.map((_, i) => `k${i}`);
  const columns = Object.fromEntries(names.map((name, i) => [name, random.array(length, () => makers[i](random))]));
  const schema = Object.fromEntries(names.map((name, i) => [name, `${types[i]}|null`]));
  const whole = Table.fromColumns(
    { ...columns, row: Int32Array.from({ length }, (_, i) => i) },
    { schema: { ...schema, row: 'int32' } },
  );
  const table = await readTable(await toBytes(whole, { rowGroupSize: Math.ceil(length * 0.9) + 1 }));
  const keys = names.map((column) => ({ column, descending: random.chance(0.5), nullsFirst: random.chance(0.5) }));
  const [sorted, callsOf] = await counted(() => table.sort(keys));
  assert.deepEqual(sorted.column('row').toArray(), expectedOrder(columns, keys), JSON.stringify([types, keys]));
  return callsOf;
}

test('keys with no more codes than there are rows are sorted by counting', async () => {
  const random = new Random(1);
  for (let round = 0; round < 60; round++) {
    const types = random.array(random.int(1, 2), () => random.pick(Object.keys(NARROW)));
    const makers = types.map((type) =>
      random.chance(0.5) ? NARROW[type] : (random) => (random.chance(0.2) ? null : NARROW[type](random)),
    );
    const callsOf = await assertSorts(random, round < 3 ? 40_001 : 1001, types, makers);
    assert.equal(callsOf('sortByCounting'), 1);
  }
});

test('keys with more codes, and keys that do not fit in the codes, are sorted by the kernel', async () => {
  const random = new Random(2);
  for (const bits of [14, 28, 29, 30, 40, 49, 50, 62]) {
    const pool = [-1n, ...random.array(40, () => random.bigint(0n, 2n ** BigInt(bits) - 2n))];
    const wide = (random) => (random.chance(0.1) ? null : random.pick(pool));
    for (const [types, makers] of [
      [
        ['int32', 'int64'],
        [NARROW.int32, wide],
      ],
      [
        ['int64', 'int8', 'double'],
        [(random) => random.pick(pool), NARROW.int8, (random) => random.next()],
      ],
    ]) {
      const callsOf = await assertSorts(random, 1001, types, makers);
      assert.equal(callsOf('sortByCounting'), 0);
    }
  }
});

test('text that ends, or has zeros, where a word is cut keeps its order', async () => {
  const random = new Random(3);
  const tail = (random) => random.array(random.int(0, 14), () => random.pick(['\0', '\0', '\0', '\x01', 'z'])).join('');
  for (let round = 0; round < 24; round++) {
    const starts = ['', '\x7f', 'abc', 'abcde', 'abcdefg'];
    const text = (random) => random.pick(starts) + tail(random);
    await assertSorts(random, random.pick([100, 3000, 20_000]), ['string', 'int8'], [text, NARROW.int8]);
  }
});

test('the first rows of a long column of int64s are found in either direction', async () => {
  const random = new Random(4);
  for (const most of [3n, 10n ** 6n, 2n ** 63n - 1n]) {
    const pool = [-most - 1n, most];
    const k = random.array(70_001, () => (random.chance(0.0002) ? random.pick(pool) : random.bigint(-most, most)));
    const bytes = await toBytes(Table.fromColumns({ k, row: Int32Array.from(k.keys()) }));
    for (const descending of [false, true]) {
      const orderBy = { column: 'k', descending };
      const found = await readTable(bytes, { orderBy, limit: 10, jobs: 1 });
      assert.deepEqual(found.column('row').toArray(), expectedOrder({ k }, [orderBy]).slice(0, 10));
    }
  }
});
