// The package as npm would publish it.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { temporaryFolder } from '../support/cli.js';
import { installPackage, ROOT, toolPath } from './bundlers-tools.js';

const project = temporaryFolder();
const tarball = installPackage(project);

function run(program, ...args) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: project, encoding: 'utf8' });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

test('publint finds no error or warning', () => {
  run(toolPath('publint'), 'run', tarball, '--strict');
});

test('the types resolve in every mode of TypeScript', () => {
  run(toolPath('attw'), tarball, '--no-definitely-typed');
});

test('require and import give the same objects', () => {
  const program = `for (const name of ['inlay', 'inlay/arrow', 'inlay/generate']) {
    import(name).then((imported) => {
      require('node:assert').deepStrictEqual({ ...require(name) }, { ...imported });
      console.log(name, Object.keys(imported).length > 0);
    });
  }`;
  writeFileSync(join(project, 'both.cjs'), program);
  const lines = run(process.execPath, 'both.cjs').trim().split('\n');
  assert.deepEqual(lines.sort(), ['inlay true', 'inlay/arrow true', 'inlay/generate true']);
});

test('a module and a CommonJS file both get typed rows', () => {
  const source = `import { readRows } from 'inlay';
    import { toIPC } from 'inlay/arrow';
    import * as generating from 'inlay/generate';
    export const used = [toIPC, generating];
    export const id: Promise<bigint> = readRows('a', { schema: { id: 'int64' } }).then(([row]) => row.id);
    // @ts-expect-error
    export const wrong: Promise<string> = readRows('a', { schema: { id: 'int64' } }).then(([row]) => row.id);`;
  for (const name of ['user.mts', 'user.cts']) writeFileSync(join(project, name), source);
  run(join(ROOT, 'node_modules/.bin/tsc'), '--noEmit', '--strict', '--module', 'nodenext', 'user.mts', 'user.cts');
});

test('it carries the notices of what it embeds', () => {
  const notices = readFileSync(join(project, 'node_modules/inlay/dist/NOTICES.txt'), 'utf8');
  for (const name of ['fastest-levenshtein', 'brotli-dec-wasm', 'Dropbox', 'fflate']) {
    assert.ok(notices.includes(name), name);
  }
});
