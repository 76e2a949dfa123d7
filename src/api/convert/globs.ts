// Text and Arrow sources may be globs, as Parquet's may.
import { listGlob } from '../../catalog/listing.js';
import type { Store } from '../../io/store.js';
import { storesFor } from '../../io/stores.js';
import type { ConvertOptions } from './options.js';
import type { Source } from './sources.js';

async function expandGlob(store: Store, location: string, signal: AbortSignal | undefined): Promise<string[]> {
  // A file whose name is the pattern itself wins. If nothing matches, opening that name gives the error.
  const file = store.open(location);
  const exists = await file.tail(1, signal).then(Boolean, () => false);
  await file.close();
  const folder = exists ? undefined : await listGlob(store, location, signal);
  // An empty text file holds no rows, whatever its name.
  const entries = folder?.entries.filter(({ size }) => size > 0) ?? [];
  return entries.length > 0 ? entries.map(({ path }) => store.join(folder!.location, path)) : [location];
}

export async function expandGlobs(sources: Source[], { storage, signal }: ConvertOptions): Promise<Source[]> {
  const storeOf = storesFor(storage);
  const files: Source[][] = [];
  for (const source of sources) {
    const store = typeof source === 'string' && /[*?[{]/.test(source) ? await storeOf(source) : undefined;
    files.push(store?.list ? await expandGlob(store, source as string, signal) : [source]);
  }
  return files.flat();
}
