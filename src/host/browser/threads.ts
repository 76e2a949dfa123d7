// Web Workers. Their code is fetched by the first job that is large enough, and the main thread works until it has
// come.

import { VERSION } from '../../base/version.js';
import type { Responder } from '../../exec/messages.js';
import type { Pool } from '../../exec/worker-pool.js';

/** How long the main thread works before it lets the event loop run: half a frame. */
export const STRETCH_MS: number = 8;

/** A message, unlike a timer, is not held back by nesting or by a hidden tab. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/** Each worker has its own WebAssembly memory, and a web page shares the machine with others. */
const MOST_WORKERS = 7;

/** By default there is one even on a single core, to keep long jobs off the main thread. */
export function workerLimit(jobs: number | undefined): number {
  if (!globalThis.Worker) return 0;
  return jobs ? Math.min(jobs - 1, 63) : Math.min((navigator.hardwareConcurrency || 1) - 1 || 1, MOST_WORKERS);
}

let loaded: Pool | undefined;
let loading: Promise<unknown> | undefined;
let isLoading = false;

export const pool: Pool = {
  // About 25 ms of decoding or encoding.
  longJob: 3 * 2 ** 20,
  start(count, onReady) {
    if (loaded) return loaded.start(count, onReady);
    if (count === 0) return;
    isLoading ||= !loading;
    // If the code cannot be fetched, the main thread does all the work.
    loading ??= import('../../exec/web-workers.js').then(
      ({ pagePool }) => (loaded = pagePool),
      () => {},
    );
    void loading.then(() => {
      isLoading = false;
      loaded?.start(count, onReady);
      onReady();
    });
  },
  isStarting: () => isLoading || loaded?.isStarting?.() === true,
  readyCount: (count) => loaded?.readyCount(count) ?? 0,
  pick: (count, workload) => loaded?.pick(count, workload),
};

export function serve(responder: Responder): void {
  // The script may be a stale copy, which would misread the jobs of another release.
  if (self.name !== `inlay ${VERSION}`) throw new Error(`inlay-worker.js is from Inlay ${VERSION}, unlike the page`);
  const respond = responder((reply, transfer) => postMessage(reply, { transfer: transfer as ArrayBuffer[] }));
  addEventListener('message', ({ data }) => respond(data));
}
