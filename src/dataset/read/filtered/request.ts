import type { Predicate } from '../../../filter/predicate.js';
import type { Projection } from '../group.js';
import type { Quota } from '../plan.js';

/** What a scan wants of one file. */
export interface FileRequest {
  /** Bound to the file's own types by `bindPredicate`. */
  predicate: Predicate;
  /** The row groups to look at, in order. */
  groups: readonly number[];
  /** With no columns, the batches only count the matches. */
  columns: Projection;
  /** Shared by the files of a scan, which must take their turns in order. */
  quota: Quota;
  /** False to trust no statistics, bloom filter or index. */
  skipping: boolean;
}
