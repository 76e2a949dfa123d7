#!/usr/bin/env node
// A worker takes as long to start as the command does to load, so for a large job both begin at once.
import { statSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { startSpareWorker } from '../../base/node/worker-start.js';
import { keepCompiledCode } from './compile-cache.js';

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

keepCompiledCode();
const [command, ...args] = process.argv.slice(2);
const isRestricted = args.some((arg) => /^(-j|--jobs|--limit|--check)/.test(arg));
const isLargeJob =
  command === 'generate'
    ? args.some((arg) => /^(-o|--output)/.test(arg))
    : READING_EVERY_ROW.includes(command) && args.some(isLargeFile);
if (isLargeJob && !isRestricted && availableParallelism() > 1) startSpareWorker();
await import('./commands.js');
