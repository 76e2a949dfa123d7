// Runs one suite with Node's test runner: quick and slow (Node alone), interop (other programs), large (files of
// gigabytes), or workers (the tests that read, write and convert, again with every job on a worker).
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import '../test/support/no-logins.js';

const ON_WORKERS = /^(read|filter|write|convert)[/\\]/;
const suiteOf = (file) =>
  /^(interop|large)[/\\]/.exec(file)?.[1] ?? (file.endsWith('.slow.test.js') ? 'slow' : 'quick');

const [suite, ...flags] = process.argv.slice(2);
const isOnWorkers = suite === 'workers';
const files = readdirSync('test', { recursive: true })
  .filter((file) => file.endsWith('.test.js') && (isOnWorkers ? ON_WORKERS.test(file) : suiteOf(file) === suite))
  .map((file) => join('test', file));
const concurrency = suite === 'interop' || suite === 'large' ? 1 : 2;
const runner = ['--test', '--test-reporter=spec', `--test-concurrency=${concurrency}`, ...flags, ...files];
const preload = `--import=${new URL('../test/support/all-on-workers.js', import.meta.url)}`;
const env = isOnWorkers ? { ...process.env, NODE_OPTIONS: preload } : process.env;
process.exitCode = spawnSync(process.execPath, runner, { stdio: 'inherit', env }).status ?? 1;
