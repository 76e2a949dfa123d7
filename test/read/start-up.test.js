import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { createWriter, open, readRows, toBytes } from 'inlay';
import { generate } from 'inlay/generate';

const entry = new URL(import.meta.resolve('inlay'));
const [, path] = /from ?"(.+?)"/.exec(readFileSync(entry, 'utf8'));
const core = readFileSync(new URL(path, entry), 'utf8');

test('the core has nothing that makes V8 slow to parse it', () => {
  assert.ok(core.length > 100_000);
  assert.deepEqual(core.match(/.{0,20}\P{ASCII}/u), null, 'one such character doubles the size of the whole source');
  assert.deepEqual(core.match(/.{0,20}(?<!\\)\\p\{/i), null, 'a Unicode property needs lazyPattern');
});

test('what users see keeps its name in the minified build', async () => {
  const dataset = await open(await toBytes([{ id: 1 }]));
  const table = await dataset.table();
  const writer = createWriter(new WritableStream(), { schema: { id: 'int32' } });
  const failure = (error) => error;
  const seen = {
    Dataset: dataset,
    Table: table,
    Column: table.column('id'),
    Schema: table.schema,
    RowStream: dataset.rows(),
    RowIterator: table[Symbol.iterator](),
    Writer: writer,
    InlayError: await readRows(new Uint8Array(1)).catch(failure),
    ConfigError: await generate('<tdc><nothing/></tdc>').catch(failure),
  };
  for (const [name, value] of Object.entries(seen)) assert.equal(value.constructor.name, name);
  await Promise.all([writer.abort(), dataset.close()]);

  const folder = new URL('../../src/', import.meta.url);
  const sources = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith('.ts'));
  for (const source of sources.map((file) => readFileSync(new URL(file, folder), 'utf8'))) {
    for (const [, name] of source.matchAll(/class (\w+) extends InlayError\b/g)) {
      assert.match(source, new RegExp(`static .*name: string = '${name}'`));
    }
  }
});
