// One figure for the whole run, which a pass finds first.

import { columnsKernel } from '../../../kernel/generated/columns.js';
import { onArrays } from '../cells/arena.js';
import { calculateAll, type Numbers, rangeOf, runningSums } from '../cells/arithmetic.js';
import { type Cells, constant, constantNumber } from '../cells/cells.js';
import { filledOf, numbersOf, stringsOf } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import type { Context, Generator } from '../context.js';
import {
  add,
  type Decimal,
  isNone,
  multiply,
  type Num,
  narrow,
  parseDecimal,
  printDecimal,
  rescale,
} from '../decimal.js';
import { DOUBLE, decimalsOf, INT64, type Producer } from '../producer.js';
import type { Batch, Pass } from '../run/batch.js';
import { ACCUMULATORS, accumulate, amountsOf, numericTypeOf } from './amounts.js';
import { medianPass, narrowed } from './median.js';

const OPERATIONS = ['sum', 'min', 'max', 'mean', 'median', 'stddev', 'count'] as const;
type Operation = (typeof OPERATIONS)[number];
/** Far more places than a double holds, for a quotient that is rounded again. */
const GUARD_PLACES = 40;

/** All exact, so that the order of adding does not matter. */
interface Totals {
  count: number;
  total?: Decimal;
  squares?: Decimal;
  /** The first cell that holds a `min` or `max`, as it is written. */
  winner?: string;
}

/** Adds in a plain number for as long as that is exact. */
function sumOver(length: number, termAt: (row: number) => Num): Num {
  let [small, large] = [0, 0n];
  for (let row = 0; row < length; row++) {
    const next = add(small, termAt(row));
    if (typeof next === 'number') small = next;
    else [small, large] = [0, large + next];
  }
  return narrow(large + BigInt(small));
}

function totalsPass(gen: Element, source: Producer, operation: Operation): Pass<Totals, Totals> {
  const accumulator = operation === 'min' || operation === 'max' ? operation : 'sum';
  return {
    initial: { count: 0 },
    carries: false,
    summarize(batch) {
      const filled = filledOf(source.cells(batch));
      const count = onArrays(columnsKernel().countFlags, filled, filled.length, 1);
      if (operation === 'count' || count === 0) return { count };
      const { units, places } = amountsOf(gen, source, batch);
      const amountAt = (row: number): Num => (filled[row] ? units[row] : 0);
      if (accumulator !== 'sum') {
        const pick = ACCUMULATORS[accumulator];
        let best = filled.indexOf(1);
        if (units instanceof Float64Array) best = units.indexOf(rangeOf(units)[accumulator === 'min' ? 0 : 1]);
        else
          for (let row = best; row < units.length; row++) if (pick(units[best], units[row]) !== units[best]) best = row;
        const cells = source.cells(batch);
        const total = { units: units[best], places };
        return {
          count,
          total,
          winner: cells.kind === 'fixed' ? printDecimal(total, cells.pad) : stringsOf(cells)[best],
        };
      }
      const small = units instanceof Float64Array ? units : undefined;
      const quickSum = (terms?: Numbers) => (terms instanceof Float64Array ? runningSums(terms)?.total : undefined);
      const total = { units: quickSum(small) ?? sumOver(units.length, amountAt), places };
      if (operation !== 'stddev') return { count, total };
      const squares =
        quickSum(calculateAll('*', small, small)) ??
        sumOver(units.length, (row) => multiply(amountAt(row), amountAt(row)));
      return { count, total, squares: { units: squares, places: places * 2 } };
    },
    fold(a, b) {
      const total = accumulate(accumulator, a.total, b.total);
      const isKept = a.total && rescale(a.total, total!.places) === total!.units;
      const squares = accumulate('sum', a.squares, b.squares);
      return { count: a.count + b.count, total, squares, winner: isKept ? a.winner : b.winner };
    },
  };
}

const toNumber = (value: Decimal): number => Number(printDecimal(value));

function quotient({ units, places }: Decimal, divisor: bigint): Decimal {
  return { units: (BigInt(units) * 10n ** BigInt(GUARD_PLACES)) / divisor, places: places + GUARD_PLACES };
}

function fromTotals(operation: Operation, { count, total, squares }: Totals): Decimal | undefined {
  if (operation === 'count' || (operation === 'sum' && !total)) return { units: count, places: 0 };
  if (!total || (operation !== 'mean' && operation !== 'stddev')) return total;
  if (!squares) return quotient(total, BigInt(count));
  const spread = BigInt(count) * BigInt(squares.units) - BigInt(total.units) ** 2n;
  const deviation = Math.sqrt(toNumber(quotient({ units: spread, places: squares.places }, BigInt(count) ** 2n)));
  return Number.isFinite(deviation) ? parseDecimal(String(deviation)) : undefined;
}

function finder(
  gen: Element,
  source: Producer,
  operation: Operation,
  { passes }: Context,
): (batch: Batch) => Decimal | string | undefined {
  if (operation !== 'median') {
    const pass = totalsPass(gen, source, operation);
    passes.push(pass);
    return (batch) => batch.known(pass).whole.winner ?? fromTotals(operation, batch.known(pass).whole);
  }
  const pass = medianPass((batch) => {
    const cells = source.cells(batch);
    const [numbers, filled] = [numbersOf(cells), filledOf(cells)];
    // That refuses a word by name.
    if (filled.some((flag, row) => flag && isNone(numbers[row]))) amountsOf(gen, source, batch);
    return numbers;
  });
  passes.push(pass);
  return (batch) => {
    const middle = narrowed(batch.known(pass).whole);
    if (!Array.isArray(middle)) return undefined;
    return quotient(accumulate('sum', parseDecimal(String(middle[0])), parseDecimal(String(middle[1])))!, 2n);
  };
}

export const stat: Generator = {
  attributes: ['of', 'op', 'decimals'],
  refuses: 'all',
  compile(gen, context) {
    const source = context.names.named(gen, 'of');
    gen.need('op');
    const operation = gen.choice('op', OPERATIONS)!;
    const places = decimalsOf(gen);
    const isAverage = operation === 'mean' || operation === 'median' || operation === 'stddev';
    const find = finder(gen, source, operation, context);
    const cells = (batch: Batch): Cells => {
      const { length } = context.scope.slots(batch);
      const found = find(batch);
      if (!found) return constant('', length);
      const value = typeof found === 'string' ? parseDecimal(found) : found;
      if (places !== undefined) return constantNumber({ units: rescale(value, places), places }, length);
      if (typeof found === 'string' && found !== printDecimal(value)) return constant(found, length);
      return constantNumber(isAverage ? parseDecimal(String(toNumber(value))) : value, length);
    };
    const type = isAverage || places ? DOUBLE : operation === 'count' ? INT64 : numericTypeOf(source);
    return { cells, type: { ...type, nullable: false } };
  },
};
