// What Delta Lake and Iceberg have in common: a log that tells which files hold the rows of each state of a table.
import { InlayError } from '../../base/errors.js';
import type { Where } from '../../compute/predicate/where.js';
import type { ManifestCounts } from '../../scan/catalog.js';
import type { StructType } from '../../schema/types.js';
import type { DatasetFile } from '../dataset-file.js';

/** One entry of a table's history. */
export interface TableState {
  /** Delta's version or Iceberg's snapshot id, as the `snapshot` option takes it. */
  snapshot: bigint;
  /** When it became the table's current state. */
  timestamp: Date;
  /** What made it, in its writer's words, such as `MERGE` or `append`. */
  operation: string | null;
}

export interface Snapshot {
  /** With `metadataFile` or else the table's folder, it opens this state again. */
  id: bigint | undefined;
  metadataFile?: string;
  type: StructType;
  /** The columns that some files take from their constants. */
  keys: string[];
  files: DatasetFile[];
  manifests?: ManifestCounts;
}

export interface TableLog {
  /** The oldest state first. */
  history(): Promise<TableState[]>;
  /** Without an id, the current state. It may leave out files in which no row matches `where`. */
  open(id: bigint | undefined, where?: Where): Promise<Snapshot>;
}

/** A failed download may work next time. */
export function cachedUnlessFailed<T>(load: () => Promise<T>): () => Promise<T> {
  let loaded: Promise<T> | undefined;
  return () =>
    (loaded ??= load().catch((error) => {
      loaded = undefined;
      throw error;
    }));
}

export const badLog = (file: string, reason: string): InlayError => new InlayError('invalid-file', reason, { file });

/** `what` names a feature or a format. */
export const lacking = (file: string, what: string): InlayError =>
  new InlayError('unsupported', `the table needs ${what}, which Inlay does not read`, { file });
