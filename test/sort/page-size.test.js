import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { toBytes } from 'inlay';
import { readTable } from '../../dist/browser/reading.js';
import { asText } from '../../scripts/build-pages.js';
import { temporaryFolder } from '../support/cli.js';

const FOLDER = join(import.meta.dirname, '../../dist/browser');

/** The text of a script of the browser build, and of all that it imports at once. */
function codeOf(name, seen = new Set()) {
  if (seen.has(name)) return '';
  seen.add(name);
  const code = readFileSync(join(FOLDER, name), 'utf8');
  const imports = [...code.matchAll(/(?:from|import) ?["']\.\/([^"']+)["']/g)];
  return code + imports.map(([, next]) => codeOf(next, seen)).join('');
}

test('a page that reads Tables gets the code for aggregates only by importing it', async () => {
  const reading = codeOf('reading.js');
  const tables = codeOf(/import\("\.\/(tables-[^"]+)"\)/.exec(reading)[1]);
  assert.match(codeOf('index.js'), /countDistinct/);
  assert.doesNotMatch(reading + tables, /countDistinct/);
  const table = await readTable(await toBytes([{ n: 1 }, { n: 2 }]));
  const options = { values: { total: { sum: 'n' } } };
  assert.throws(() => table.aggregate(options), { code: 'unsupported', message: /import aggregate/ });
  const { aggregate } = await import('../../dist/browser/index.js');
  for (const result of [await aggregate(table, options), table.aggregate(options)])
    assert.deepEqual(result.toRows(), [{ total: 3n }]);
});

const inKernel = (name) => asText(btoa(name));
/** Text that only each feature's code has, and that minifying keeps. */
const MARKS = {
  sort: '.sortRows(',
  sortKernel: inKernel('sortRows'),
  aggregate: 'countDistinct',
  aggregateKernel: inKernel('findQuantiles'),
  describe: '.harmonicSum(',
  diff: 'isCompared',
};

/** Bundles a page that imports `names`. Its `loaded` lists the features in the scripts that have run so far. */
async function bundledPage(names) {
  const outdir = temporaryFolder();
  await build({
    stdin: { contents: `export { ${names} } from './index.js';`, resolveDir: FOLDER },
    banner: { js: 'globalThis.scripts.push(import.meta.url);' },
    outExtension: { '.js': '.mjs' },
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    logLevel: 'error',
    outdir,
  });
  const scripts = [];
  globalThis.scripts = scripts;
  function loaded() {
    const code = scripts.map((url) => readFileSync(new URL(url), 'utf8')).join('');
    return Object.keys(MARKS).filter((name) => code.includes(MARKS[name]));
  }
  return { ...(await import(pathToFileURL(join(outdir, 'stdin.mjs')))), loaded };
}

const ROWS = [{ n: 2 }, { n: 1 }];
const FILE = await toBytes(ROWS, { compression: 'snappy' });

test('a bundled page that reads rows loads no sorting, and its Tables bring no more than their methods need', async () => {
  const page = await bundledPage('open, readRows, readTable');
  assert.deepEqual(await page.readRows([FILE, FILE], { where: { n: 1 } }), [ROWS[1], ROWS[1]]);
  const rows = [];
  for await (const row of (await page.open(FILE)).rows()) rows.push(row);
  assert.deepEqual([rows, page.loaded()], [ROWS, []]);
  const table = await page.readTable(FILE);
  for (const made of [
    table.sort('n').slice(0, 1),
    table.take([1]),
    table.filter({ n: 1 }),
    table.filter([false, true]),
  ])
    assert.deepEqual(made.toRows(), [ROWS[1]]);
  assert.deepEqual(page.loaded(), ['sort', 'sortKernel']);
});

test('a bundled page that describes and compares loads the code for them', async () => {
  const page = await bundledPage('describe, diff');
  assert.equal((await page.describe(FILE))[0].distinct, 2);
  assert.ok((await page.diff(FILE, FILE)).isSame);
  assert.deepEqual(page.loaded(), Object.keys(MARKS));
});
