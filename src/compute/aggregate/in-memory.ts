// Aggregates rows that are at hand, on the calling thread.
import { optionsOf } from '../../base/options.js';
import type { StructType } from '../../schema/types.js';
import { takeVector } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';
import { planCast } from '../cast/plan.js';
import { matchingSlots } from '../predicate/evaluate.js';
import { aWhere } from '../predicate/option.js';
import { predicateOf, type Where } from '../predicate/where.js';
import { AGGREGATION_CHECKS, type Aggregation } from './options.js';
import { aggregateRows, PartialMerger, windowsOf } from './partial.js';
import { planAggregate } from './plan.js';

export interface TableAggregation extends Aggregation {
  /** Chooses the rows that go in. */
  where?: Where;
}

export function aggregateVectors(
  type: StructType,
  vectors: readonly Vector[],
  options: TableAggregation,
): [StructType, Vector] {
  optionsOf({ ...AGGREGATION_CHECKS, where: aWhere })(options, 'options');
  const plan = planAggregate(type, options);
  const predicate = options.where === undefined ? undefined : predicateOf(options.where, type);
  const select = planCast(type, plan.input);
  const merger = new PartialMerger(plan);
  for (const vector of vectors) {
    const slots = predicate === undefined ? undefined : matchingSlots(predicate, type, vector);
    const rows = slots ? takeVector(plan.input, select(vector), slots) : select(vector);
    for (const window of windowsOf(plan.input, rows)) merger.add(aggregateRows(plan, window));
  }
  return [plan.result, merger.result()];
}
