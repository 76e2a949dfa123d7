import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  convert,
  readMetadata,
  readRows,
  readSchema,
  readTable,
  Schema,
  summarize,
  Table,
  toBytes,
  write,
} from 'inlay';
import { temporaryFolder } from '../support/cli.js';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';

const folder = temporaryFolder();
const corpus = (name) => corpusPath('data', 'geospatial', name);
const hex = (text) => new Uint8Array(Buffer.from(text, 'hex'));
const point = (...coordinates) => ({ type: 'Point', coordinates });
const geoOf = async (file) => JSON.parse((await readMetadata(file)).keyValues.geo);
const statisticsOf = async (file) =>
  (await readMetadata(file)).rowGroups.map(({ columns }) => columns.at(-1).geospatial);

/** Reads bytes that no builder has checked. */
function unchecked(bytes) {
  const { batches } = Table.fromRows([{ g: bytes }], { schema: 'g: bytes' });
  return new Table(Schema.from('g: geometry').struct, batches, { values: { geo: 'geojson' } }).toRows()[0].g;
}

test('the corpus reads as its own WKT, and GeoJSON and WKT give its bytes back', needsCorpus, async () => {
  const squeezed = (text) => text?.replace(/\s/g, '').toUpperCase();
  for (const name of corpusFiles('data/geospatial')) {
    const [rows, schema] = [await readRows(corpus(name)), await readSchema(corpus(name))];
    for (const geo of ['geojson', 'wkt']) {
      const values = await readRows(corpus(name), { geo });
      assert.deepEqual(await readRows(await toBytes(values, { schema: String(schema) })), rows, name);
      if (geo === 'wkt' && name.startsWith('geospatial')) {
        for (const { wkt, geometry } of values) assert.equal(squeezed(geometry), squeezed(wkt));
      }
    }
  }
});

test("statistics equal the corpus's own", needsCorpus, async () => {
  for (const name of ['geospatial.parquet', 'geospatial-with-nan.parquet']) {
    for (const [group, expected] of (await statisticsOf(corpus(name))).entries()) {
      const [own] = await statisticsOf(await toBytes(await readTable(corpus(name), { rowGroups: [group] })));
      assert.deepEqual([own.bbox, own.types], [expected?.bbox, expected?.types ?? []], `${name} ${group}`);
    }
  }
});

test('byte orders, dimensions and empties', () => {
  assert.deepEqual(unchecked(hex('00000000013ff00000000000004000000000000000')), point(1, 2));
  const mixed = '010400000001000000' + '00000000013ff00000000000004000000000000000';
  assert.deepEqual(unchecked(hex(mixed)), { type: 'MultiPoint', coordinates: [[1, 2]] });
  assert.deepEqual(unchecked(hex('0020000001000010e63ff00000000000004000000000000000')), {
    ...point(1, 2),
    srid: 4326,
  });
  const texts = ['POINT M (1 2 3)', 'POINT Z (1 2 3)', 'point(1 2 3 4)', 'POINT EMPTY', 'POINT Z EMPTY'];
  const { type, batches } = Table.fromRows(
    texts.map((g) => ({ g })),
    { schema: 'g: geometry' },
  );
  assert.deepEqual(new Table(type, batches, { values: { geo: 'geojson' } }).column('g').toArray(), [
    { ...point(1, 2, 3), dimensions: 'XYM' },
    point(1, 2, 3),
    point(1, 2, 3, 4),
    point(),
    { ...point(), dimensions: 'XYZ' },
  ]);
});

