import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

const entry = new URL(import.meta.resolve('inlay'));
const [, path] = /from ?"(.+?)"/.exec(readFileSync(entry, 'utf8'));
const core = readFileSync(new URL(path, entry), 'utf8');

test('the core has nothing that makes V8 slow to parse it', () => {
  assert.ok(core.length > 100_000);
  assert.deepEqual(core.match(/.{0,20}\P{ASCII}/u), null, 'one such character doubles the size of the whole source');
  assert.deepEqual(core.match(/.{0,20}(?<!\\)\\p\{/i), null, 'a Unicode property needs lazyPattern');
});
