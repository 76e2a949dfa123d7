import assert from 'node:assert/strict';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { launchChromium } from '../support/browser.js';

const PROGRAM = `
import { convert } from 'inlay';
async function converted(source, options) {
  const { readable, writable } = new TransformStream();
  const [blob] = await Promise.all([new Response(readable).blob(), convert(source, writable, options)]);
  return blob;
}
globalThis.result = (async () => {
  const parquet = await converted(new File(['zip,total\\n007,1.5\\n,2\\n'], 'orders.CSV'), { to: 'parquet' });
  const arrow = await converted(parquet.stream(), { to: 'arrow' });
  const text = await converted(arrow, { to: 'jsonl', compression: 'gzip' });
  return [...new Uint8Array(await text.arrayBuffer())];
})();`;

test('convert works in a browser, from Files and streams to streams', async (t) => {
  const stdin = { contents: PROGRAM, resolveDir: process.cwd() };
  const { outputFiles } = await build({ stdin, bundle: true, format: 'esm', write: false, logLevel: 'error' });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ type: 'module', content: outputFiles[0].text });
  const bytes = await (await page.waitForFunction(() => globalThis.result)).jsonValue();
  assert.equal(String(gunzipSync(Uint8Array.from(bytes))), '{"zip":"007","total":1.5}\n{"zip":null,"total":2.0}\n');
});
