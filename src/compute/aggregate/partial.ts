// An aggregate is computed in parts. Each window of rows gives a partial result, on any thread, and those are merged in
// the order of the windows. No state depends on where the windows are cut.
import { machineMemory } from '#host/memory';
import { bytesOf } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { threshold } from '../../base/test-mode.js';
import { counted, sizeText } from '../../base/wording.js';
import { alloc, heap, withScratch } from '../../kernel/memory.js';
import type { StructType, Type } from '../../schema/types.js';
import { own, release } from '../../vector/ownership.js';
import { sliceVector } from '../../vector/reshape.js';
import { makeVector, nullVector, type Vector } from '../../vector/vector.js';
import {
  codesOfIntegers,
  type Grouping,
  groupRows,
  type KeyColumn,
  keyColumn,
  taken,
  throughDictionary,
} from '../group/group-rows.js';
import { Evaluator } from './evaluate.js';
import { INT64 } from './expression.js';
import { GroupedRows } from './grouped-rows.js';
import { numbersAt, type Periods, periodNumbers } from './periods.js';
import type { AggregatePlan, KeyPlan } from './plan.js';
import { resultOf } from './results.js';
import { ACCUMULATORS, type PartialResult, stateAt } from './states.js';

export type { PartialResult };

/** Partial results wait until they hold this much, or as much as the merged one, so that merging takes linear time. */
const WORTH_MERGING = threshold(64 * 2 ** 20);
const WINDOW_ROWS = 2 ** 20;
/** What a vector takes beside its buffers. */
const VECTOR_BYTES = 512;
/** Merging holds the groups several times over. */
const MACHINE_SHARE = 1 / 6;

/** Until the end, a period is known by its number. */
const heldType = ({ type, periods }: KeyPlan): Type => (periods ? INT64 : type);

function periodKey(type: Type, vector: Vector, periods: Periods): KeyColumn {
  if (vector.dictionary) return throughDictionary(vector, (entries) => periodKey(type, entries, periods));
  const numbers = periodNumbers(type, vector, periods);
  return {
    codes: codesOfIntegers(numbers, vector.length, vector),
    valuesAt: (rows, count) => taken([vector], rows, count, () => ({ values: numbersAt(numbers, rows, count) })),
  };
}

function groupByKeys(columns: KeyColumn[], length: number): [Grouping, keys: Vector[]] {
  const grouping = groupRows(
    columns.map(({ codes }) => codes),
    length,
  );
  return [grouping, columns.map((column) => column.valuesAt(grouping.firstRows, grouping.count))];
}

/**
 * `rows` has the plan's input type. The result shares no buffer with it. `evaluator` may know some values already, and
 * is of no more use afterwards.
 */
export function aggregateRows(
  plan: AggregatePlan,
  rows: Vector,
  evaluator = new Evaluator(plan.input, rows),
): PartialResult {
  return withScratch(() => {
    // Counting needs no columns, and may be asked of more rows than any memory holds.
    if (plan.paths.length === 0 && plan.states.every(({ argument }) => !argument)) {
      return { count: 1, keys: [], states: [countsOf(rows.length)] };
    }
    const columns = plan.keys.map(({ expression, periods }) => {
      const vector = evaluator.key(expression);
      return periods ? periodKey(expression.type, vector, periods) : keyColumn(expression.type, [vector]);
    });
    const [grouping, keys] = groupByKeys(columns, rows.length);
    // The counts of all the arguments that have no nulls are one vector.
    let sizes: Vector | undefined;
    const states = plan.states.map(({ kind, argument }) => {
      if (!argument || (kind === 'count' && !evaluator.validity(argument)))
        return (sizes ??= stateAt(grouping.sizes, grouping.count, 8));
      return ACCUMULATORS[kind].ofRows(new GroupedRows(evaluator, argument, grouping));
    });
    return { count: grouping.count, keys, states };
  });
}

/** The state of a count, for one group. */
export const countsOf = (count: number): Vector => makeVector(1, { values: bytesOf(BigInt64Array.of(BigInt(count))) });

