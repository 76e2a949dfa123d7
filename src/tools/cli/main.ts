#!/usr/bin/env node
// A worker takes as long to start as the command does to load, so for a large job both begin at once.
import { availableParallelism } from 'node:os';
import { localSize } from '../../base/node/local-size.js';
import { startSpareWorker } from '../../base/node/worker-start.js';
import { keepCompiledCode } from './compile-cache.js';

const READING_EVERY_ROW = ['convert', 'cat', 'aggregate', 'describe', 'diff', 'verify'];
const LARGE_FILE_BYTES = 4 * 2 ** 20;

keepCompiledCode();
const [command, ...args] = process.argv.slice(2);
const isRestricted = args.some((arg) => /^(-j|--jobs|--limit|--check)/.test(arg));
const isLargeJob =
  command === 'generate'
    ? args.some((arg) => /^(-o|--output)/.test(arg))
    : READING_EVERY_ROW.includes(command) && args.some((arg) => localSize(arg) >= LARGE_FILE_BYTES);
if (isLargeJob && !isRestricted && availableParallelism() > 1) startSpareWorker();
await import('./commands.js');
