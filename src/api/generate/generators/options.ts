// Picks from a list of options: in exact shares, at random, or in order.

import type { InlayError } from '../../../base/errors.js';
import { STRING } from '../../../schema/types.js';
import { batchInts } from '../cells/arena.js';
import { asIndices } from '../cells/arithmetic.js';
import { choiceOf } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import type { Context, Generator } from '../context.js';
import { domainOf } from '../domain.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { inShares, weightsOf } from '../run/shares.js';
import { uniformly } from './draw.js';

/** Gives each slot the number of an option. */
export type Picker = (batch: Batch) => Int32Array;

export function atRandom(count: number, context: Context): Picker {
  const draw = uniformly(context, 0, count);
  return (batch) => asIndices(draw(batch));
}

export const ORDER_ATTRIBUTES = ['order', 'cycle'];

export function isSequential(gen: Element): boolean {
  return gen.choice('order', ['random', 'sequential']) === 'sequential';
}

/** The error for a walk that may not wrap, and is longer than its options. */
export function runsOut(gen: Element, count: number, row?: number): InlayError {
  const reason = `the ${count} values of this ${gen.label} run out, and cycle="false" forbids wrapping; add values or lower count`;
  return row === undefined ? gen.error(reason, 'cycle') : gen.errorInRow(row, reason, 'cycle');
}

export function inOrder(gen: Element, count: number, context: Context): Picker {
  const { scope } = context;
  if (scope.isRedraw) return atRandom(count, context);
  const wraps = gen.flag('cycle') ?? true;
  if (!wraps && scope.total! > count) throw runsOut(gen, count);
  return (batch) => {
    const { rows, length } = scope.slots(batch);
    const { first } = scope.ranks(batch);
    if (!wraps && length > 0 && first + length > count) {
      throw runsOut(gen, count, batch.start + rows[Math.max(count - first, 0)]);
    }
    const picks = batchInts(length);
    for (let slot = 0, next = first % count; slot < length; slot++, next++) {
      if (next === count) next = 0;
      picks[slot] = next;
    }
    return picks;
  };
}

/** `weights` are the options' exact shares, if they have any. */
export function optionProducer(options: readonly string[], pick: Picker, weights?: readonly bigint[]): Producer {
  return { cells: (batch) => choiceOf(options, pick(batch)), type: STRING, domain: () => domainOf(options, weights) };
}

export const text: Generator = {
  attributes: ['value', 'percent', ...ORDER_ATTRIBUTES],
  compile(gen, context) {
    const options = gen
      .required('value')
      .split(',')
      .map((option) => option.trim());
    const weights = weightsOf(gen, options.length);
    if (!isSequential(gen)) return optionProducer(options, inShares(weights, context.key, context.scope), weights);
    gen.exclude('order', 'percent');
    return optionProducer(options, inOrder(gen, options.length, context));
  },
};
