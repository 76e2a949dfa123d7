// Turns the states of all the groups into the rows of an aggregate's result.
import { located } from '../../base/errors.js';
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { alloc, copyIn, copyOut, withScratch } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import { sliceVector, takeVector } from '../../vector/reshape.js';
import { validityOfFlags } from '../../vector/scratch.js';
import { makeVector, type Vector, valuesOf } from '../../vector/vector.js';
import { indicesUnlessInOrder, sortColumnsOf } from '../sort/sort-keys.js';
import { exactValues } from './evaluate.js';
import { doublesAt, type Sums, sumsAsDoubles, sumsAsIntegers, sumsIn } from './exact-sums.js';
import { scaleOf } from './expression.js';
import { periodStarts } from './periods.js';
import type { AggregatePlan, ValuePlan } from './plan.js';
import { keysByGroup, type PartialResult } from './states.js';

function countsIn({ values, length }: Vector): Float64Array {
  const counts = alloc(length * 8);
  aggregateKernel().integersToDoubles(copyIn(values), 8, length, 0, 1, counts);
  return doublesAt(counts, length);
}

/** Null for each group that has fewer than `least` values. */
function validFrom(least: number, { values, length }: Vector): Pick<Vector, 'validity' | 'nullCount'> {
  const flags = alloc(length);
  aggregateKernel().flagCounts(copyIn(values), length, least, flags);
  return validityOfFlags(flags, length);
}

/** The sums are exact, so the textbook formula loses nothing in its subtraction. */
function deviations(counts: Vector, sums: Sums, squares: Sums): Float64Array {
  const [sumOf, squaresOf] = [sumsAsIntegers(sums), sumsAsIntegers(squares)];
  return countsIn(counts).map((count, group) => {
    if (count < 2) return 0;
    if (sums.notFinite && sums.notFinite[group] !== 0) return Number.NaN;
    const spread = BigInt(count) * squaresOf(group) - sumOf(group) ** 2n;
    if (spread === 0n) return 0;
    // Only its first 64 or 65 bits are kept, which makes the result the same whatever units the sums count.
    const halfDropped = (spread.toString(2).length - 64) >> 1;
    const root = Math.sqrt(Number(spread >> BigInt(2 * halfDropped)) / (count * (count - 1)));
    // Two steps, as the whole power of two may be beyond a double.
    const exponent = sums.exponent + halfDropped;
    return root * 2 ** (exponent >> 1) * 2 ** (exponent - (exponent >> 1));
  });
}

function distinctCounts({ length, offsets }: Vector): Uint8Array {
  const counts = alloc(length * 8);
  aggregateKernel().countRuns(copyIn(offsets!), length, counts);
  return copyOut(counts, length * 8);
}

function quantiles(counts: Vector, values: Vector, unit: number, fraction: number): Float64Array {
  const { length } = counts;
  const [{ keys, width, offsets }, target] = [keysByGroup(values, counts, unit), alloc(length * 8)];
  aggregateKernel().findQuantiles(keys, width, unit, offsets, length, fraction, target);
  return doublesAt(target, length);
}

function valueColumn(plan: AggregatePlan, value: ValuePlan, { count, states }: PartialResult): Vector {
  const { type } = value;
  const [first, second, third] = value.states.map((place) => states[place]);
  const unit = Number(`1e${scaleOf(plan.states[value.states[0]].argument?.type ?? type)}`);
  const int64s = (bytes: Uint8Array): Vector => makeVector(count, { values: valuesOf(type, bytes) });
  const nullBelow = (least: number, values: Vector['values']): Vector =>
    makeVector(count, { values, ...validFrom(least, first) });
  switch (value.function) {
    case 'count':
      return int64s(first.values as Uint8Array);
    case 'countDistinct':
      return int64s(distinctCounts(first));
    case 'min':
    case 'max':
      return first;
    case 'sum':
      return nullBelow(1, type.kind === 'float' ? sumsAsDoubles(second, unit) : exactSums(second, type));
    case 'mean': {
      const [means, counts] = [sumsAsDoubles(second, unit), countsIn(first)];
      for (let group = 0; group < count; group++) means[group] /= counts[group] || 1;
      return nullBelow(1, means);
    }
    case 'stddev':
      return nullBelow(2, deviations(first, sumsIn(second), sumsIn(third)));
    default:
      return nullBelow(1, quantiles(first, second, unit, value.at!));
  }
}

function exactSums(sums: Vector, type: Type): Vector['values'] {
  return exactValues({ at: copyIn(sums.values), width: sumsIn(sums).width }, sums.length, type, 'the sum');
}

/** The rows of the result, in their order, as a vector of the plan's result type. */
export function resultOf(plan: AggregatePlan, groups: PartialResult): Vector {
  const keys = plan.keys.map(({ type, periods }, i) =>
    periods ? withScratch(() => periodStarts(type, groups.keys[i], periods)) : groups.keys[i],
  );
  const values = plan.values.map((value) => {
    try {
      return withScratch(() => valueColumn(plan, value, groups));
    } catch (error) {
      throw located(error, { column: value.name });
    }
  });
  const { result, order, offset, limit } = plan;
  const rows = makeVector(groups.count, { children: [...keys, ...values] });
  const end = Math.min(offset + limit, rows.length);
  const needsOrder = order.length > 0 && !groups.isOrdered && rows.length > 1 && end > offset;
  const indices = needsOrder && indicesUnlessInOrder(sortColumnsOf(result, [rows], order), end);
  return indices
    ? takeVector(result, rows, indices.subarray(offset))
    : sliceVector(result, rows, Math.min(offset, end), end);
}
