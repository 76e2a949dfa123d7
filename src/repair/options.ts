import { READ_CHECKS, type ReadOptions } from '../dataset/options.js';
import type { FileInput } from '../io/sources.js';
import { anything, optionsOf } from '../options.js';
import { type Compression, SHARED_CHECKS } from '../write/settings.js';

export interface RepairProgress {
  file: string;
  /** `recover` checks the rows, then saves them. */
  stage: 'checking' | 'saving';
  rows: number;
  totalRows: number;
}

export interface VerifyOptions extends Pick<ReadOptions, 'limits' | 'signal' | 'storage'> {
  onProgress?: (progress: RepairProgress) => void;
}

export interface RecoverOptions extends VerifyOptions, Pick<ReadOptions, 'jobs'> {
  /** A sound file with the same schema, for a file that has neither a footer nor checkpoints. */
  like?: FileInput;
  /** By default, each column keeps its codec. */
  compression?: Compression;
}

const { limits, signal, storage, onProgress, jobs } = READ_CHECKS;
const SHARED = { limits, signal, storage, onProgress };

export const checkVerifyOptions = optionsOf(SHARED);
export const checkRecoverOptions = optionsOf({
  ...SHARED,
  jobs,
  like: anything,
  compression: SHARED_CHECKS.compression,
});