test('what is not a geometry, or would lose a part, is refused', async () => {
  const loop = { type: 'GeometryCollection', geometries: [] };
  loop.geometries.push(loop);
  for (const [g, message] of [
    [{ type: 'Feature', geometry: point(1, 2) }, /Feature's geometry/],
    [{ ...point(1, 2), crs: 'x' }, /member "crs"/],
    [point(1, 2, 3, 4, 5), /5 numbers/],
    [point(1, '2'), /where a number belongs/],
    [
      {
        type: 'LineString',
        coordinates: [
          [1, 2],
          [1, 2, 3],
        ],
      },
      /3 numbers/,
    ],
    [{ type: 'Polygon' }, /where an array belongs/],
    [loop, /nested/],
    ['POINT (1)', /not WKT/],
    ['POINT (1 2) x', /not WKT/],
    [hex('0101000000'), /cut short/],
    [hex('0102000000ffffffff'), /cut short/],
    [hex('01020000000000000000'), /after its end/],
    [hex('010800000000000000'), /type 8/],
    [hex('010200008000000000'), /extended/],
    [5, /not a geometry/],
  ]) {
    await assert.rejects(toBytes([{ g }], { schema: 'g: geometry' }), {
      name: 'InlayError',
      column: 'g',
      row: 1,
      message,
    });
  }
  assert.throws(() => unchecked(hex('010700000001000000'.repeat(5000))), { code: 'limit' });
});

test('GeoParquet metadata is written, read and kept true', async () => {
  const rows = [point(1, 2), point(3, 4, 5), null].map((g, id) => ({ id, g }));
  const crs = { type: 'ProjectedCRS', name: 'Example', id: { authority: 'EPSG', code: 5070 } };
  const file = await toBytes(rows, { schema: { id: 'int32', g: 'geography|null' }, rowGroupSize: 1 });
  assert.deepEqual(await geoOf(file), {
    version: '1.1.0',
    primary_column: 'g',
    columns: { g: { encoding: 'WKB', geometry_types: ['Point', 'Point Z'], edges: 'spherical', bbox: [1, 2, 3, 4] } },
  });
  const described = { encoding: 'WKB', geometry_types: [], crs, epoch: 2020.5, bbox: [0, 0, 9, 9] };
  const keyValues = { geo: JSON.stringify({ version: '1.0.0', primary_column: 'g', columns: { g: described } }) };
  const old = await toBytes(await readRows(file), { schema: 'id: int32, g: bytes|null', keyValues });
  assert.equal((await readSchema(old)).fields[1].type, `geometry(${JSON.stringify(JSON.stringify(crs))})|null`);
  assert.deepEqual(await readRows(old, { geo: 'geojson' }), rows);
  const table = await readTable(old);
  assert.deepEqual((await geoOf(await toBytes(table.slice(0, 1)))).columns.g, {
    ...described,
    geometry_types: ['Point'],
    bbox: [1, 2, 1, 2],
  });
  assert.equal((await readMetadata(await toBytes(table.select('id')))).keyValues.geo, undefined);
  const foreign = await toBytes([{ g: hex('00') }], { keyValues: { geo: 'Europe' } });
  assert.equal((await readMetadata(await toBytes(await readTable(foreign)))).keyValues.geo, 'Europe');
});

test('each text form comes back given the schema', async () => {
  const schema = 'id: int32, g: geometry|null, more: []geometry';
  const texts = ['POINT (-1.5 NaN)', null, 'GEOMETRYCOLLECTION M (LINESTRING M (1 2 3, 4 5 6))', 'POLYGON EMPTY'];
  const [source, back] = [join(folder, 'source.parquet'), join(folder, 'back.parquet')];
  await write(
    source,
    texts.map((g, id) => ({ id, g, more: g ? [g] : [] })),
    { schema },
  );
  for (const format of ['csv', 'jsonl']) {
    for (const geo of [undefined, 'wkt', 'geojson']) {
      await convert(source, join(folder, `text.${format}`), { geo });
      await convert(join(folder, `text.${format}`), back, { schema });
      assert.deepEqual(await readRows(back), await readRows(source), `${format} ${geo}`);
    }
  }
  assert.match(
    readFileSync(join(folder, 'text.jsonl'), 'utf8'),
    /^\{"id":0,"g":\{"type":"Point","coordinates":\[-1.5,"NaN"\]\}/,
  );
  writeFileSync(join(folder, 'bad.csv'), 'g\nPOINT (1 2)\nPOINT (1\n');
  await assert.rejects(convert(join(folder, 'bad.csv'), back, { types: 'g: geometry' }), /line 3.*not WKT/);
});

test('a dataset of GeoParquet 1 files keeps its geometries when summarized or merged', async () => {
  const path = join(folder, 'old');
  const rows = [point(1, 2), point(3, 4)].map((g) => ({ g }));
  for (const [i, { g }] of Table.fromRows(rows, { schema: 'g: geometry' }).toRows().entries()) {
    const bbox = [...rows[i].g.coordinates, ...rows[i].g.coordinates];
    const geo = JSON.stringify({ version: '1.0.0', primary_column: 'g', columns: { g: { encoding: 'WKB', bbox } } });
    mkdirSync(path, { recursive: true });
    await write(join(path, `${i}.parquet`), [{ g }], { keyValues: { geo } });
  }
  await summarize(path);
  assert.deepEqual(await readRows(path, { geo: 'geojson', where: 'g intersects (3, 3, 5, 5)' }), [rows[1]]);
  const merged = join(folder, 'merged.parquet');
  await convert(path, merged);
  assert.deepEqual(await readRows(merged, { geo: 'geojson' }), rows);
  assert.notDeepEqual((await geoOf(merged)).columns.g.bbox, [1, 2, 1, 2]);
});

test("GeoArrow's WKB is a geometry", async () => {
  const { binary, columnFromArray, field, Table: Arrow, tableToIPC } = await import('@uwdata/flechette');
  const metadata = new Map([
    ['ARROW:extension:name', 'geoarrow.wkb'],
    ['ARROW:extension:metadata', '{"crs":"EPSG:3857"}'],
  ]);
  const arrow = new Arrow({ fields: [field('g', binary(), true, metadata)] }, [
    columnFromArray([hex('010200000000000000')], binary()),
  ]);
  assert.equal(
    (await import('inlay/arrow')).fromIPC(tableToIPC(arrow)).schema.fields[0].type,
    'geometry("EPSG:3857")|null',
  );
});
