// Writes a file to a web or Node stream. A failure breaks the stream, so that its reader never takes a part for the whole.
import { InlayError, ioError } from '../base/errors.js';
import type { Sink } from './store.js';

/** What Inlay uses of a Node `Writable`, an HTTP response included. */
export interface NodeWritable {
  write(chunk: Uint8Array, callback: (error?: Error | null) => void): unknown;
  end(callback: (error?: Error | null) => void): unknown;
  on(event: string, listener: (error?: Error) => void): unknown;
  destroy?(error?: Error): unknown;
}

/** An HTTP server's response that has sent nothing can still tell its client what went wrong. */
function canStillAnswer(stream: NodeWritable): boolean {
  return 'writeHead' in stream && (stream as { headersSent?: boolean }).headersSent === false;
}

export function isStream(target: unknown): target is WritableStream<Uint8Array> | NodeWritable {
  const stream = target as Partial<WritableStream & NodeWritable> | null | undefined;
  return (
    typeof stream?.getWriter === 'function' || (typeof stream?.write === 'function' && typeof stream.on === 'function')
  );
}

interface StreamWriter {
  write(bytes: Uint8Array): Promise<void>;
  end(): Promise<void>;
  destroy(error: Error): void;
}

function webWriter(stream: WritableStream<Uint8Array>): StreamWriter {
  const writer = stream.getWriter();
  return {
    write: (bytes) => writer.write(bytes),
    end: () => writer.close().then(() => writer.releaseLock()),
    destroy: (error) => void writer.abort(error).catch(() => {}),
  };
}

function nodeWriter(stream: NodeWritable, onBreak: (error: unknown) => void): StreamWriter {
  // As with Node's own pipes, the process's standard streams stay open.
  const isStandard = [1, 2].includes((stream as { fd?: number }).fd!);
  let isEnding = false;
  stream.on('error', onBreak);
  stream.on('close', () => {
    const isFinished = isEnding && (stream as { writableFinished?: boolean }).writableFinished !== false;
    if (!isFinished) onBreak(new InlayError('io', 'the stream was closed before the file was whole'));
  });
  const call = (start: (callback: (error?: Error | null) => void) => void): Promise<void> =>
    new Promise((resolve, reject) => start((error) => (error ? reject(error) : resolve())));
  return {
    write: (bytes) => call((done) => stream.write(bytes, done)),
    async end() {
      isEnding = true;
      if (!isStandard) await call((done) => stream.end(done));
    },
    destroy: (error) => isStandard || canStillAnswer(stream) || stream.destroy?.(error),
  };
}

export function streamSink(stream: WritableStream<Uint8Array> | NodeWritable): Sink {
  let broken: InlayError | undefined;
  let interrupt: ((error: unknown) => void) | undefined;
  const onBreak = (error: unknown): void => {
    broken ??= ioError(error);
    interrupt?.(broken);
  };
  const writer = 'getWriter' in stream ? webWriter(stream) : nodeWriter(stream, onBreak);
  /** A stream that has broken may never answer. */
  const unlessBroken = (call: () => Promise<void>): Promise<void> =>
    new Promise((resolve, reject) => {
      interrupt = reject;
      if (broken) reject(broken);
      else call().then(resolve, onBreak);
    });
  return {
    async write(parts) {
      for (const part of parts) await unlessBroken(() => writer.write(part));
    },
    commit: () => unlessBroken(writer.end),
    async abort() {
      onBreak(new InlayError('aborted', 'the write was aborted'));
      writer.destroy(broken!);
    },
  };
}
