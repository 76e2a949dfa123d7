import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { build } from 'esbuild';
import { launchChromium } from '../support/browser.js';

const PROGRAM = `
import { loadTypes, readTable, Table, toBytes } from 'inlay';
globalThis.result = (async () => {
  const rows = [{ v: { a: 1, b: ['é', 'x'] } }];
  let refusal;
  try { Table.fromRows(rows, { schema: 'v: variant' }); } catch (error) { refusal = error.message; }
  await loadTypes('v: variant');
  const made = Table.fromRows(rows, { schema: 'v: variant' }).toRows();
  const file = await toBytes([{ g: 'POINT (1 2)' }, { g: 'POINT (5 5)' }], { schema: 'g: geometry' });
  const found = (await readTable(file, { geo: 'geojson' })).filter('g intersects (0, 0, 3, 3)').toRows();
  return JSON.stringify({ refusal, made, found });
})();`;

async function bundled(platform) {
  const stdin = { contents: PROGRAM, resolveDir: process.cwd() };
  return (await build({ stdin, platform, bundle: true, format: 'esm', write: false, logLevel: 'error' })).outputFiles[0]
    .text;
}

function check(json) {
  const { refusal, ...results } = JSON.parse(json);
  assert.match(refusal, /await loadTypes/);
  assert.deepEqual(results, {
    made: [{ v: { a: 1, b: ['é', 'x'] } }],
    found: [{ g: { type: 'Point', coordinates: [1, 2] } }],
  });
}

test('variants and geometries work in a browser', async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ type: 'module', content: await bundled('browser') });
  check(await (await page.waitForFunction(() => globalThis.result)).jsonValue());
});

test('and in a bundle for Node', async () => {
  const input = `${await bundled('node')}\nconsole.log(await globalThis.result);`;
  check(execFileSync(process.execPath, ['--input-type=module'], { input }));
});
