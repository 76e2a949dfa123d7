import type { Source, Store } from '../store.js';

/** A source that can also be read from start to end with one plain request. */
export interface StreamingSource extends Source {
  stream(signal?: AbortSignal): AsyncIterable<Uint8Array>;
}

export interface StreamingStore extends Store {
  open(location: string, size?: number): StreamingSource;
}
