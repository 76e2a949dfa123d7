import { InlayError } from '../../base/errors.js';
import type { Store } from '../../io/store.js';

export { foldsNames, localProcesses, localSize, readDescriptor, sharesDescriptors } from '../browser/files.js';

export async function localStore(): Promise<Store> {
  throw new InlayError(
    'unsupported',
    'an edge runtime has no files; give bytes, or an https:, s3:, gs:, az:, hf: or r2: URL',
  );
}

export async function ftpStore(): Promise<Store> {
  throw new InlayError('unsupported', 'FTP is not available in an edge runtime');
}
