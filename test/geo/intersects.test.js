import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open, readMetadata, readRows, readTable, Table, toBytes, verify } from 'inlay';
import { corpusPath, needsCorpus } from '../support/corpus.js';

let state = 1;
const between = (low, high) => low + ((state = (state * 48271) % 2147483647) / 2147483647) * (high - low);
const idsOf = async (file, where, more) =>
  (await readRows(file, { where, columns: ['id'], ...more })).map(({ id }) => id);
const matches = (type, g, intersects) =>
  Table.fromRows([{ g }], { schema: { g: type } }).filter({ g: { intersects } }).numRows === 1;

async function groupsSkipped(file, where) {
  const dataset = await open(file);
  const { rowGroups } = await dataset.explain({ where });
  await dataset.close();
  return rowGroups.skipped;
}

test('both forms select by bounding box and skip row groups', async () => {
  const rows = Array.from({ length: 100 }, (_, id) => ({ id, g: `LINESTRING (${id} 0, ${id + 0.5} 1)` }));
  rows.push({ id: 100, g: null }, { id: 101, g: 'POINT EMPTY' });
  const file = await toBytes(rows, { schema: 'id: int32, g: geometry|null', rowGroupSize: 10 });
  for (const where of [
    { g: { intersects: [20.5, -1, 22, 0] } },
    'g intersects (20.5, -1, 22, 0)',
    'intersects(g, 20.5, -1, 22, 0)',
  ]) {
    assert.deepEqual(await idsOf(file, where), [20, 21, 22]);
    assert.equal(await groupsSkipped(file, where), 9);
  }
  assert.deepEqual(await idsOf(file, 'not g intersects (1, 0, 200, 1)'), [0, 101]);
  assert.deepEqual(await idsOf([file, file], { g: { intersects: [99, 0, 0, 1] } }), [0, 99, 0, 99]);
  for (const where of [
    { g: { intersects: [1, 2, 3] } },
    { g: { intersects: [0, 2, 1, 1] } },
    { id: { intersects: [0, 0, 1, 1] } },
  ]) {
    await assert.rejects(readRows(file, { where }), { code: 'invalid-option' });
  }
  const lists = await toBytes(
    rows.map(({ id, g }) => ({ id, g: [g] })),
    { schema: 'id: int32, g: []geometry|null', rowGroupSize: 10 },
  );
  assert.deepEqual(await idsOf(lists, 'g intersects (5, 0, 5, 0)'), [5]);
});

test("GeoParquet's covering columns skip row groups", async () => {
  const table = Table.fromRows(
    Array.from({ length: 40 }, (_, id) => ({ g: `POINT (${id} 1)` })),
    { schema: 'g: geometry' },
  );
  const rows = table.toRows().map(({ g }, id) => ({ id, g, box: { xmin: id, xmax: id, ymin: 1, ymax: 1 } }));
  const bbox = Object.fromEntries(Object.keys(rows[0].box).map((side) => [side, ['box', side]]));
  const geo = JSON.stringify({ columns: { g: { encoding: 'WKB', covering: { bbox } } } });
  const schema = 'id: int32, g: bytes, box: { xmin: float, xmax: float, ymin: float, ymax: float }';
  const file = await toBytes(rows, { schema, keyValues: { geo }, rowGroupSize: 10 });
  assert.deepEqual(await idsOf(file, 'g intersects (19, 1, 20, 1)'), [19, 20]);
  assert.equal(await groupsSkipped(file, 'g intersects (19, 1, 20, 1)'), 2);
  const coveringOf = async (data) =>
    JSON.parse((await readMetadata(await toBytes(data))).keyValues.geo).columns.g.covering;
  assert.deepEqual(await coveringOf(await readTable(file)), { bbox });
  assert.equal(await coveringOf(await readTable(file, { columns: ['g'] })), undefined);
});

test('on the globe edges bulge, wrap and enclose poles', () => {
  const cap = 'POLYGON ((0 80, 120 80, -120 80, 0 80))';
  for (const [g, box, onGlobe, onPlane] of [
    ['LINESTRING (-60 45, 60 45)', [-1, 63, 1, 64], true, false],
    ['LINESTRING (-60 45, 60 45)', [-1, 63.5, 1, 64], false, false],
    ['LINESTRING (170 0, -170 0)', [179, -1, 180, 1], true, false],
    ['LINESTRING (170 0, -170 0)', [-1, -1, 1, 1], false, true],
    ['POINT (180 0)', [-180, -1, -179, 1], true, false],
    [cap, [170, 89, 171, 90], true, false],
    ['POLYGON ((0 80, -120 80, 120 80, 0 80))', [170, 89, 171, 90], true, false],
    [cap, [0, -90, 1, 79], false, false],
  ]) {
    assert.deepEqual([matches('geography', g, box), matches('geometry', g, box)], [onGlobe, onPlane], `${g} ${box}`);
  }
});

