// Column chunks that a footer places in other files.
import { InlayError } from '../../base/errors.js';
import { Semaphore } from '../../exec/concurrent.js';
import { isMissing } from '../../io/changed.js';
import { folderOf, pathInside } from '../../io/names.js';
import type { Source } from '../../io/store.js';
import { chunkRange } from '../../metadata/footer.js';
import { Fetcher } from './fetcher.js';
import type { ParquetFile } from './file.js';
import type { FileAccess } from './file-access.js';

const descriptors = new Semaphore(16);

/** A file that is closed between reads, since a footer may name thousands. */
function closedBetweenReads(source: Source, size: number): Source {
  return {
    name: source.name,
    gap: source.gap,
    tail: (length, signal) => source.tail(length, signal),
    close: () => source.close(),
    async read(offset, length, signal) {
      if (offset + length > size)
        throw new InlayError('corrupt-data', `the column lies past the end of ${source.name}`);
      const read = source.read(offset, length, signal);
      // A local read is over by now.
      if (source.descriptor) await source.close();
      return read;
    },
  };
}

/**
 * Some writers give every chunk the path under which they wrote the file. Such a file is told from a summary by its
 * chunks, which fill it.
 */
export function namesItself({ meta, trailer }: ParquetFile, path: string): boolean {
  const chunks = meta.rowGroups.flatMap(({ columns }) => [...columns]);
  return chunks.every(
    (chunk) => chunk.filePath === path && chunk.meta && chunkRange(chunk.meta)[1] <= trailer.footerStart,
  );
}

const fetchers = new WeakMap<FileAccess, Map<string, Promise<Fetcher>>>();

/** One for each scan and path, so that neighbouring chunks share requests. */
export function fetcherBeside(access: FileAccess, path: string): Promise<Fetcher> {
  if (!fetchers.has(access)) fetchers.set(access, new Map());
  const known = fetchers.get(access)!;
  if (!known.has(path)) {
    const opened = openBeside(access.file, path, access.fetcher.signal).catch((error: InlayError) => {
      const leadsNowhere = error.code === 'unsupported' || isMissing(error);
      if (leadsNowhere && namesItself(access.file, path)) return access.fetcher;
      throw error;
    });
    known.set(path, opened);
  }
  return known.get(path)!;
}

async function openBeside(file: ParquetFile, path: string, signal: AbortSignal | undefined): Promise<Fetcher> {
  const inside = pathInside(path, file.name);
  if (!file.address) {
    const reason = `the column lies in ${JSON.stringify(path)}, which only a path or URL of this file can lead to`;
    throw new InlayError('unsupported', reason);
  }
  const { store, location } = file.address;
  const source = store.open(store.join(folderOf(location), inside));
  await descriptors.acquire();
  try {
    const { size, bytes } = await source.tail(1, signal);
    return new Fetcher(closedBetweenReads(source, size), { offset: size - bytes.length, bytes }, signal);
  } finally {
    await source.close();
    descriptors.release();
  }
}
