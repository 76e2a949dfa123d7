// Decides which rows of each group can match.
import type { Predicate } from '../../../filter/predicate.js';
import { setOfRuns } from '../../../filter/sets.js';
import type { FileScan } from '../chunk.js';
import type { FileRequest } from '../filtered/request.js';
import type { RowSet } from '../filtered/stretches.js';
import { GroupReader } from '../group.js';

export type SkipReason = 'filter' | 'statistics' | 'bloomFilter' | 'dictionary' | 'pageIndex';

export interface GroupVerdict {
  group: GroupReader;
  /** What ruled out all of its rows. */
  skippedBy?: SkipReason;
  /** What is left to test. */
  residual: Predicate;
  /** The rows that may match, and those of them that are known to. */
  possible: RowSet;
  certain: RowSet;
  /** So little is left that one request for all the columns is quicker than two stages. */
  isOneStage?: boolean;
}

export async function* groupVerdicts(scan: FileScan, { groups, predicate }: FileRequest): AsyncGenerator<GroupVerdict> {
  for (const index of groups) {
    const group = new GroupReader(scan, index);
    const rows = (all: boolean): RowSet => setOfRuns(all ? [[0, group.numRows]] : []);
    const skippedBy = predicate === false ? 'filter' : undefined;
    yield { group, skippedBy, residual: predicate, possible: rows(!skippedBy), certain: rows(predicate === true) };
  }
}
