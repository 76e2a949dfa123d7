// Profiles one window of rows, on the thread that decoded it.

import { Evaluator } from '../../compute/aggregate/evaluate.js';
import type { Expression } from '../../compute/aggregate/expression.js';
import { aggregateRows, type PartialResult } from '../../compute/aggregate/partial.js';
import type { AggregatePlan } from '../../compute/aggregate/plan.js';
import type { Job } from '../../exec/job.js';
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { addressOf, alloc, copyOut, type Pointer, withScratch } from '../../kernel/memory.js';
import { buffersOfPartial } from '../../scan/aggregate/job.js';
import { flagsOfBits, gather } from '../../vector/scratch.js';
import type { Vector } from '../../vector/vector.js';

/** What to find out about a column. The input type of each plan is that of the whole window. */
export interface ColumnPlan {
  /** Its count and, as suit its type, its range, mean and standard deviation. */
  figures: AggregatePlan;
  /** The count of each value. */
  frequencies?: AggregatePlan;
  /** The column, if it has a histogram. */
  measured?: Expression;
}

export interface ColumnPartial {
  figures: PartialResult;
  frequencies?: PartialResult;
  /** The values that are not null. */
  numbers?: Float64Array;
}

/** An int96 is measured in whole seconds, which a double holds exactly over all its range. */
function measure(evaluator: Evaluator, column: Expression): Pointer {
  if (column.type.kind !== 'int96') return evaluator.doubles(column).at;
  const { length, values } = evaluator.vector(column);
  const [seconds, doubles] = [alloc(length * 8), alloc(length * 8)];
  aggregateKernel().secondsOfInt96(addressOf(values), length, seconds);
  aggregateKernel().integersToDoubles(seconds, 8, length, 0, 1, doubles);
  return doubles;
}

function numbersIn(evaluator: Evaluator, column: Expression): Float64Array {
  const validity = evaluator.validity(column);
  let [at, count] = [measure(evaluator, column), evaluator.length];
  if (validity) {
    const positions = alloc(count * 4);
    count = columnsKernel().flagPositions(flagsOfBits(validity, 0, count), count, 1, positions);
    at = gather(at, 8, positions, count);
  }
  return new Float64Array(copyOut(at, count * 8).buffer);
}

function profile({ figures, frequencies, measured }: ColumnPlan, rows: Vector): ColumnPartial {
  const partial = withScratch(() => {
    const evaluator = new Evaluator(figures.input, rows);
    return { numbers: measured && numbersIn(evaluator, measured), figures: aggregateRows(figures, rows, evaluator) };
  });
  return { ...partial, frequencies: frequencies && aggregateRows(frequencies, rows) };
}

const profiles = (rows: Vector, plans: ColumnPlan[]): ColumnPartial[] => plans.map((plan) => profile(plan, rows));

export const describeJob: Job<Vector, ColumnPartial[], ColumnPlan[]> = {
  name: 'describe',
  run: async (rows, plans) => profiles(rows, plans),
  runAtOnce: profiles,
  resultBuffers(partials) {
    const buffers = new Set<ArrayBufferLike>();
    for (const { frequencies, numbers } of partials) {
      if (frequencies) buffersOfPartial(frequencies, buffers);
      if (numbers) buffers.add(numbers.buffer);
    }
    return buffers;
  },
};
