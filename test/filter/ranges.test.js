// What a filtered read fetches.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, readMetadata, readRows, toBytes } from '../../dist/node/index.js';
import { assertSameRows, collect } from '../support/compare.js';
import { startHttpServer } from '../support/http-server.js';
import { Random } from '../support/random.js';
import { recordingSource } from '../support/sources.js';
import { reasonsIn } from './support.js';

const GROUP = 25_000;
const random = new Random(1);
const rows = random.array(4 * GROUP, (id) => ({
  id,
  key: random.int(0, 2 ** 29) * 2,
  kind: random.pick(['a', 'z', `m${Math.floor(id / GROUP)}`]),
  user: { score: random.next(), name: `user ${random.int(0, 1e9)}` },
  tags: random.array(id % 3, () => random.int(0, 1e6)),
}));
const OPTIONS = { rowGroupSize: GROUP, pageSize: 4096, columns: { key: { bloomFilter: true } } };
const bytes = await toBytes(rows, OPTIONS);
const { rowGroups } = await readMetadata(bytes, { pageIndex: true });
const pages = rowGroups.flatMap(({ columns }, group) =>
  columns.flatMap(({ name, pages }) =>
    pages.map((page) => ({ ...page, name, group, firstRow: group * GROUP + page.firstRow })),
  ),
);
const holds = (page, row) => page.firstRow <= row && row < page.firstRow + page.numRows;

/** The result of a call on a dataset, what it fetched after the footer, and the data pages among that. */
async function watch(call, file = bytes) {
  const source = recordingSource(file);
  const dataset = await open(source);
  source.reads.length = 0;
  const result = await call(dataset);
  const reads = source.reads.toSorted((a, b) => a[0] - b[0]);
  assert.ok(
    reads.every(([start], i) => i === 0 || start >= reads[i - 1][1]),
    'no byte is fetched twice',
  );
  const fetched = pages.filter(({ offset, size }) =>
    reads.some(([start, end]) => start < offset + size && end > offset),
  );
  return { result, fetched, size: source.bytesRead };
}
const read = (options, file) => watch((dataset) => collect(dataset.rows(options)), file);
const explain = async (options) => (await open(bytes)).explain(options);

test('a lookup fetches one page of each column, and explain says which', async () => {
  const where = { id: 61_234 };
  const { result, fetched, size } = await read({ where });
  assert.deepEqual(result, [rows[61_234]]);
  assert.deepEqual(
    fetched,
    pages.filter((page) => holds(page, 61_234)),
  );
  const plan = await explain({ where });
  assert.deepEqual(reasonsIn(plan), ['statistics', 'statistics', undefined, 'statistics']);
  assert.deepEqual(plan.rowGroups, { read: 1, skipped: 3, total: 4 });
  assert.equal(plan.pages.total, pages.length);
  const planned = plan.details[0].groups[2].columns.flatMap((column) => column.pageIndex.filter((page) => page.isRead));
  assert.equal(plan.pages.read, planned.length);
  for (const { offset } of fetched) assert.ok(planned.some((page) => page.offset === offset));
  assert.ok(plan.bytes.read < bytes.length / 30 && size < bytes.length / 30);
});

test('other columns are fetched only for the rows that match', async () => {
  const wanted = [rows[7], rows[24_000], rows[80_001]];
  const { result, fetched } = await read({ where: { 'user.score': { in: wanted.map((row) => row.user.score) } } });
  assert.deepEqual(result, wanted);
  const others = (list) => list.filter((page) => page.name !== 'user.score');
  assert.deepEqual(
    others(fetched),
    others(pages).filter((page) => wanted.some(({ id }) => holds(page, id))),
  );
});

test('a bloom filter rules a group out without being fetched whole', async () => {
  const where = { key: 500_000_001 };
  const { result, fetched, size } = await read({ where });
  assert.deepEqual([result, fetched], [[], []]);
  // The header and one block, each within a kilobyte that has a checksum.
  assert.ok(size <= 4 * 2 * 1028, String(size));
  assert.deepEqual(reasonsIn(await explain({ where })), new Array(4).fill('bloomFilter'));
});

