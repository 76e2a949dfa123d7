import { InlayError } from '../../../errors.js';
import type { StorageOptions, Store } from '../../store.js';

export function ftpStore(_options: StorageOptions): Store {
  throw new InlayError('unsupported', 'FTP storage is not built yet');
}
