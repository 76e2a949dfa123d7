// Starts a worker thread. This file imports nothing, so that the command can start one before its own code has loaded.
import type { Worker } from 'node:worker_threads';

let spare: Worker | undefined;

function workerScript(): URL {
  // In this form, tools that trace which files to deploy find it.
  const traced = new URL('./inlay-worker.js', import.meta.url);
  if (traced.pathname.endsWith('/inlay-worker.js')) return traced;
  // Turbopack points that at a renamed copy, which lacks the files that it imports. The installed one has them.
  return new URL(import.meta.url.replace(/[^/]*$/, 'inlay-worker.js'));
}

/** A worker that loads its script, and then waits for a first message. It does not hold the process open. */
export function startWorker(): Worker {
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  // The program's own flags and preloads are for the program, and would only slow the worker's start.
  const { NODE_OPTIONS: _, ...env } = process.env;
  const worker = spare ?? new Worker(workerScript(), { execArgv: [], env });
  spare = undefined;
  worker.unref();
  return worker;
}

export const hasSpareWorker = (): boolean => spare !== undefined;

/** Starts the worker that the next call of `startWorker` gives. If it fails, that call tries again and meets the cause. */
export function startSpareWorker(): void {
  const forget = (): void => {
    spare = undefined;
  };
  try {
    spare = startWorker().once('error', forget).once('exit', forget);
  } catch {
    forget();
  }
}
