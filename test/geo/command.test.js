import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, readMetadata, readRows, toBytes, verify, write } from 'inlay';
import { inlayOutput, temporaryFolder } from '../support/cli.js';
import { corpusFiles, corpusPath, needsCorpus } from '../support/corpus.js';

const folder = temporaryFolder();
const inlay = (...args) => inlayOutput(args);
const rows = [{ g: 'POINT (1.25 2)' }, { g: 'POINT (7.75 9)' }];
const doubleOf = (number) => Buffer.from(Float64Array.of(number).buffer);

test('the command shows WKT in a table, GeoJSON on request, and the box', async () => {
  const path = join(folder, 'points.parquet');
  await write(path, rows, { schema: 'g: geometry' });
  assert.match(inlay('head', path, '--format', 'table'), /POINT \(1.25 2\)/);
  const found = inlay('cat', path, '--geo', 'geojson', '--where', 'g intersects (5, 5, 10, 10)');
  assert.equal(found, '{"g":{"type":"Point","coordinates":[7.75,9]}}\n');
  assert.match(inlay('meta', path), /1.25 2 +7.75 9/);
});

test('verify finds a box that leaves a value out', async () => {
  const file = Buffer.from(await toBytes(rows, { schema: 'g: geometry', checksums: false }));
  assert.deepEqual((await verify(file)).problems, []);
  doubleOf(7.5).copy(file, file.lastIndexOf(doubleOf(7.75)));
  assert.match((await verify(file)).problems.map(({ message }) => message).join(), /x lies outside the bounding box/);
});

test("and finds nothing wrong with the corpus's boxes", needsCorpus, async () => {
  for (const name of corpusFiles('data/geospatial')) {
    assert.deepEqual((await verify(corpusPath('data', 'geospatial', name))).problems, [], name);
  }
});

test('a plaintext footer tells nothing of an encrypted geometry', async () => {
  const key = new Uint8Array(16).fill(7);
  const file = Buffer.from(
    await toBytes(rows, { schema: 'g: geometry', encryption: { footerKey: key, plaintextFooter: true } }),
  );
  for (const secret of ['7.75', 'Point', doubleOf(7.75)]) assert.equal(file.includes(secret), false);
  assert.deepEqual(await readRows(file, { keys: () => key, geo: 'wkt', where: 'g intersects (0, 0, 5, 5)' }), [
    rows[0],
  ]);
});

test('meta cuts a long bound in a pipe too', async () => {
  const path = join(folder, 'long.parquet');
  await write(path, [{ j: JSON.stringify('x'.repeat(400)) }], { schema: 'j: json' });
  assert.match(inlay('meta', path), /"x{98}…/);
});

test("a copy without its geometry has no geo key, though Arrow's schema held one", async () => {
  const [arrow, both, ids] = ['g.arrow', 'both.parquet', 'ids.parquet'].map((name) => join(folder, name));
  await convert(await toBytes([{ id: 1, ...rows[0] }], { types: { g: 'geometry' } }), arrow);
  await convert(arrow, both);
  assert.deepEqual(Object.keys((await readMetadata(both)).keyValues).sort(), ['ARROW:schema', 'geo']);
  await convert(both, ids, { columns: ['id'] });
  assert.deepEqual(Object.keys((await readMetadata(ids)).keyValues), ['ARROW:schema']);
});
