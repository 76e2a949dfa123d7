// The public `diff`, whose code loads on first use.
import { throwToCaller } from '../../base/caller-stack.js';
import { snapshot, snapshotOfList } from '../../base/snapshot.js';
import type { ConvertSource } from '../convert/sources.js';
import type { Difference, DiffOptions, DiffProgress } from './diff.js';

export type { Difference, DiffOptions, DiffProgress };

/** How the columns and rows of two sources of any format differ. The order of either does not count. */
export async function diff(
  before: ConvertSource | readonly ConvertSource[],
  after: ConvertSource | readonly ConvertSource[],
  options: DiffOptions = {},
): Promise<Difference> {
  const call = [snapshotOfList(before), snapshotOfList(after), snapshot(options)] as const;
  return (await import('./diff.js')).diff(...call).catch(throwToCaller);
}
