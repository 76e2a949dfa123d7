// A scan under `orderBy`. It takes one of three ways: the best few rows, a source that is in order already, or a sort.

import { planCast } from '../../compute/cast/plan.js';
import { isInOrder, sortColumnsOf } from '../../compute/sort/sort-keys.js';
import { limitsOf, type ReadOptions } from '../../scan/options.js';
import { leafAt } from '../../scan/order/likely-groups.js';
import { planSort, type SortPlan } from '../../scan/order/sort-plan.js';
import { scanOfContenders, topRows } from '../../scan/order/top-rows.js';
import { Planner } from '../../scan/planner.js';
import { type Buffering, KEEPING_BATCHES, STREAMING, scan, type WindowJob } from '../../scan/scan.js';
import type { Processed } from '../../scan/window-reader.js';
import type { Projected } from '../../schema/projection.js';
import type { Batch } from '../../vector/batch.js';
import { isOwned, own, release } from '../../vector/ownership.js';
import { packVector, unpackVector } from '../../vector/packed.js';
import { sliceVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';

/** Finding the best rows first, and reading them after, pays while they are few: this many, and this share of all. */
const MOST_TOP_ROWS = 2 ** 18;
const MOST_TOP_SHARE = 1 / 4;

/** The same files and filter, with other columns and with no offset or limit. */
function ofAllRows({ catalog, options, files, filter }: Planner, projected: Projected, more?: ReadOptions): Planner {
  return new Planner(catalog, projected, { ...options, offset: 0, limit: undefined, ...more }, files, filter);
}

/**
 * A footer's claim covers only single row groups, and most writers do not check it. So it is taken as a hint, and the
 * keys are read to be sure. That ends at the first row that is out of order.
 */
async function isSortedAlready(planner: Planner, { fields, onlyKeys }: SortPlan): Promise<boolean> {
  const first = planner.files.find((planned) => !planned.isRuledOut);
  if (!first || planner.options.skipping === false) return false;
  const { meta, schema } = await first.file.open(planner.options.signal);
  const claim = meta.rowGroups[first.groups[0]]?.sortingColumns?.[0];
  const key = fields.find(({ path }) => !planner.catalog.keys.includes(path[0]));
  if (key && (!claim || claim.column !== leafAt(schema, key.path)?.index || claim.descending !== key.descending))
    return false;
  const type = onlyKeys.converted;
  let last: Vector[] = [];
  for await (const { vector } of scan(ofAllRows(planner, onlyKeys, { onProgress: undefined }), STREAMING)) {
    if (!isInOrder(sortColumnsOf(type, [...last, vector], fields))) return false;
    last = [unpackVector(type, packVector(type, sliceVector(type, vector, vector.length - 1, vector.length)))];
    release(vector);
  }
  return true;
}

const ignoresOrder = ({ options, type }: Planner, { fields }: SortPlan): boolean =>
  fields.length === 0 || options.limit === 0 || type.fields.length === 0;

function wantsFewRows({ files, options: { offset = 0, limit = Infinity } }: Planner): boolean {
  const stored = files.reduce((total, { storedRows = Infinity }) => total + storedRows, 0);
  return offset + limit <= Math.min(MOST_TOP_ROWS, stored * MOST_TOP_SHARE);
}

const sortPlanOf = ({ catalog, projected, options }: Planner): SortPlan =>
  planSort(catalog.type, projected, options.orderBy!, catalog.name);

/** What `explain` describes in place of an ordered scan. */
export async function scanToExplain(planner: Planner): Promise<Planner> {
  const plan = sortPlanOf(planner);
  return !ignoresOrder(planner, plan) && wantsFewRows(planner) ? scanOfContenders(planner, plan) : planner;
}

export async function* orderedScan(
  planner: Planner,
  buffering: Buffering,
  next?: WindowJob<unknown>,
): AsyncGenerator<Batch | Processed<unknown>> {
  const { projected, options } = planner;
  const plan = sortPlanOf(planner);
  if (ignoresOrder(planner, plan)) return yield* scan(planner, buffering, next);
  if (wantsFewRows(planner)) return yield* await topRows(planner, plan);
  if (await isSortedAlready(planner, plan)) return yield* scan(planner, buffering, next);
  const { sortBatches, sortingJobs } = await import('../sort/sorter.js');
  const type = plan.withKeys.converted;
  // More threads than those that sort would only read ahead, and take memory.
  const all = ofAllRows(planner, plan.withKeys, { jobs: sortingJobs(options.jobs) });
  const sorting = {
    ...options,
    memory: limitsOf(options).memory,
    isInMemory: buffering === KEEPING_BATCHES,
    totalRows: all.knownRows,
  };
  const withoutKeys = planCast(type, projected.converted);
  for await (const batch of sortBatches(type, plan.fields, scan(all, STREAMING), sorting)) {
    const vector = withoutKeys(batch.vector);
    yield { ...batch, vector: isOwned(batch.vector) ? own(vector) : vector };
  }
}
