// What an entry of a catalog can carry beside its file, as table formats need.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Dataset } from '../../build/api/read/dataset.js';
import { DEFAULT_LIMITS } from '../../build/base/limits.js';
import { DatasetContext, DatasetFile } from '../../build/catalog/dataset-file.js';
import { Table, toBytes } from '../../build/index.js';
import { openSource } from '../../build/io/sources.js';
import { DeletedRows } from '../../build/scan/deleted-rows.js';
import { fieldMapping } from '../../build/schema/field-ids.js';
import { resolveSchema } from '../../build/schema/schema.js';
import { collect } from '../support/compare.js';
import { footerOf, replaceFooter } from '../support/footer.js';
import { Random } from '../support/random.js';
import { recordingSource } from '../support/sources.js';

async function datasetOf(schema, entries, keys = []) {
  const context = new DatasetContext(DEFAULT_LIMITS);
  const files = [];
  for (const { source, ...own } of entries)
    files.push(Object.assign(new DatasetFile(await openSource(source), context), own));
  const type = typeof schema === 'string' ? resolveSchema(schema) : schema;
  return new Dataset({ name: 'the table', files, type, keys, keyValues: {}, filters: [] }, {});
}

const range = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const deleting = (positions) => ({
  count: positions.length,
  load: async () => new DeletedRows(Float64Array.from(positions)),
});

test('deleted rows are left out before the filter, the offset and the limit', async () => {
  for (let seed = 0; seed < 30; seed++) {
    const random = new Random(seed);
    const [entries, live] = [[], []];
    for (let file = 0; file < 3; file++) {
      const rows = range(random.pick([5, 300, 5000]), (i) => ({ id: file * 10_000 + i, tags: [i % 3] }));
      const share = random.pick([0, 0.02, 0.5, 1]);
      const positions = [...rows.keys()].filter(() => random.chance(share));
      const deleted = new Set(positions);
      live.push(...rows.filter((_, i) => !deleted.has(i)));
      const bytes = await toBytes(rows, { rowGroupSize: random.pick([100, 2500]), pageSize: 256 });
      entries.push({
        source: random.chance(0.5) ? bytes : recordingSource(bytes),
        rows: rows.length,
        deletedRows: deleting(positions),
      });
    }
    const dataset = await datasetOf('{ id: int32, tags: []int32 }', entries);
    const [least, offset, limit] = [random.int(0, 12_000), random.pick([0, 3, 400]), random.pick([undefined, 1, 700])];
    for (const where of [undefined, { id: { gte: least } }]) {
      const expected = live.filter(({ id }) => !where || id >= least).slice(offset, offset + (limit ?? Infinity));
      assert.deepEqual(await collect(dataset.rows({ where, offset, limit })), expected, `seed ${seed}`);
      assert.equal(await dataset.count({ where, offset, limit }), expected.length, `seed ${seed}`);
      const latest = live.filter(({ id }) => !where || id >= least).reverse();
      const top = dataset.rows({ where, orderBy: { column: 'id', descending: true }, limit: 3 });
      assert.deepEqual(await collect(top), latest.slice(0, 3), `seed ${seed}`);
    }
  }
});

test('statistics, constants and a row count spare a file from being opened', async () => {
  const source = recordingSource(await toBytes([{ id: 1 }, { id: 2 }]));
  const day = (text) => new Map([['day', Table.fromRows([{ day: text }]).batches[0].vector.children[0]]]);
  const entries = [
    { source, rows: 2, constants: day('mon'), judge: () => false },
    { source: await toBytes([{ id: 7 }]), rows: 1, constants: day('tue') },
  ];
  const dataset = await datasetOf('{ id: int64, day: string }', entries, ['day']);
  for (const where of [{ id: { gt: 5 } }, { day: 'tue' }])
    assert.deepEqual(await collect(dataset.rows({ where })), [{ id: 7n, day: 'tue' }]);
  assert.deepEqual([await dataset.count(), await dataset.count({ where: { day: 'mon' } })], [3, 2]);
  assert.deepEqual(source.reads, []);
});

test('columns are matched by field id, through renames, swaps and a name that was used again', async () => {
  const bytes = await toBytes([{ a: 1, b: 'x', s: [{ old: 2 }], gone: 9 }]);
  const meta = footerOf(bytes);
  const ids = { a: 1, b: 2, s: 3, old: 4, gone: 5 };
  for (const element of meta.schema) element.fieldId = ids[element.name];
  const type = structuredClone(resolveSchema('{ b: int64, a: string, list: []{ renamed: int32 }, gone: int32|null }'));
  for (const [i, id] of [1, 2, 3, 6].entries()) type.fields[i].id = id;
  type.fields[2].type.element.fields[0].id = 4;
  const dataset = await datasetOf(type, [{ source: replaceFooter(bytes, meta), fieldMapping: fieldMapping(type) }]);
  const rows = [{ b: 1n, a: 'x', list: [{ renamed: 2 }], gone: null }];
  for (const where of [undefined, { b: 1, a: 'x', gone: null }])
    assert.deepEqual(await collect(dataset.rows({ where })), rows);
  assert.equal(await dataset.count({ where: { gone: 9 } }), 0);
});

test("a field that a file lacks takes the table's default, for rows and for filters", async () => {
  const source = await toBytes([
    { id: 1, s: { a: 1 }, list: [{ a: 1 }] },
    { id: 2, s: null, list: [] },
  ]);
  const type = resolveSchema('id: int32, tag: string, s: { n: int64 }|null, list: []{ a: int32, on: date|null }');
  type.fields[1].defaultValue = 'new';
  type.fields[2].type.fields[0].defaultValue = 7n;
  type.fields[3].type.element.fields[1].defaultValue = '2020-05-14';
  const dataset = await datasetOf(type, [{ source }]);
  assert.deepEqual(await collect(dataset.rows()), [
    { id: 1, tag: 'new', s: { n: 7n }, list: [{ a: 1, on: '2020-05-14' }] },
    { id: 2, tag: 'new', s: null, list: [] },
  ]);
  for (const [where, ids] of [
    [{ tag: 'new' }, [1, 2]],
    [{ tag: 'old' }, []],
    ['s.n = 7', [1]],
    ['s.n is null', [2]],
    ['s.n > 7', []],
    [{ 'list.on': '2020-05-14' }, [1]],
  ])
    assert.deepEqual(
      (await collect(dataset.rows({ where }))).map(({ id }) => id),
      ids,
      JSON.stringify(where),
    );
});
