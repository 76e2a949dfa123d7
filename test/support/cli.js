// Runs the built command.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../dist/node/cli.js', import.meta.url));

/** A new folder, removed when the process ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'inlay-test-'));
  // An `after` hook would run too early in a file that awaits between its tests.
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Gives `status`, `stdout`, `stderr`, and stdout as `bytes`. The options are spawnSync's, such as `cwd` and `input`. */
export function inlay(args, options) {
  const { error, status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], {
    maxBuffer: 2 ** 28,
    ...options,
  });
  if (error && error.code !== 'EPIPE') throw error;
  return { status, stdout: String(stdout), stderr: String(stderr), bytes: stdout };
}

/** The stdout of a run that must succeed. */
export function inlayOutput(args, options) {
  const { status, stdout, stderr } = inlay(args, options);
  assert.equal(status, 0, stderr);
  return stdout;
}

/** For a run beside a server of this process, or one to interrupt. `ended` gives `status`, `signal` and the text. */
export function startInlay(args, options) {
  const child = spawn(process.execPath, [CLI, ...args], options);
  const text = { stdout: '', stderr: '' };
  for (const name of Object.keys(text)) child[name]?.setEncoding('utf8').on('data', (part) => (text[name] += part));
  const ended = new Promise((resolve) => child.on('close', (status, signal) => resolve({ status, signal, ...text })));
  return { child, ended };
}
