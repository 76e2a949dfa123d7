// Aggregates rows that are at hand, on the calling thread.
import { optionsOf } from '../../base/options.js';
import type { StructType } from '../../schema/types.js';
import type { Vector } from '../../vector/vector.js';
import { planCast } from '../cast/plan.js';
import { AGGREGATION_CHECKS, type Aggregation } from './options.js';
import { aggregateRows, PartialMerger, windowsOf } from './partial.js';
import { planAggregate } from './plan.js';

export function aggregateVectors(
  type: StructType,
  vectors: readonly Vector[],
  options: Aggregation,
): [StructType, Vector] {
  optionsOf(AGGREGATION_CHECKS)(options, 'options');
  const plan = planAggregate(type, options);
  const select = planCast(type, plan.input);
  const merger = new PartialMerger(plan);
  for (const vector of vectors) {
    for (const window of windowsOf(plan.input, select(vector))) merger.add(aggregateRows(plan, window));
  }
  return [plan.result, merger.result()];
}
