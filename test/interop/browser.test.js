// dist/browser as plain modules, in a page with a strict content security policy.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { toBytes } from 'inlay';
import { launchChromium, openPage, STRICT_POLICY, startSite } from '../support/browser.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows } from '../support/compare.js';
import { duck, sqlText } from '../support/duckdb.js';

const folder = temporaryFolder();
const SCHEMA = { id: 'int64', name: 'string|null', total: 'decimal(9,2)', tags: '[]string', place: { x: 'double' } };
const ROWS = Array.from({ length: 5000 }, (_, i) => ({
  id: BigInt(i),
  name: i % 5 === 0 ? null : `\ufeffné ${i} 😀`,
  total: `${i}.25`,
  tags: i % 2 === 0 ? [] : [`t${i % 7}`],
  place: { x: i / 8 },
}));
const SCRIPT = '<script type="module" src="main.js"></script>';
const files = {
  'index.html': `<meta http-equiv="Content-Security-Policy" content="${STRICT_POLICY}">${SCRIPT}`,
  'header-only.html': SCRIPT,
  'main.js': "import * as inlay from './index.js'; globalThis.inlay = inlay;",
  'rows.parquet': await toBytes(ROWS, { schema: SCHEMA }),
};
const site = await startSite({ root: 'dist/browser', files });
after(site.close);
const browser = await launchChromium();
after(() => browser.close());
const page = await openPage(browser, site.url);

/** The page runs `program` as a module of its own, because the policy does not bind what the driver evaluates. */
async function inPage(program, argument, chosen = page) {
  const name = `program-${Object.keys(files).length}.js`;
  files[name] = `await new Promise((resolve) => setTimeout(resolve));
    export const text = JSON.stringify(await (${program})(${JSON.stringify(argument)}), ${replacer});`;
  return JSON.parse(await chosen.evaluate(async (path) => (await import(path)).text, `/${name}`));
}
const replacer = (_, value) => (typeof value === 'bigint' ? `${value}n` : value);
const EXPECTED = JSON.parse(JSON.stringify(ROWS, replacer));

async function assertDuckReads(bytes) {
  const path = join(folder, 'written.parquet');
  writeFileSync(path, Uint8Array.from(bytes));
  // DuckDB's binding for Node drops a leading U+FEFF, so each name gets a mark before it.
  const marked = ROWS.map((row) => ({ ...row, name: row.name && `>${row.name}` }));
  assertSameRows(await duck(`select * replace ('>' || name as name) from ${sqlText(path)}`), marked);
}

test('a URL, a Blob, a File and bytes give the same rows', async () => {
  const results = await inPage(async () => {
    const blob = await (await fetch('rows.parquet')).blob();
    const url = new URL('rows.parquet', location.href);
    const sources = ['rows.parquet', url, blob, new File([blob], 'a'), await blob.arrayBuffer()];
    return Promise.all(sources.map((source) => inlay.readRows(source)));
  });
  assert.deepEqual(results, Array(5).fill(EXPECTED));
});

for (const codec of ['uncompressed', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4']) {
  test(`${codec}: the page reads DuckDB's file, and DuckDB the page's`, async () => {
    const [source, path] = [join(folder, 'source.parquet'), join(folder, `${codec}.parquet`)];
    writeFileSync(source, files['rows.parquet']);
    await duck(`copy (from ${sqlText(source)}) to ${sqlText(path)} (compression ${codec})`);
    files[`${codec}.parquet`] = readFileSync(path);
    const before = site.requests.length;
    const { rows, bytes } = await inPage(
      async ([codec, schema]) => {
        const rows = await inlay.readRows(`${codec}.parquet`);
        const compression = codec === 'uncompressed' ? 'none' : codec;
        return { rows, bytes: [...(await inlay.toBytes(rows, { schema, compression }))] };
      },
      [codec, SCHEMA],
    );
    assert.deepEqual(rows, EXPECTED);
    await assertDuckReads(bytes);
    const isFetched = ({ path }) => path.startsWith(`/${codec}-`);
    assert.ok(!site.requests.slice(0, before).some(isFetched), 'the codec was fetched before it was needed');
    assert.equal(site.requests.some(isFetched), !['uncompressed', 'snappy'].includes(codec));
  });
}

test('lzo, variants and geometries load when a file needs them', async () => {
  const rows = [{ value: { a: [1, 'b'] }, shape: { type: 'Point', coordinates: [1, 2] } }];
  files['lzo.parquet'] = await toBytes(rows, { schema: { value: 'variant', shape: 'geometry' }, compression: 'lzo' });
  assert.deepEqual(await inPage(() => inlay.readRows('lzo.parquet', { geo: 'geojson' })), rows);
});

test('rows stream from a ReadableStream into a WritableStream', async () => {
  const bytes = await inPage(async (schema) => {
    const dataset = await inlay.open('rows.parquet');
    const rows = dataset.rows();
    const source = new ReadableStream({
      async pull(controller) {
        const { done, value } = await rows.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    });
    const { readable, writable } = new TransformStream();
    const [file] = await Promise.all([new Response(readable).bytes(), inlay.write(writable, source, { schema })]);
    return [...file];
  }, SCHEMA);
  await assertDuckReads(bytes);
});

test('a column named __proto__, and rows of many columns, are plain objects', async () => {
  const names = ['__proto__', 'constructor', '7', ...Array.from({ length: 200 }, (_, i) => `c${i}`)];
  const rows = Array.from({ length: 300 }, (_, row) =>
    Object.fromEntries(names.map((name, i) => [name, { a: row + i }])),
  );
  files['wide.parquet'] = await toBytes(rows);
  assert.deepEqual(await inPage(() => inlay.readRows('wide.parquet')), rows);
});

test('none of this broke the policy or needed isolation', async () => {
  assert.deepEqual(await page.problems(), []);
  assert.equal(await page.evaluate(() => crossOriginIsolated), false);
});

test('a policy in a header alone sees no violation from a small read, and one at most from any more', async () => {
  const other = await openPage(browser, `${site.url}/header-only.html`);
  const read = () => inlay.readRows('rows.parquet');
  await inPage(read, null, other);
  assert.deepEqual(await other.problems(), []);
  const readMany = async () => (await inlay.readRows(Array(20).fill('rows.parquet'))).slice(-5000);
  assert.deepEqual(await inPage(readMany, null, other), EXPECTED);
  assert.deepEqual(await other.problems(), ['CSP: eval']);
});
