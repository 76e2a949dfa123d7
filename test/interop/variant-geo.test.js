import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { readMetadata, readRows, readSchema, readTable, Timestamp, write } from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { corpusPath, needsCorpus } from '../support/corpus.js';
import { duck, sqlText } from '../support/duckdb.js';
import { VALUES } from '../variant/support.js';

const folder = temporaryFolder();
const [ours, theirs] = ['ours', 'theirs'].map((name) => join(folder, `${name}.parquet`));
const copy = (query, options = '') => duck(`copy (${query}) to ${sqlText(theirs)} (format parquet${options})`);

test("DuckDB's variants read as plain values", async () => {
  const cases = [
    ['42', 42],
    ['9007199254740993', 9007199254740993n],
    ['19.90', '19.90'],
    ['1.5::double', 1.5],
    ["'é'", 'é'],
    ["date '2020-05-14'", '2020-05-14'],
    ["time '12:30:00.000123'", '12:30:00.000123'],
    ["timestamp '1969-12-31 23:59:59.999999'", new Timestamp(-1000n)],
    ["timestamp_ns '1970-01-01 00:00:00.000000001'", new Timestamp(1n)],
    ["'f24f9b64-81fa-49d1-b74e-8c09a6e31c56'::uuid", 'f24f9b64-81fa-49d1-b74e-8c09a6e31c56'],
    ["'\\xFF'::blob", Uint8Array.of(255)],
    ['[1, null]', [1, null]],
    ["{b: {c: ['x']}, a: 1, n: null}", { a: 1, b: { c: ['x'] }, n: null }],
    ['null', null],
  ];
  // Alone, each is shredded by its own type; together, most are not shredded.
  for (const some of [cases, ...cases.map((one) => [one])]) {
    await copy(some.map(([sql]) => `select (${sql})::variant as v`).join(' union all '));
    assert.deepEqual(
      await readRows(theirs),
      some.map(([, v]) => ({ v })),
    );
  }
});

test('DuckDB reads every variant, shredded or not, and writes it back equal', async () => {
  // DuckDB reads an instant in nanoseconds, but cannot write one.
  const rows = VALUES.map((v, id) => ({ id, v })).filter(({ v }) => !(v instanceof Timestamp && v.nanoseconds % 1000));
  for (const v of [
    'variant|null',
    'variant',
    ...['int32', 'string', 'decimal(9,2)', 'timestamp', '[]int32', '{ a: int32, b: { c: []int64 } }'].map(
      (by) => `variant(${by})|null`,
    ),
  ]) {
    await write(ours, rows, { schema: { id: 'int32', v } });
    const object = VALUES.findIndex((value) => value?.d === 'x');
    assert.deepEqual(
      await duck(`select typeof(v) t, v.a::int a, v.b.c[1]::bigint c from ${sqlText(ours)} where id = ${object}`),
      [{ t: 'VARIANT', a: 1, c: 1n }],
    );
    await copy(`from ${sqlText(ours)}`, ", shredding {v: 'boolean'}");
    assert.deepEqual(await readRows(theirs), rows, v);
  }
});

test('geometries go both ways with DuckDB', needsCorpus, async () => {
  const source = corpusPath('data', 'geospatial', 'geospatial.parquet');
  const rows = await readRows(source, { geo: 'geojson' });
  await write(ours, rows, { schema: await readSchema(source), rowGroupSize: 20 });
  const texts = (path) => duck(`select st_astext(geometry) t from ${sqlText(path)}`);
  assert.deepEqual(await texts(ours), await texts(source));
  const box = "'LINESTRING (35 35, 42 42)'::geometry";
  const [{ n }] = await duck(
    `select count(*)::int n from ${sqlText(ours)} where st_intersects_extent(geometry, ${box})`,
  );
  assert.ok(n > 0);
  for (const version of ['V1', 'V2', 'BOTH', 'NONE']) {
    // GeoParquet 1 has no M.
    const expected = version === 'V1' ? rows.filter(({ wkt }) => !/ Z?M /.test(wkt)) : rows;
    const where = version === 'V1' ? "where wkt is null or not regexp_matches(wkt, ' Z?M ')" : '';
    await copy(`from ${sqlText(ours)} ${where}`, `, geoparquet_version '${version}'`);
    assert.deepEqual(await readRows(theirs, { geo: 'geojson' }), expected, version);
    if (!where) assert.equal((await readTable(theirs, { where: 'geometry intersects (35, 35, 42, 42)' })).numRows, n);
    assert.deepEqual(await readRows([theirs, theirs], { geo: 'geojson' }), [...expected, ...expected], version);
  }
  const plain = "wkt is not null and wkt not like '%EMPTY%' and wkt not like '% M %' and wkt not like '% ZM %'";
  for (const { wkt, json } of await duck(
    `select wkt, st_asgeojson(geometry)::varchar json from ${sqlText(ours)} where ${plain}`,
  )) {
    assert.deepEqual(rows.find((row) => row.wkt === wkt).geometry, JSON.parse(json));
  }
});

test('DuckDB sees the CRS, geographies and the statistics', needsCorpus, async () => {
  const crsIn = async (path) => (await duck(`select st_crs(columns('^geo')) c from ${sqlText(path)}`))[0].c;
  const annotationIn = async (path) =>
    (await duck(`select logical_type t from parquet_schema(${sqlText(path)})`)).at(-1);
  for (const name of ['default', 'srid', 'projjson', 'arbitrary-value', 'geography']) {
    const source = corpusPath('data', 'geospatial', `crs-${name}.parquet`);
    await write(ours, await readTable(source));
    assert.deepEqual(
      [await crsIn(ours), await annotationIn(ours)],
      [await crsIn(source), await annotationIn(source)],
      name,
    );
  }
  await copy("select st_setcrs('POINT (1 2)'::geometry, 'EPSG:3857') geom", ", geoparquet_version 'V2'");
  assert.equal((await readSchema(theirs)).fields[0].type.replace('|null', ''), 'geometry("EPSG:3857")');
  await write(ours, [{ geom: 'LINESTRING Z (1 2 3, 4 5 6)' }], { schema: 'geom: geometry("EPSG:3857")' });
  assert.match((await annotationIn(ours)).t, /EPSG:3857/);
  const [seen] = await duck(`select geo_bbox b from parquet_metadata(${sqlText(ours)})`);
  assert.deepEqual(seen.b, {
    ...(await readMetadata(ours)).rowGroups[0].columns[0].geospatial.bbox,
    mmin: null,
    mmax: null,
  });
});
