// Named pipes. An ordinary open waits for the other end, and an ordinary read or write for its next move, past any abort.
import * as fs from 'node:fs';
import type { Socket } from 'node:net';
import { aborted, InlayError, throwIfAborted } from '../../base/errors.js';
import { onAbort } from '../abort.js';
import type { Sink } from '../store.js';
import { streamSink } from '../stream-sink.js';
import { hasCode } from './error-code.js';
import { fileError } from './file-source.js';

/** Such a path leads to something that the shell has opened: a pipe with its other end, or a file with other output. */
export const OPEN_DESCRIPTOR: RegExp = /^\/(dev\/(std(in|out|err)|fd\/\d+)|proc\/\w+\/fd\/\d+)$/;

/** The system tells nobody when a reader arrives, so a writer looks for one this often. */
const POLL_MS = 20;

function openPipe(path: string, readable: boolean): Socket {
  const { O_RDONLY, O_WRONLY, O_NONBLOCK } = fs.constants;
  const fd = fs.openSync(path, (readable ? O_RDONLY : O_WRONLY) | O_NONBLOCK);
  return new (process.getBuiltinModule('node:net').Socket)({ fd, readable, writable: !readable });
}

export async function* readFifo(path: string, signal: AbortSignal | undefined): AsyncIterable<Uint8Array> {
  throwIfAborted(signal);
  const pipe = openPipe(path, true);
  const forget = onAbort(signal, () => pipe.destroy(aborted(signal!)));
  try {
    yield* pipe;
  } finally {
    forget();
  }
}

export function fifoSink(path: string, location: string, signal: AbortSignal | undefined): Sink {
  let isAborted = false;
  async function connect(): Promise<Sink> {
    while (!isAborted) {
      try {
        return streamSink(openPipe(path, false));
      } catch (error) {
        if (!hasCode(error, 'ENXIO')) throw error;
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    throw new InlayError('io', 'the write was aborted');
  }
  const connected = connect();
  connected.catch(() => {});
  const use = (work: (sink: Sink) => Promise<void>): Promise<void> =>
    connected
      .then(work)
      .catch((error) => Promise.reject(signal?.aborted ? aborted(signal, location) : fileError(error, location)));
  async function abort(): Promise<void> {
    isAborted = true;
    forget();
    await Promise.allSettled([use((sink) => sink.abort())]);
  }
  const forget = onAbort(signal, abort);
  return {
    write: (parts) => use((sink) => sink.write(parts)),
    commit: () => use((sink) => sink.commit()).finally(forget),
    abort,
  };
}
