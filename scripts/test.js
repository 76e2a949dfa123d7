// Runs one suite with Node's test runner: quick (Node alone), interop (other programs) or large (files of gigabytes).
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

const suiteOf = (file) => /^(interop|large)[/\\]/.exec(file)?.[1] ?? 'quick';

const [suite, ...flags] = process.argv.slice(2);
const files = readdirSync('test', { recursive: true })
  .filter((file) => file.endsWith('.test.js') && suiteOf(file) === suite)
  .map((file) => join('test', file));
const concurrency = suite === 'quick' ? 2 : 1;
const runner = ['--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`, ...flags, ...files];
process.exitCode = spawnSync(process.execPath, runner, { stdio: 'inherit' }).status ?? 1;