test("every point along an edge lies within the statistics, and finds the edge's row", async () => {
  const radians = Math.PI / 180;
  const vectorOf = ([x, y]) => [
    Math.cos(x * radians) * Math.cos(y * radians),
    Math.sin(x * radians) * Math.cos(y * radians),
    Math.sin(y * radians),
  ];
  const edges = Array.from({ length: 150 }, () => [0, 1].map(() => [between(-180, 180), between(-90, 90)]));
  const rows = edges.map((coordinates, id) => ({ id, g: { type: 'LineString', coordinates } }));
  const file = await toBytes(rows, { schema: 'id: int32, g: geography', rowGroupSize: 2 });
  const dataset = await open(file);
  for (const [id, [a, b]] of edges.map((edge) => edge.map(vectorOf)).entries()) {
    const share = between(0, 1);
    const [x, y, z] = a.map((value, i) => value * share + b[i] * (1 - share));
    const at = [Math.atan2(y, x) / radians, Math.atan2(z, Math.hypot(x, y)) / radians];
    assert.equal(await dataset.count({ where: { id, g: { intersects: [...at, ...at] } } }), 1, `edge ${id}`);
  }
  await dataset.close();
});

test("another writer's geography boxes agree with the rows' own", needsCorpus, async () => {
  for (const name of ['points', 'lines', 'polygons']) {
    const path = corpusPath('data', 'geospatial', `geography-${name}.parquet`);
    const table = await readTable(path);
    const copy = await toBytes(table, { rowGroupSize: 10 });
    let [found, skipped] = [0, 0];
    for (let i = 0; i < 25; i++) {
      const [x, y] = [between(-180, 180), between(-100, 80)];
      const where = { geometry: { intersects: [x, y, ((x + 220) % 360) - 180, y + 20] } };
      const expected = table.filter(where).column('id').toArray();
      for (const file of [path, copy]) assert.deepEqual(await idsOf(file, where), expected);
      found += expected.length;
      skipped += await groupsSkipped(copy, where);
    }
    assert.ok(found > 25 && skipped > 25 * 20, `${name}: ${found} found, ${skipped} skipped`);
  }
});

test("on the globe, a filter's longitudes run on past the antimeridian as the values' do", async () => {
  const rows = [200, -175, 20].map((x, id) => ({ id, g: `POINT (${x} 10)` }));
  const file = await toBytes(rows, { types: { g: 'geography' }, rowGroupSize: 1 });
  const within = (xmin, xmax) => idsOf(file, { g: { intersects: [xmin, 0, xmax, 20] } });
  assert.deepEqual(await within(190, 210), [0]);
  assert.deepEqual(await within(170, 190), [1]);
  assert.deepEqual(await within(0, 360), [0, 1, 2]);
  assert.deepEqual(await within(-350, -330), [2]);
});

test("a geography's box holds a latitude whose longitude is NaN", async () => {
  const rows = [1, Number.NaN].map((x, i) => ({ g: { type: 'Point', coordinates: [x, i * 50] } }));
  const file = await toBytes(rows, { types: { g: 'geography' } });
  assert.equal((await readMetadata(file)).rowGroups[0].columns[0].geospatial.bbox.ymax, 50);
  assert.deepEqual((await verify(file)).problems, []);
});

test('a geometry equals the same one as WKT, GeoJSON or WKB, and other text is refused', async () => {
  const rows = ['POINT (1 2)', 'POINT (3 4)', null].map((g, id) => ({ id, g }));
  for (const type of ['geometry', 'geography']) {
    const file = await toBytes(rows, { schema: `id: int32, g: ${type}|null` });
    const [{ g: wkb }] = await readRows(file);
    for (const g of ['POINT (1 2)', { in: ['point(1 2)'] }, { eq: { type: 'Point', coordinates: [1, 2] } }, wkb]) {
      assert.deepEqual(await idsOf(file, { g }), [0]);
    }
    assert.deepEqual(await idsOf(file, "g != 'POINT (1 2)'"), [1]);
    await assert.rejects(idsOf(file, { g: 'Austin' }), { code: 'invalid-option' });
  }
});