/** It frees the parts, which nothing else may hold. The last merge leaves out what only a further one would need. */
export function mergePartials(plan: AggregatePlan, partials: readonly PartialResult[], isLast = false): PartialResult {
  if (partials.length <= 1) return partials[0] ?? aggregateRows(plan, nullVector(plan.input, 0));
  return withScratch(() => {
    const length = partials.reduce((total, { count }) => total + count, 0);
    // The numbers of periods count on a zone's clocks, which may go back.
    const wantsOrder = isLast && plan.keys.length === 1 && plan.order.length === 1 && !plan.keys[0].periods?.timeZone;
    const groups = alloc(length * 4);
    const [{ count, isOrdered }, keys] = withScratch(() => {
      const chunks = plan.keys.map((_, i) => partials.map(({ keys }) => keys[i]));
      const columns = plan.keys.map((key, i) => keyColumn(heldType(key), chunks[i], wantsOrder));
      const [grouping, keys] = groupByKeys(columns, length);
      heap.copyWithin(groups, grouping.groups, grouping.groups + length * 4);
      // The states can then take the memory of the keys, in the kernels and outside them.
      release(own(makeVector(0, { children: chunks.flat() })));
      return [grouping, keys];
    });
    const states: Vector[] = [];
    for (const [i, { kind, argument }] of plan.states.entries()) {
      let before = 0;
      const parts = partials.map(({ states }) => ({
        state: states[i],
        groups: groups + 4 * ((before += states[i].length) - states[i].length),
      }));
      const same = states.find((_, earlier) => partials.every(({ states }) => states[earlier] === states[i]));
      states.push(same ?? withScratch(() => ACCUMULATORS[kind].merge(parts, count, argument?.type ?? INT64, isLast)));
    }
    const all = partials.flatMap((partial) => partial.states);
    release(own(makeVector(0, { children: all })), makeVector(0, { children: states }));
    return { count, keys, states, isOrdered: wantsOrder && isOrdered };
  });
}

function bytesIn({ values, offsets, children }: Vector): number {
  return children.reduce(
    (total, child) => total + bytesIn(child),
    VECTOR_BYTES + values.byteLength + (offsets?.byteLength ?? 0),
  );
}

export function sizeOfPartial({ keys, states }: PartialResult): number {
  return [...new Set([...keys, ...states])].reduce((total, vector) => total + bytesIn(vector), 0);
}

/** Merges partial results as they come, in memory that follows the number of groups. */
export class PartialMerger {
  private partials: PartialResult[] = [];
  private mergedBytes = 0;
  private waitingBytes = 0;

  /** `memory` is Infinity for a share of the machine's. */
  constructor(
    private readonly plan: AggregatePlan,
    private readonly memory = Infinity,
    private readonly worthMerging = WORTH_MERGING,
  ) {}

  add(partial: PartialResult): void {
    this.partials.push(partial);
    this.waitingBytes += sizeOfPartial(partial);
    if (this.waitingBytes > Math.max(this.mergedBytes, Math.min(this.worthMerging, this.memory))) this.merge(false);
  }

  /** The rows of the aggregate. Nothing can be added afterwards. */
  result(): Vector {
    const merged = this.merge(true);
    return this.withinKernelMemory(() => resultOf(this.plan, merged));
  }

  private withinKernelMemory<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      if ((error as InlayError).code !== 'limit') throw error;
      throw this.tooLarge(this.partials[0].count, 'the 4 GiB that WebAssembly can address', error);
    }
  }

  private merge(isLast: boolean): PartialResult {
    const { plan, partials, memory } = this;
    const merged = this.withinKernelMemory(() => mergePartials(plan, partials, isLast));
    [this.partials, this.mergedBytes, this.waitingBytes] = [[merged], sizeOfPartial(merged), 0];
    const isGiven = Number.isFinite(memory);
    const most = isGiven || this.mergedBytes < 2 ** 26 ? memory : machineMemory() * MACHINE_SHARE;
    if (this.mergedBytes > most)
      throw this.tooLarge(merged.count, `${sizeText(most)} of memory${isGiven ? ' (limits.memory)' : ''}`);
    return merged;
  }

  private tooLarge(groups: number, room: string, cause?: unknown): InlayError {
    const keepsValues = this.plan.states.some(({ kind }) => kind === 'values' || kind === 'distinct');
    const what = `${counted(groups, 'group')}${keepsValues ? ', with the values kept for quantiles or distinct counts,' : ''}`;
    return new InlayError(
      'limit',
      `${what} cannot fit in ${room}; group by less, or take part of the rows at a time with where`,
      { cause },
    );
  }
}

/** Cuts a vector of any length into parts that kernel memory has room for. */
export function* windowsOf(type: StructType, rows: Vector): Generator<Vector> {
  const step = type.fields.length === 0 ? rows.length : WINDOW_ROWS;
  for (let start = 0; start < rows.length; start += step)
    yield sliceVector(type, rows, start, Math.min(start + step, rows.length));
}
