import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { temporaryFolder } from '../support/cli.js';

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const folder = temporaryFolder();
const files = ['examples.mts', 'examples.cts', 'aggregates.mts', 'aggregates.cts'];

// A copy, so that nothing resolves through the checkout's own node_modules.
before(() => {
  assert.ok(existsSync(inProject('dist/types')), 'build the package with its types first');
  for (const path of ['package.json', 'dist/types', 'dist/types-cjs']) {
    cpSync(inProject(path), join(folder, 'node_modules/inlay', path), { recursive: true });
  }
  for (const name of files) cpSync(inProject(`test/types/${name.replace(/\.[mc]ts$/, '.ts')}`), join(folder, name));
});

for (const [moduleResolution, module] of Object.entries({ nodenext: 'nodenext', bundler: 'preserve' })) {
  for (const [types, lib] of [
    [['node'], ['es2022']],
    [[], ['es2022', 'dom']],
    [['node'], ['esnext', 'dom']],
    [[], ['es2022']],
  ]) {
    test(`the types hold from .mts and .cts under ${moduleResolution}, with ${[...lib, ...types].join(', ')}`, () => {
      const typeRoots = [inProject('node_modules/@types')];
      const compilerOptions = {
        strict: true,
        noEmit: true,
        target: 'es2022',
        moduleResolution,
        module,
        lib,
        types,
        typeRoots,
      };
      // With neither Node's types nor the DOM's, nothing declares AbortSignal or URL.
      compilerOptions.skipLibCheck = types.length === 0 && !lib.includes('dom');
      writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
      const tsc = inProject('node_modules/typescript/bin/tsc');
      const { status, stdout, stderr } = spawnSync(process.execPath, [tsc], { cwd: folder, encoding: 'utf8' });
      assert.equal(stdout + stderr, '');
      assert.equal(status, 0);
    });
  }
}
