import { once } from 'node:events';
import { startInlay } from '../support/cli.js';

/** Runs `inlay view` until the test ends, and gives its address. */
export async function startViewer(t, args) {
  const { child, ended } = startInlay(['view', '--no-open', ...args]);
  t.after(() => {
    child.kill();
    return ended;
  });
  const started = await Promise.race([once(child.stdout, 'data'), ended]);
  if (!Array.isArray(started)) throw new Error(started.stderr);
  return started[0].trim();
}
