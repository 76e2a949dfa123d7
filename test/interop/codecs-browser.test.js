import assert from 'node:assert/strict';
import { test } from 'node:test';
import { build } from 'esbuild';
import { launchChromium } from '../support/browser.js';

const NAMES = ['snappy', 'gzip', 'lzo', 'brotli', 'zstd', 'lz4'];
const PROGRAM = `
import { loadDecompressor } from './src/parquet/codec/load.ts';
import { loadCompressor } from './src/parquet/codec/load-compressor.ts';
import { alloc, copyIn, viewAt, withScratch } from './src/kernel/memory.ts';
const text = 'a page of text, '.repeat(5000);
globalThis.results = Promise.all(${JSON.stringify(NAMES)}.map(async (name) => {
  const [compressor, decompress] = [await loadCompressor(name), await loadDecompressor(name)];
  return withScratch(() => {
    const [packed, page] = [alloc(compressor.bound(text.length)), alloc(text.length)];
    const size = compressor.compress(copyIn(new TextEncoder().encode(text)), text.length, packed);
    decompress(packed, size, page, text.length);
    return size < text.length / 10 && new TextDecoder().decode(viewAt(page, text.length)) === text && name;
  });
}));`;

test('every codec works in a page with a strict content security policy', async (t) => {
  const { outputFiles } = await build({
    stdin: { contents: PROGRAM, resolveDir: process.cwd() },
    bundle: true,
    format: 'esm',
    target: 'es2023',
    write: false,
  });
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const files = {
    '/': { contentType: 'text/html', body: '<script type="module" src="/main.js"></script>' },
    '/main.js': { contentType: 'text/javascript', body: outputFiles[0].text },
  };
  const headers = { 'content-security-policy': "default-src 'self' 'wasm-unsafe-eval'" };
  await page.route('**', (route) =>
    route.fulfill({ headers, ...(files[new URL(route.request().url()).pathname] ?? { status: 404 }) }),
  );
  await page.goto('http://localhost/');
  assert.deepEqual(await page.evaluate(() => globalThis.results), NAMES);
});
