// Aggregates one window of rows, on the thread that decoded it.

import { aggregateRows, type PartialResult } from '../../compute/aggregate/partial.js';
import type { AggregatePlan } from '../../compute/aggregate/plan.js';
import type { Job } from '../../exec/job.js';
import { buffersOf, type Vector } from '../../vector/vector.js';

export function buffersOfPartial(
  { keys, states }: PartialResult,
  found = new Set<ArrayBufferLike>(),
): Set<ArrayBufferLike> {
  for (const vector of [...keys, ...states]) buffersOf(vector, found);
  return found;
}

export const aggregateJob: Job<Vector, PartialResult, AggregatePlan> = {
  name: 'aggregate',
  run: async (rows, plan) => aggregateRows(plan, rows),
  runAtOnce: (rows, plan) => aggregateRows(plan, rows),
  resultBuffers: (partial) => buffersOfPartial(partial),
};
