import { InlayError } from '../../errors.js';
import type { StorageOptions } from '../store.js';
import type { StreamingStore } from './streaming.js';

export function httpStore(_options: StorageOptions): StreamingStore {
  throw new InlayError('unsupported', 'HTTP storage is not built yet');
}
