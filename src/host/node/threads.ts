// Worker threads in Node. Its modules load on first use, which keeps a small read's start-up short.
import type { TransferListItem } from 'node:worker_threads';
import { TESTS_WORKERS } from '../../base/test-mode.js';
import type { Responder, WorkerReply } from '../../exec/messages.js';
import { type Pool, type SpawnedWorker, WorkerPool } from '../../exec/worker-pool.js';

const MOST_THREADS = 64;

let cores: number | undefined;

function coreCount(): number {
  return (cores ??= process.getBuiltinModule('node:os').availableParallelism());
}

/** In a test runner's sandbox, a worker's results would be arrays of another realm, which `instanceof` misjudges. */
const isSandboxed = (): boolean => !(process.getBuiltinModule('node:os').totalmem instanceof Function);

/** The workers that the `jobs` option allows beside the calling thread. */
export function workerLimit(jobs: number | undefined): number {
  if (isSandboxed()) return 0;
  return Math.max(Math.min(jobs ?? coreCount(), MOST_THREADS) - 1, Number(TESTS_WORKERS));
}

/** How long the calling thread works before it lets the event loop run. */
export const STRETCH_MS: number = 2;

export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

function workerScript(): URL {
  // In this form, tools that trace which files to deploy find it.
  const traced = new URL('./inlay-worker.js', import.meta.url);
  if (traced.pathname.endsWith('/inlay-worker.js')) return traced;
  // Turbopack points that at a renamed copy, which lacks the files that it imports. The installed one has them.
  return new URL(import.meta.url.replace(/[^/]*$/, 'inlay-worker.js'));
}

function spawnWorker(onReply: (reply: WorkerReply) => void, onEnd: (cause: unknown) => void): SpawnedWorker {
  const { Worker } = process.getBuiltinModule('node:worker_threads');
  // The program's own flags and preloads are for the program, and would only slow the worker's start.
  const { NODE_OPTIONS: _, ...env } = process.env;
  const worker = new Worker(workerScript(), { execArgv: [], env });
  worker.on('message', onReply).on('error', onEnd);
  worker.on('exit', (code) => onEnd(new Error(`it ended with code ${code}`)));
  worker.unref();
  return {
    post: (request, transfer) => worker.postMessage(request, transfer as TransferListItem[]),
    keepAlive: (keep) => (keep ? worker.ref() : worker.unref()),
    stop: () => void worker.terminate(),
    // Bun 1.3 can crash the whole process when one of these workers is ended.
    isPermanent: 'bun' in process.versions,
  };
}

export const pool: Pool = new WorkerPool(spawnWorker);

export function serve(responder: Responder): void {
  const port = process.getBuiltinModule('node:worker_threads').parentPort!;
  port.on(
    'message',
    responder((reply, transfer) => port.postMessage(reply, transfer as TransferListItem[])),
  );
}
