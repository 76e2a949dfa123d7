// Ends the work early but tidily: partial files are removed before the process goes.
import { say } from './terminal.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** How long the tidying may take. */
const CLEANUP_MS = 10_000;

const controller = new AbortController();

function fail(message: string): void {
  if (controller.signal.aborted) return;
  say(`inlay: ${message}`);
  process.exitCode = 1;
  controller.abort();
}

/** Call it before anything is printed: the reader of the help can go away too. */
export function watchOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE') controller.abort();
    else fail(`cannot write the output: ${error.message}`);
  });
}

/** Runs `work` with a signal that aborts on an interrupt or a closed pipe. Neither is reported as a failure. */
export async function interruptibly(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  let received: NodeJS.Signals | undefined;
  // A shell leaves its loop only if the process dies of the signal, and not with an exit code.
  const die = (): void => {
    for (const name of SIGNALS) process.off(name, interrupt);
    process.kill(process.pid, received);
  };
  const interrupt = (name: NodeJS.Signals): void => {
    // npm and npx pass on a Ctrl-C that the terminal has already sent, so a second signal cannot mean "at once".
    received ??= name;
    controller.abort();
    setTimeout(die, CLEANUP_MS);
  };
  for (const name of SIGNALS) process.on(name, interrupt);
  process.on('uncaughtException', (error) => fail(String(error)));
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
  }
  if (received) die();
  for (const name of SIGNALS) process.off(name, interrupt);
}
