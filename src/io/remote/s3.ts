import { InlayError } from '../../errors.js';
import type { StorageOptions } from '../store.js';
import type { StreamingStore } from './streaming.js';

export function s3Store(_options: StorageOptions): StreamingStore {
  throw new InlayError('unsupported', 'S3 storage is not built yet');
}
