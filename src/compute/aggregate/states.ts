// What an aggregate keeps for each group, how rows add to it, and how partial results merge. Every state is a vector,
// so it crosses between threads as any other does. Call these inside `withScratch`.
import { bytesOf } from '../../base/bytes.js';
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { alloc, allocZeroed, copyIn, copyOut, heap, type Pointer, viewAt, withScratch } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import { concatVectors } from '../../vector/reshape.js';
import { gather, validityOfFlags } from '../../vector/scratch.js';
import { int32sOf, makeVector, nullVector, type Vector } from '../../vector/vector.js';
import { Order } from '../compare/order.js';
import {
  type KeyColumn,
  keyColumn,
  sizesOfGroups,
  sortByGroup,
  startsOfGroups,
  valuesAt,
} from '../group/group-rows.js';
import { orderedValues, rowsIn } from '../sort/sort-keys.js';
import { mergeSums, sumDoubles, sumIntegers } from './exact-sums.js';
import { type GroupedRows, groupsWithoutNulls } from './grouped-rows.js';
import type { StateKind } from './plan.js';

/** Some groups, each once: a vector for each key of the plan, and one for each of its states. */
export interface PartialResult {
  count: number;
  keys: Vector[];
  states: Vector[];
  /** Set where the groups are in the order of the result already. */
  isOrdered?: boolean;
}

/** A state of a partial result, with the group that each of its groups now belongs to. */
export interface StatePart {
  state: Vector;
  groups: Pointer;
}

interface Accumulator {
  ofRows(rows: GroupedRows): Vector;
  /** The parts' `groups` lie end to end. `type` is the argument's. */
  merge(parts: StatePart[], count: number, type: Type, isLast: boolean): Vector;
}

export const stateAt = (at: Pointer, count: number, width: number): Vector =>
  makeVector(count, { values: copyOut(at, count * width) });

const count: Accumulator = {
  ofRows: (rows) => stateAt(rows.sizes(), rows.count, 8),
  merge(parts, count) {
    const counts = allocZeroed(count * 8);
    for (const { state, groups } of parts)
      withScratch(() => aggregateKernel().addCounts(copyIn(state.values), groups, state.length, counts));
    return stateAt(counts, count, 8);
  },
};

const integerSum: Accumulator = {
  ofRows(rows) {
    const { evaluator, argument, count } = rows;
    const indexed = evaluator.indexedIntegers(argument);
    if (indexed) return sumIntegers(indexed, rows.groups(), evaluator.length, count);
    const numbers = evaluator.integers(argument);
    return sumIntegers(numbers, rows.groupsForSum(numbers.at, numbers.width), evaluator.length, count);
  },
  merge: mergeSums,
};

const floatSum = (power: 1 | 2): Accumulator => ({
  ofRows(rows) {
    const { at } = rows.evaluator.doubles(rows.argument);
    return sumDoubles(at, power, rows.groupsForSum(at, 8), rows.evaluator.length, rows.count);
  },
  merge: mergeSums,
});

/** The values as the kernels compare them, with those of up to 8 bytes as signed integers. */
function comparable(type: Type, vector: Vector): [order: number, width: number, values: Pointer] {
  const [order, width, values] = orderedValues(type, [vector]);
  const isNumber = width <= 8 && order <= Order.float;
  if (!isNumber || (order === Order.signed && width >= 4)) return [order, width, values];
  const keys = alloc(vector.length * 8);
  aggregateKernel().numberKeys(order, width, values, vector.length, keys);
  return [Order.signed, 8, keys];
}

function extreme(direction: 1 | -1): Accumulator {
  function find(
    type: Type,
    vector: Vector,
    groups: Pointer,
    count: number,
    compared = () => comparable(type, vector),
  ): Vector {
    const kernel = aggregateKernel();
    const { length } = vector;
    if (vector.nullCount === length) return nullVector({ ...type, nullable: true }, count);
    const [order, width, values] = compared();
    const [rows, found] = [alloc((count + 1) * 4), alloc(count)];
    heap.fill(255, rows, rows + (count + 1) * 4);
    if (order === Order.signed && width <= 8)
      kernel.extremeIntegers(values, width, groups, length, direction, alloc((count + 1) * 8), rows);
    else kernel.extremeValues(order, values, width, groups, length, direction, rows);
    kernel.flagFound(rows, count, found);
    return makeVector(count, { ...valuesAt(type, vector, rows, count), ...validityOfFlags(found, count) });
  }
  return {
    ofRows(rows) {
      const { evaluator, argument, count } = rows;
      const vector = evaluator.vector(argument);
      const compared = () => evaluator.once('comparable', argument, () => comparable(argument.type, vector));
      return find(argument.type, vector, rows.groups(), count, compared);
    },
    merge(parts, count, type) {
      const vector = concatVectors(
        type,
        parts.map(({ state }) => state),
      );
      const [{ groups }] = parts;
      return find(
        type,
        vector,
        vector.validity ? groupsWithoutNulls(groups, count, vector.validity, vector.length) : groups,
        count,
      );
    },
  };
}

/**
 * `items` gives the groups of the column's rows, or with `runs` those of runs of rows at these offsets. Only the first
 * `count` groups are kept.
 */
