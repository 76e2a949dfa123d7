// What `explain` says of a whole catalog. It plans as a scan does, and decodes nothing.

import { mapConcurrently } from '../exec/concurrent.js';
import { accessTo } from '../file/read/file-access.js';
import { type Explanation, explainFile, explanationOf, type FileExplanation, tally } from './explain.js';
import { MOST_DESCRIPTORS } from './file-holds.js';
import type { FileScanPlan } from './file-plan.js';
import { LimitCounter } from './limit-counter.js';
import { loadStages } from './load-stages.js';
import { limitsOf } from './options.js';
import type { Planner } from './planner.js';

export async function explainScan(planner: Planner): Promise<Explanation> {
  const listed = explanationOf(await explainEach(planner, (explained) => explained));
  if (!planner.catalog.manifests) return listed;
  const { total, skipped, unlistedFiles, unlistedRows } = planner.catalog.manifests;
  return {
    manifests: tally(total - skipped, total),
    ...listed,
    files: tally(listed.files.read, listed.files.total + unlistedFiles),
    rows: tally(listed.rows.read, listed.rows.total + unlistedRows),
  };
}

/** `use` keeps what it needs of each file's explanation. */
export function explainEach<T>(
  planner: Planner,
  use: (explained: FileExplanation, planned: FileScanPlan) => T,
): Promise<T[]> {
  const { options, type } = planner;
  // Which rows come first in another order is known only once they are read, so any that match may be.
  const counter = new LimitCounter(options.orderBy === undefined ? options : {});
  async function explain(planned: FileScanPlan): Promise<FileExplanation> {
    const { file } = planned;
    const isSkipped = planned.isRuledOut || counter.isFull;
    if (isSkipped && !file.outline) {
      const none = tally(0, 0);
      return {
        file: file.name,
        rowGroups: none,
        rows: tally(0, file.rows ?? 0),
        pages: none,
        bytes: tally(0, file.size ?? 0),
        groups: [],
      };
    }
    const needsOnlyFooter = isSkipped || (planned.matches && type.fields.length === 0);
    const opened = (needsOnlyFooter && file.summarized) || (await file.open(options.signal));
    const { parts, plan } = await loadStages(await planner.planFor(planned, opened));
    // Past a row that may be deleted, nothing tells where the offset ends.
    if (file.deletedRows) counter.tested++;
    const request = {
      predicate: plan.predicate,
      groups: planned.groups,
      parts,
      counter,
      skipping: options.skipping ?? true,
    };
    return file.use(() => explainFile(accessTo(opened, options, limitsOf(options)), request));
  }
  return mapConcurrently(planner.files, counter.wantsAll ? MOST_DESCRIPTORS : 1, async (planned) =>
    use(await explain(planned), planned),
  );
}
