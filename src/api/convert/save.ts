import { located, throwIfAborted } from '../../base/errors.js';
import { yieldToEventLoop } from '../../exec/event-loop.js';
import { onAbort } from '../../io/abort.js';
import { openSink, type Target } from '../write/output.js';
import type { ConvertOptions } from './options.js';

export type SaveOptions = ConvertOptions & { onBytes?(count: number): void };

/** The target gets all the parts, or stays as it was. `freePart` is given each part that the target has done with. */
export async function save(
  parts: AsyncIterable<Uint8Array | Uint8Array[]>,
  target: Target,
  options: SaveOptions,
  freePart?: (pieces: Uint8Array[]) => void,
): Promise<void> {
  const { signal } = options;
  await yieldToEventLoop();
  const sink = await openSink(target, options);
  // A target that has stopped taking bytes must not hold up an abort.
  let aborting: Promise<void> | undefined;
  const abort = (): Promise<void> => (aborting ??= sink.abort());
  const stopListening = onAbort(signal, abort);
  try {
    let writing: Promise<void> | undefined;
    for await (const part of parts) {
      await writing;
      throwIfAborted(signal);
      const pieces = [part].flat();
      for (const { length } of pieces) options.onBytes?.(length);
      // The next part is made while this one is written.
      writing = sink.write(pieces);
      if (freePart && sink.keepsNoParts) writing = writing.then(() => freePart(pieces));
      writing.catch(() => {});
    }
    await writing;
    throwIfAborted(signal);
    await sink.commit();
  } catch (error) {
    await abort();
    throwIfAborted(signal);
    throw located(error, {});
  } finally {
    stopListening();
  }
}
