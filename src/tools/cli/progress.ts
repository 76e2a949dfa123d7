// A progress bar on stderr, for terminals only.
import { createRequire } from 'node:module';
import type { SingleBar } from 'cli-progress';

/** A job that ends sooner shows no bar, and does not pay for loading one. */
const DELAY_MS = 200;
const STEPS = 1000;

/** `fraction` is from 0 to 1, or undefined where the end is not known. */
export type Report = (fraction: number | undefined, text: string) => void;

let bar: SingleBar | undefined;
let hasEnded = false;

/** Makes way for a message. The next report brings the bar back. */
export function hideBar(): void {
  bar?.stop();
  bar = undefined;
}

/** For output that goes to the terminal, which a bar would write over. No report brings the bar back. */
export function endBar(): void {
  hideBar();
  hasEnded = true;
}

function startBar(): SingleBar {
  const { SingleBar, Format } = createRequire(import.meta.url)('cli-progress') as typeof import('cli-progress');
  const started = new SingleBar({
    stream: process.stderr,
    barsize: 24,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    clearOnComplete: true,
    // Cutting the line leaves the terminal's own settings alone, whatever ends the process.
    linewrap: true,
    format: (options, { progress }, { isBounded, text }) =>
      isBounded
        ? `${Format.BarFormat(progress, options)} ${String(Math.floor(progress * 100)).padStart(3)}%  ${text}`
        : text,
  });
  started.start(STEPS, 0, { text: '' });
  return started;
}

/** Runs `work`, which says how far it is. The bar is gone when this settles. */
export async function withProgress<T>(isWanted: boolean, work: (report: Report) => Promise<T>): Promise<T> {
  if (!isWanted || !process.stderr.isTTY || process.env.TERM === 'dumb') return work(() => {});
  const start = performance.now();
  try {
    return await work((fraction, text) => {
      if (hasEnded || performance.now() - start < DELAY_MS) return;
      (bar ??= startBar()).update(Math.floor((fraction ?? 0) * STEPS), { isBounded: fraction !== undefined, text });
    });
  } finally {
    hideBar();
  }
}