function distinctValues(
  column: KeyColumn,
  items: { order: Pointer; ends: Pointer; runs?: Pointer },
  { length, count, isLast }: { length: number; count: number; isLast: boolean },
): Vector {
  const { order, ends, runs = 0 } = items;
  const rows = runs ? alloc(length * 4) : order;
  aggregateKernel().listDistinct(order, ends, count, runs, column.codes.at, allocZeroed(column.codes.size * 4), rows);
  const offsets = new Int32Array(count + 1);
  offsets.set(int32sOf(viewAt(ends, count * 4)), 1);
  return makeVector(count, { offsets, children: isLast ? [] : [column.valuesAt(rows, offsets[count])] });
}

/** A list for each group, which has each of its values once. */
const distinct: Accumulator = {
  ofRows(rows) {
    const { evaluator, argument, count } = rows;
    const { length } = evaluator;
    const items = sortByGroup({ groups: rows.groups(), count: count + 1, sizes: rows.sizes() }, length);
    const column = keyColumn(argument.type, [evaluator.key(argument)]);
    return distinctValues(column, items, { length, count, isLast: false });
  },
  merge(parts, count, type, isLast) {
    const lists = parts.map(({ state }) => state);
    const [{ groups }] = parts;
    const total = rowsIn(lists);
    const runs = alloc((total + 1) * 4);
    let [at, length] = [runs, 0];
    for (const list of lists) {
      heap.set(bytesOf(list.offsets!), at);
      columnsKernel().addToAll(at, list.length + 1, length);
      at += list.length * 4;
      length += list.children[0].length;
    }
    const items = sortByGroup({ groups, count, sizes: sizesOfGroups(groups, total, count) }, total);
    const column = keyColumn(
      type,
      lists.map(({ children }) => children[0]),
    );
    return distinctValues(column, { ...items, runs }, { length, count, isLast });
  },
};

/**
 * Every value, as a key: a small integer is its own, and any other has 64 bits that order as the doubles do. Each child is
 * a window's keys, in runs, and its own child has the group of each run. So a merge moves no value.
 */
const values: Accumulator = {
  ofRows(rows) {
    const { evaluator, argument, count } = rows;
    const { length } = evaluator;
    const small = evaluator.smallIntegers(argument);
    const [{ at, width }, keyWidth] = small ? [small, 4] : [evaluator.doubles(argument), 8];
    const cursors = startsOfGroups(rows.sizes(), count + 1);
    const offsets = int32sOf(copyOut(cursors, (count + 1) * 4));
    const keys = alloc(length * keyWidth);
    aggregateKernel().scatterKeys(at, width, rows.groups(), length, cursors, keys, keyWidth);
    const bytes = copyOut(keys, offsets[count] * keyWidth);
    const owners = makeVector(count, { values: new Int32Array(count).map((_, group) => group) });
    const runs = makeVector(count, { offsets, values: small ? int32sOf(bytes) : bytes, children: [owners] });
    return makeVector(count, { children: [runs] });
  },
  merge(parts, count) {
    function regrouped(runs: Vector, groups: Pointer): Vector {
      const { length } = runs;
      const owners = copyOut(gather(groups, 4, copyIn(runs.children[0].values), length), length * 4);
      return makeVector(length, { ...runs, children: [makeVector(length, { values: int32sOf(owners) })] });
    }
    const children = parts.flatMap(({ state, groups }) => state.children.map((runs) => regrouped(runs, groups)));
    return makeVector(count, { children });
  },
};

const hasSmallKeys = ({ values }: Vector): boolean => values.BYTES_PER_ELEMENT === 4;

function widenedKeys(integers: Vector['values'], unit: number): Pointer {
  const { length } = integers;
  const keys = alloc(length * 8);
  aggregateKernel().integersToDoubles(copyIn(integers), 4, length, 0, unit, keys);
  aggregateKernel().numberKeys(Order.float, 8, keys, length, keys);
  return keys;
}

/**
 * Lays out a state of the kind `values` with each group's keys together. `counts` has how many each group has, and small
 * integers count parts of `unit`.
 */
export function keysByGroup({ children, length: count }: Vector, counts: Vector, unit: number) {
  const sizes = copyIn(counts.values);
  const [offsets, cursors] = [startsOfGroups(sizes, count), startsOfGroups(sizes, count)];
  const width = children.every(hasSmallKeys) ? 4 : 8;
  const keys = alloc(children.reduce((total, runs) => total + runs.offsets![runs.length], 0) * width);
  for (const runs of children) {
    withScratch(() => {
      const own = width === 8 && hasSmallKeys(runs) ? widenedKeys(runs.values, unit) : copyIn(runs.values);
      const [bounds, groups] = [runs.offsets!, runs.children[0].values].map(copyIn);
      aggregateKernel().scatterRuns(own, width, bounds, groups, runs.length, cursors, keys);
    });
  }
  return { keys, width, offsets };
}

export const ACCUMULATORS: Record<StateKind, Accumulator> = {
  count,
  integerSum,
  floatSum: /* @__PURE__ */ floatSum(1),
  squareSum: /* @__PURE__ */ floatSum(2),
  min: /* @__PURE__ */ extreme(-1),
  max: /* @__PURE__ */ extreme(1),
  distinct,
  values,
};