test('a dictionary rules a group out', async () => {
  const where = { kind: 'm1' };
  const { result, fetched } = await read({ where, columns: ['id', 'kind'] });
  assertSameRows(
    result,
    rows.filter(({ kind }) => kind === 'm1').map(({ id, kind }) => ({ id, kind })),
  );
  assert.deepEqual([...new Set(fetched.map((page) => page.group))], [1]);
  assert.deepEqual(reasonsIn(await explain({ where })), ['dictionary', undefined, 'dictionary', 'dictionary']);
});

test('what statistics prove is not tested', async () => {
  const count = (where) => watch((dataset) => dataset.count({ where }));
  assert.deepEqual(await count({ id: { gte: GROUP }, key: { ne: null } }), { result: 3 * GROUP, fetched: [], size: 0 });
  const { result, fetched } = await count({ id: { gte: 30_001 } });
  assert.equal(result, 69_999);
  assert.deepEqual(
    fetched,
    pages.filter((page) => page.name === 'id' && holds(page, 30_001)),
  );
  const proven = await read({ where: { key: { gte: 0 } }, columns: ['id'] });
  assert.deepEqual(
    proven.fetched,
    pages.filter((page) => page.name === 'id'),
  );
});

test('a limit ends the read early, and an offset passes over pages', async () => {
  const where = { 'user.score': { lt: 0.5 } };
  const matches = rows.filter((row) => row.user.score < 0.5);
  const first = await read({ where, limit: 3 });
  assert.deepEqual(first.result, matches.slice(0, 3));
  assert.ok(first.fetched.every((page) => (page.name === 'user.score' ? page.group === 0 : page.firstRow === 0)));
  const late = await read({ where, offset: 40_000, limit: 1 });
  assert.deepEqual(late.result, [matches[40_000]]);
  assert.ok(late.fetched.every((page) => page.name === 'user.score' || holds(page, matches[40_000].id)));
  const plan = await explain({ offset: GROUP, limit: 1, rowGroups: [0, 1, 2] });
  assert.deepEqual(reasonsIn(plan), ['offset', undefined, 'limit', 'rowGroups']);
  assert.deepEqual(plan.details[0].groups[1].rowRanges, [[0, 1]]);
});

test('long runs of certain, doubtful and excluded rows in one group', async () => {
  for (const pageIndex of [true, false]) {
    const file = await toBytes(rows, { pageSize: 4096, pageIndex });
    const where = 'id between 100 and 45000 or id in (50001, 70001) or (id > 90000 and key < 1e8)';
    const expected = rows.filter(
      ({ id, key }) => (id >= 100 && id <= 45_000) || id === 50_001 || id === 70_001 || (id > 90_000 && key < 1e8),
    );
    let progress;
    assert.deepEqual((await read({ where, onProgress: (now) => (progress = now) }, file)).result, expected);
    assert.deepEqual([progress.rows, progress.totalRows], [rows.length, rows.length]);
    assert.deepEqual((await read({ where, offset: 44_890, limit: 50 }, file)).result, expected.slice(44_890, 44_940));
  }
});

test('over HTTP, a lookup takes one round trip after the footer and the indexes', async (t) => {
  let [rounds, last] = [0, 0];
  // Requests of one round are all under way before the first is answered.
  const intercept = () => {
    if (server.requests.length > last) rounds++;
    last = server.requests.length;
  };
  const server = await startHttpServer({ files: { 'a.parquet': bytes }, latency: 150, intercept });
  t.after(() => server.close());
  assert.deepEqual(await readRows(`${server.url}/a.parquet`, { where: { id: 31_234 } }), [rows[31_234]]);
  assert.equal(rounds, 2);
});
