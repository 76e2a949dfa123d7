#!/usr/bin/env node
// A worker takes as long to start as the command does to load, so for a large job both begin at once.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { startSpareWorker } from '../../base/node/worker-start.js';

const READING_EVERY_ROW = ['convert', 'cat', 'aggregate', 'describe', 'diff', 'verify'];
const LARGE_FILE_BYTES = 4 * 2 ** 20;

function isLargeFile(argument: string): boolean {
  try {
    return statSync(argument).size >= LARGE_FILE_BYTES;
  } catch {
    // Most arguments name no file.
    return false;
  }
}

/** Node keeps the compiled code for the next run. Its default place, the temporary folder, is open to other users. */
function keepCompiledCode(): void {
  const { env } = process;
  const { enableCompileCache } = process.getBuiltinModule('node:module') as { enableCompileCache?(to: string): void };
  const caches = env.XDG_CACHE_HOME || env.LOCALAPPDATA || (env.HOME && join(env.HOME, '.cache'));
  // Workers learn the place from the variable.
  if (caches && isAbsolute(caches)) enableCompileCache?.((env.NODE_COMPILE_CACHE ||= join(caches, 'inlay')));
}

keepCompiledCode();
const [command, ...args] = process.argv.slice(2);
const isRestricted = args.some((arg) => /^(-j|--jobs|--limit|--check)/.test(arg));
const isLargeJob =
  command === 'generate'
    ? args.some((arg) => /^(-o|--output)/.test(arg))
    : READING_EVERY_ROW.includes(command) && args.some(isLargeFile);
if (isLargeJob && !isRestricted && availableParallelism() > 1) startSpareWorker();
await import('./commands.js');
