// Lets the common parts of an expression answer for all rows of a batch at once.

import { expectBadInput } from '../../../base/errors.js';
import { areIntegers, calculateAll, type Numbers, type Operator, spread } from '../cells/arithmetic.js';
import { type Cells, fromStrings, memoized } from '../cells/cells.js';
import { takeFloats } from '../cells/slots.js';
import type { Producer } from '../producer.js';
import type { Operand } from './values.js';

export type Binder = (cellsOf: (source: Producer) => Cells) => Operand;

/** With more options than this for each cell, testing each option saves little. */
const OPTIONS_SHARE = 0.25;

export const negated = (tests?: Numbers): Numbers | undefined => calculateAll('==', tests, 0);

const whole = (numbers?: Numbers): Numbers | undefined =>
  numbers === undefined || areIntegers(spread(numbers, 1)) ? numbers : undefined;

/** Adds to `result`, which applies the operator one row at a time. */
export function withColumns(operator: string, [left, right]: Operand[], result: Operand): Operand {
  const applied = (applied: Operator) => () => {
    const first = left.numbers?.();
    return first === undefined ? undefined : calculateAll(applied, first, right.numbers?.());
  };
  // Two cells are compared as text.
  const equal = left.isNumber || right.isNumber ? applied('==') : undefined;
  switch (operator) {
    case '+':
    case '-':
    case '*':
    case '/':
      return { ...result, numbers: applied(operator) };
    case '%':
      return { ...result, numbers: () => calculateAll('%', whole(left.numbers?.()), whole(right.numbers?.())) };
    case '<':
    case '>':
    case '<=':
    case '>=':
      return { ...result, tests: applied(operator) };
    case '==':
      return { ...result, tests: equal };
    case '!=':
      return { ...result, tests: () => negated(equal?.()) };
    case '&&':
      return { ...result, tests: () => calculateAll('*', left.tests?.(), right.tests?.()) };
    case '||':
      return { ...result, tests: () => calculateAll('>', calculateAll('+', left.tests?.(), right.tests?.()), 0) };
    default:
      return result;
  }
}

/** For a part that reads only `source`. Where its cells are picks from a few options, each option is tested once. */
export function withOptionTests(bind: Binder, source: Producer): Binder {
  const testsOf = memoized((options: readonly string[]) => {
    const { test } = bind(() => fromStrings(options));
    return Float64Array.from(options, (_, option) => +test(option));
  });
  return (cellsOf) => {
    const [part, cells] = [bind(cellsOf), cellsOf(source)];
    if (cells.kind !== 'choice' || cells.options.length > cells.length * OPTIONS_SHARE) return part;
    const tests = (): Numbers | undefined => {
      try {
        return takeFloats(testsOf(cells.options), cells.indices);
      } catch (error) {
        // No row may have the option that failed. If one does, the failure must name it.
        expectBadInput(error);
        return undefined;
      }
    };
    return { ...part, tests };
  };
}
