// Delta Lake and Iceberg tables in a page. Each read is the first of its page, so it fetches all the code that it needs.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, test } from 'node:test';
import { toBytes } from 'inlay';
import { launchChromium, openPage, startSite } from '../support/browser.js';
import { SAMPLE_FILES, SAMPLE_NAMES, SAMPLE_ROWS } from '../tables/samples.js';

const ROOT = 'dist/browser';
/** Text that only the reader of each format has. */
const MARKS = { delta: 'minReaderVersion', iceberg: 'manifest-list' };

const files = { ...SAMPLE_FILES, 'index.html': '<!doctype html>', 'plain.parquet': await toBytes(SAMPLE_ROWS) };
const site = await startSite({ root: ROOT, files });
const browser = await launchChromium();
after(() => Promise.all([browser.close(), site.close()]));

/** The rows, and the formats whose readers the page loaded. */
async function firstRead(entry, source, where) {
  const before = site.requests.length;
  const page = await openPage(browser, site.url);
  const rows = await page.evaluate(
    async ([entry, source, where]) => (await import(entry)).readRows(source, { where, int64: 'number' }),
    [entry, source, where],
  );
  assert.deepEqual(await page.problems(), []);
  await page.close();
  const scripts = site.requests.slice(before).filter(({ path }) => path.endsWith('.js'));
  const code = scripts.map(({ path }) => readFileSync(ROOT + path, 'utf8')).join();
  return { rows, formats: Object.keys(MARKS).filter((format) => code.includes(MARKS[format])) };
}

for (const entry of ['/reading.js', '/index.js']) {
  test(`${entry} loads neither reader for plain files`, async () => {
    assert.deepEqual(await firstRead(entry, ['plain.parquet'], 'id > 0'), { rows: SAMPLE_ROWS, formats: [] });
  });

  for (const name of SAMPLE_NAMES) {
    test(`${entry} reads the table ${name}, with only its own reader`, async () => {
      const formats = [name.split('-')[0]];
      assert.deepEqual(await firstRead(entry, `${name}/`), { rows: SAMPLE_ROWS, formats });
      assert.deepEqual((await firstRead(entry, `${name}/`, 'id > 1')).rows, SAMPLE_ROWS.slice(1));
    });
  }
}
