// Long work on the calling thread pauses now and then, so that a server or a web page stays responsive.
import { nextTurn, STRETCH_MS } from '#host/threads';

let stretchStart = 0;

/** Whether this thread has been busy for a while. It goes by `Date`, as Node takes 3 ms to load `performance`. */
export function isTurnDue(): boolean {
  return Math.abs(Date.now() - stretchStart) >= STRETCH_MS;
}

/** Lets the event loop run if this thread has been busy for a while. */
export async function yieldToEventLoop(): Promise<void> {
  if (!isTurnDue()) return;
  await nextTurn();
  stretchStart = Date.now();
}
