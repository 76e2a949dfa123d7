// Starts Web Workers from inlay-worker.js, one plain script that imports nothing.
import { VERSION } from '../base/version.js';
import { type Pool, type SpawnWorker, WorkerPool } from './worker-pool.js';

/** How long a long job waits for a worker to start. On a slow network, the main thread then runs it after all. */
const PATIENCE_MS = 2000;

const starting = new Set<Worker>();
/** Lets the jobs that have waited go on. */
let wake: () => void;

const spawnWorker: SpawnWorker = (onReply, onEnd) => {
  // Given straight to `new Worker`, the URL would make bundlers build the script anew. This way they copy it.
  const url = new URL('./inlay-worker.js', import.meta.url);
  const worker = new Worker(url, { name: `inlay ${VERSION}` });
  const stopWaiting = (): void => {
    if (starting.delete(worker)) wake();
  };
  starting.add(worker);
  setTimeout(stopWaiting, PATIENCE_MS);
  worker.onmessage = ({ data }) => {
    onReply(data);
    stopWaiting();
  };
  worker.onerror = worker.onmessageerror = (event: Event) => {
    // A worker that cannot start must not show up as an uncaught error of the web page.
    event.preventDefault();
    onEnd(new Error((event as ErrorEvent).message ?? 'its script or its reply could not be read'));
    stopWaiting();
  };
  return {
    post: (request, transfer) => worker.postMessage(request, transfer as ArrayBuffer[]),
    keepAlive() {},
    stop: () => worker.terminate(),
    isPermanent: false,
  };
};

class PagePool extends WorkerPool {
  override start(count: number, onReady: () => void): void {
    wake = onReady;
    super.start(count, onReady);
  }

  isStarting(): boolean {
    return starting.size > 0;
  }
}

export const pagePool: Pool = new PagePool(spawnWorker);
