// Worker threads in Node. Its modules load on first use, which keeps a small read's start-up short.
import type { TransferListItem } from 'node:worker_threads';
import { hasSpareWorker, startWorker } from '../../base/node/worker-start.js';
import { TESTS_WORKERS } from '../../base/test-mode.js';
import type { PostReply, Responder, WorkerReply } from '../../exec/messages.js';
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

function spawnWorker(onReply: (reply: WorkerReply) => void, onEnd: (cause: unknown) => void): SpawnedWorker {
  const worker = startWorker();
  worker.on('message', onReply).on('error', onEnd);
  worker.on('exit', (code) => onEnd(new Error(`it ended with code ${code}`)));
  worker.unref();
  worker.postMessage('start');
  return {
    post: (request, transfer) => worker.postMessage(request, transfer as TransferListItem[]),
    keepAlive: (keep) => (keep ? worker.ref() : worker.unref()),
    stop: () => void worker.terminate(),
    // Bun 1.3 can crash the whole process when one of these workers is ended.
    isPermanent: 'bun' in process.versions,
  };
}

export const pool: Pool = Object.assign(new WorkerPool(spawnWorker), { hasSpare: hasSpareWorker });

export function serve(responder: Responder): void {
  const port = process.getBuiltinModule('node:worker_threads').parentPort!;
  const post: PostReply = (reply, transfer) => port.postMessage(reply, transfer as TransferListItem[]);
  port.once('message', () => port.on('message', responder(post)));
}
