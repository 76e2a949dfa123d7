// A page that imports only reading.js fetches some parts of the reader late. Each read here is the first of its page.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { readRows, toBytes } from 'inlay';
import { findCore } from '../../scripts/build-pages.js';
import { launchChromium, openPage, startSite } from '../support/browser.js';

const ROOT = 'dist/browser';
const rowsOf = (length, row) => Array.from({ length }, (_, id) => row(id));
const plain = rowsOf(3, (id) => ({ id, name: `é${id}`, tags: ['a'], at: new Date(id) }));
const long = rowsOf(60_000, (id) => ({ id, noise: Math.sin(id) }));
const wide = rowsOf(2, (id) => Object.fromEntries(rowsOf(3000, (column) => [`c${column}`, id + column])));
const snappy = { compression: 'snappy' };
const typed = (type, value) => toBytes([{ a: [value] }], { ...snappy, schema: { a: [type] } });
const files = {
  'index.html': '<!doctype html>',
  'plain.parquet': await toBytes(plain, snappy),
  'long.parquet': await toBytes(long, snappy),
  'wide.parquet': await toBytes(wide, snappy),
  'bloom.parquet': await toBytes(plain, { ...snappy, columns: { id: { bloomFilter: true } } }),
  'date.parquet': await typed('date', '2024-02-29'),
  'time.parquet': await typed('time(ms)', '12:34:56.789'),
  'decimal.parquet': await typed('decimal(9,2)', '1.50'),
  'uuid.parquet': await typed('uuid', '123e4567-e89b-12d3-a456-426614174000'),
  'json.parquet': await typed('json', '{"a":1}'),
  'other.parquet': Buffer.from('id,name\n1,a name\n'),
};
const site = await startSite({ root: ROOT, files, policy: "script-src 'self' 'unsafe-eval'" });
const browser = await launchChromium();
after(() => Promise.all([browser.close(), site.close()]));

/** The rows or the error's reason, and the paths of the scripts that the page loaded. */
async function firstRead(file, options) {
  const before = site.requests.length;
  const page = await openPage(browser, site.url);
  const json = await page.evaluate(
    async ([file, options]) => {
      const { readRows } = await import('/reading.js');
      return JSON.stringify(await readRows(file, options).catch((error) => error.reason));
    },
    [file, options],
  );
  assert.deepEqual(await page.problems(), []);
  await page.close();
  const scripts = site.requests.slice(before).filter(({ path }) => path.endsWith('.js'));
  return { json, scripts: scripts.map(({ path }) => path) };
}

const inNode = async (file, options) =>
  JSON.stringify(await readRows(files[file], options).catch((error) => error.reason));

test('a plain read fetches no more code', async () => {
  for (const [file, options] of [
    ['plain.parquet', {}],
    ['plain.parquet', { columns: ['name'], limit: 2 }],
    ['long.parquet', {}],
  ]) {
    const { json, scripts } = await firstRead(file, options);
    assert.equal(json, await inNode(file, options));
    assert.equal(scripts.length, 2);
  }
});

test('a page starts with no code for sorting, aggregates or workers', async () => {
  const core = await findCore('src/reading.ts', { bundle: true, format: 'esm', metafile: true });
  assert.ok(core.some((path) => path.endsWith('scan/scan.ts')));
  assert.deepEqual(
    core.filter((path) => /src\/.*(sort|aggregate|worker)/.test(path)),
    [],
  );
});

for (const [file, options, part] of [
  ...['date', 'time', 'decimal', 'uuid'].map((type) => [`${type}.parquet`, {}, 'textForms']),
  ['json.parquet', { json: 'parse' }, 'textForms'],
  ['long.parquet', { offset: 50_000, limit: 2 }, 'partialReads'],
  ['long.parquet', { where: 'id = 50000' }, 'partialReads'],
  ['bloom.parquet', {}, 'partialReads'],
  ['wide.parquet', {}, 'wideFooters'],
  ['plain.parquet', { schema: '{ id: double }' }, 'reshaping'],
  ['plain.parquet', { exclude: ['tags'] }, 'reshaping'],
  ['plain.parquet', { rename: { id: 'key' } }, 'reshaping'],
  ['other.parquet', {}, 'rareCases'],
  ['plain.parquet', { storage: { privateUrls: [] } }, 'rareCases'],
]) {
  test(`${file} with ${JSON.stringify(options)} fetches ${part}`, async () => {
    const { json, scripts } = await firstRead(file, options);
    assert.equal(json, await inNode(file, options));
    assert.ok(scripts.some((path) => path.includes(part)));
  });
}
