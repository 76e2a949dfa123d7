import { anything, optionsOf } from '../../base/options.js';
import type { FileInput } from '../../io/sources.js';
import { isLocation } from '../../io/stores.js';
import { DECRYPTION_CHECKS, ENCRYPTION_CHECK, type EncryptionOptions } from '../../parquet/crypto/options.js';
import { type Compression, SHARED_CHECKS } from '../../parquet/encode/settings.js';
import { READ_CHECKS, type ReadOptions } from '../../scan/options.js';

export interface RepairProgress {
  file: string;
  /** `recover` checks the rows, then saves them. */
  stage: 'checking' | 'saving';
  rows: number;
  totalRows: number;
}

export interface VerifyOptions
  extends Pick<ReadOptions, 'jobs' | 'limits' | 'signal' | 'storage' | 'keys' | 'aadPrefix' | 'allowPlaintext'> {
  onProgress?: (progress: RepairProgress) => void;
}

export interface RecoverOptions extends VerifyOptions {
  /** A sound file with the same schema, for a file that has neither a footer nor checkpoints. */
  like?: FileInput;
  /** By default, each column keeps its codec. */
  compression?: Compression;
  /** By default, an encrypted file's rows are saved under the same keys. False saves them in the clear. */
  encryption?: EncryptionOptions | false;
}

const { limits, signal, storage, onProgress, jobs } = READ_CHECKS;
const SHARED = { ...DECRYPTION_CHECKS, jobs, limits, signal, storage, onProgress };

export const checkVerifyOptions = optionsOf(SHARED);
export const checkRecoverOptions = optionsOf({
  ...SHARED,
  like: anything,
  encryption: ENCRYPTION_CHECK,
  compression: SHARED_CHECKS.compression,
});

export const isPathOrUrl = (value: unknown): boolean => isLocation(value) && value !== '';
