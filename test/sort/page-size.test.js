import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { toBytes } from 'inlay';
import { readTable } from '../../dist/browser/reading.js';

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
