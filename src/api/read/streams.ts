// Streams as the sources of a read. Each is saved to its end, and its copy read in its place.
import { lastingSpool } from '#host/streams';
import { InlayError, located, throwIfAborted } from '../../base/errors.js';
import type { SourceInput } from '../../catalog/input.js';
import { Pipe } from '../../io/pipe.js';
import { isByteStream } from '../../io/sources.js';
import type { Spool } from '../../io/spool.js';
import { saveChunks } from '../saved-bytes.js';

/** Removes the copies of a Dataset that was dropped unclosed. */
const abandoned = globalThis.FinalizationRegistry
  ? new FinalizationRegistry<Spool>((spool) => spool.close())
  : undefined;

function nameOf(stream: unknown): string {
  const { name } = Object(stream);
  return typeof name === 'string' ? name : 'the stream';
}

/** `use` calls `release` once it is done with the copies, unless it fails. */
export async function withSavedStreams<T>(
  given: unknown,
  signal: AbortSignal | undefined,
  use: (input: SourceInput, release: () => void) => Promise<T>,
): Promise<T> {
  const listed = [given].flat();
  const sources = listed.map((source) => (isByteStream(source) ? new Pipe(source, signal) : source));
  const spool = lastingSpool();
  let isReleased = false;
  const release = (): void => {
    if (isReleased) return;
    isReleased = true;
    abandoned?.unregister(spool);
    spool.close();
  };
  abandoned?.register(release, spool, spool);
  try {
    throwIfAborted(signal);
    const files: unknown[] = [];
    for (const [i, source] of sources.entries())
      files.push(source instanceof Pipe ? await saveChunks(source, nameOf(listed[i]), spool) : source);
    return await use((Array.isArray(given) ? files : files[0]) as SourceInput, release);
  } catch (error) {
    release();
    throw error instanceof InlayError ? error : located(error, { file: 'the stream' });
  } finally {
    for (const source of sources) if (source instanceof Pipe) source.close();
  }
}
