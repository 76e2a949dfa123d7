// Parquet is read from its end, so a stream, or a file that was gzipped as a whole, has to be saved first.

import { lastingSpool } from '#host/streams';
import { expectBadInput, located } from '../../base/errors.js';
import { chunksOf } from '../../formats/text/read/text.js';
import { isGzip } from '../../io/gzip.js';
import { type CustomSource, type FileInput, openSource } from '../../io/sources.js';
import type { Spool } from '../../io/spool.js';
import { storesFor } from '../../io/stores.js';
import { saveChunks } from '../saved-bytes.js';
import { extensionOfSource } from './formats.js';
import { expandGlobs } from './globs.js';
import type { Listeners } from './input.js';
import type { ConvertOptions } from './options.js';
import { Pipe, type Source } from './sources.js';

type SaveOptions = Pick<ConvertOptions, 'storage' | 'signal'> & Pick<Listeners, 'onProgress'>;

interface Saving extends SaveOptions {
  /** Gives a spool that lasts as long as the conversion, the same one each time. */
  spool(): Spool;
}

function saved(chunks: AsyncIterable<Uint8Array>, name: string, saving: Saving): Promise<CustomSource> {
  const spool = saving.spool();
  return saveChunks(chunks, name, spool, () => saving.onProgress({ stage: 'scan', bytes: spool.size }));
}

/** Undefined if it is not a gzip file. Many names end in .parquet.gz only because the pages use that codec. */
async function gunzipped(input: FileInput, saving: Saving): Promise<CustomSource | undefined> {
  const { storage, signal } = saving;
  const source = await openSource(input, storesFor(storage));
  try {
    // It may be a folder, or be missing. Opening it as Parquet will tell.
    const { size } = await source.tail(0, signal).catch((error) => {
      expectBadInput(error);
      return { size: 0 };
    });
    if (size < 2 || !isGzip(await source.read(0, 2, signal))) return undefined;
    return await saved(chunksOf(source, size, signal), source.name, saving);
  } catch (error) {
    throw located(error, { file: source.name });
  } finally {
    await source.close();
  }
}

/** The sources, with a saved copy for each that needs one. `held` gets what is to be closed after the conversion. */
export async function wholeFiles(
  sources: Source[],
  options: SaveOptions,
  held: { close(): unknown }[],
): Promise<Source[]> {
  let spool: Spool | undefined;
  const saving = {
    ...options,
    spool(): Spool {
      if (!spool) held.push((spool = lastingSpool()));
      return spool;
    },
  };

  async function filesOf(source: Source): Promise<Source[]> {
    if (source instanceof Pipe) return [await saved(source, 'the stream', saving)];
    if (!extensionOfSource(source).isGzip) return [source];
    const matches = await expandGlobs([source], { storage: options.storage, signal: options.signal });
    const files: Source[] = [];
    for (const match of matches) files.push((await gunzipped(match as FileInput, saving)) ?? match);
    // A glob of ordinary files stays one, since its folders may be partitions.
    return files.every((file, i) => file === matches[i]) ? [source] : files;
  }

  const files: Source[][] = [];
  for (const source of sources) files.push(await filesOf(source));
  return files.flat();
}
