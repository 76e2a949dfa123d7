// A window's values stay in kernel memory for its filter and its aggregate, whatever else happens to that memory.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { counted } from '../support/calls.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows, range } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';
import { Random } from '../support/random.js';

const { aggregate, readRows, write } = await import('../../build/index.js');
const kernel = await import('../../build/kernel/memory.js');
const { aggregateJob } = await import('../../build/scan/aggregate/job.js');

const random = new Random(1);
const rows = range(6000, (id) => ({
  id,
  code: random.int(0, 9) * 3,
  amount: random.chance(0.2) ? null : BigInt(random.int(-1e9, 1e9)),
  price: random.int(0, 4000) / 4,
  city: random.chance(0.1) ? null : `city ${random.int(0, 6)}`,
}));
const path = join(temporaryFolder(), 'orders.parquet');
await write(path, rows, {
  schema: { id: 'int32', code: 'int32', amount: 'int64|null', price: 'double', city: 'string|null' },
  pageSize: 2000,
  jobs: 1,
});

/** Each of its steps takes memory for every row. */
const LONG_SUM = range(12, (i) => `(code + ${i}) * id`).join(' + ');
const totals = {
  groupBy: ['code', 'city'],
  values: {
    codes: { sum: 'code' },
    amounts: { sum: 'amount * code + id' },
    most: { max: 'amount' },
    prices: { sum: 'price' },
    steps: { sum: LONG_SUM },
    cities: { countDistinct: 'city' },
  },
  jobs: 1,
};
const duckTotals = (where) =>
  duck(`select code, city, sum(code) codes, sum(amount * code + id) amounts, max(amount) most, sum(price) prices,
    sum(${LONG_SUM}) steps, count(distinct city) cities
    from ${sqlText(path)} where ${where} group by all order by code, city`);
const findTotals = async (where) => (await aggregate(path, { ...totals, where })).toRows();

/** With the least, the memory grows during decoding. With the most, it never has to. */
const ROOMS = range(7, (i) => 2 ** (16 + i));

const freeAddress = () => kernel.withScratch(() => kernel.alloc(0));

/** Runs `work` with only `room` bytes of kernel memory free. */
async function withRoom(room, work) {
  const start = kernel.openScratch();
  try {
    kernel.alloc(kernel.heap.length - start - room);
    return await work();
  } finally {
    kernel.closeScratch(start);
  }
}

test('an aggregate reads numbers and the indices of text where they were decoded', async (t) => {
  const { runAtOnce } = aggregateJob;
  const places = [];
  t.mock.method(aggregateJob, 'runAtOnce', (vector, plan) => {
    places.push(vector.children.map(({ values }) => values.buffer === kernel.heapBuffer));
    return runAtOnce(vector, plan);
  });
  const before = freeAddress();
  assertSameRows(await findTotals(), await duckTotals('true'));
  assert.deepEqual(places, [[true, true, true, true, true]]);
  assert.equal(freeAddress(), before);
});

test('a tested column is copied out of kernel memory, even where every row matches', async () => {
  const options = { where: { id: { gte: 0 }, code: { ne: 1 } }, skipping: false, jobs: 1 };
  const [found, callsOf] = await counted(() => readRows(path, options));
  assert.equal(callsOf('KernelBuffer'), 2);
  assert.deepEqual(found, rows);
});

test('an aggregate that needs more memory starts over with copies', async () => {
  const expected = await duckTotals('true');
  const attempts = new Set();
  for (const room of ROOMS) {
    const [found, callsOf] = await counted(() => withRoom(room, findTotals));
    assertSameRows(found, expected, `with ${room} bytes free`);
    attempts.add(callsOf('passAtOnce'));
  }
  assert.deepEqual([...attempts].sort(), [1, 2]);
});

test('a filter that needs more memory starts over with copies', async () => {
  // The kernel needs room for the list, which is far longer than the columns.
  const where = { id: { in: range(20_000, (i) => i * 3) }, code: { gt: 10 } };
  const expected = rows.filter(({ id, code }) => id % 3 === 0 && code > 10);
  const attempts = new Set();
  for (const room of ROOMS) {
    const read = () => readRows(path, { where, skipping: false, jobs: 1 });
    const [found, callsOf] = await counted(() => withRoom(room, read));
    assert.deepEqual(found, expected);
    attempts.add(callsOf('matchingSlots'));
  }
  assert.deepEqual([...attempts].sort(), [1, 2]);
});

test('other work may grow and fill the memory while jobs wait between columns', async (t) => {
  const conditions = ['true', 'code != 6 and amount > 0', "city != 'city 1' and price < 900"];
  const expected = [];
  for (const where of conditions) expected.push(await duckTotals(where));
  // With a clock that races, a job lets the event loop run before each column.
  let now = Date.now();
  t.mock.method(Date, 'now', () => (now += 1000));
  const idle = freeAddress();
  let [isDone, growths] = [false, 0];
  const found = Promise.all(conditions.map((where) => findTotals(where === 'true' ? undefined : where))).finally(
    () => (isDone = true),
  );
  for (; !isDone; await nextTurn()) {
    if (freeAddress() === idle) continue;
    growths++;
    kernel.withScratch(() => {
      const start = kernel.alloc(kernel.heap.length - freeAddress());
      kernel.heap.fill(255, start, start + 2 ** 20);
    });
  }
  for (const [i, groups] of (await found).entries()) assertSameRows(groups, expected[i], conditions[i]);
  assert.ok(growths >= 8, `the memory grew ${growths} times under a job`);
});
