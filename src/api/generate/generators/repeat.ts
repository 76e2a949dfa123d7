import { show } from '../../../base/show.js';
import { columnsKernel } from '../../../kernel/generated/columns.js';
import { batchInts, onArrays } from '../cells/arena.js';
import { type Cells, fromStrings, fromUnits, listsOf } from '../cells/cells.js';
import { take } from '../cells/combine.js';
import { stringsOf } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import { type Context, partContext } from '../context.js';
import { add, type Decimal, isNone, isNumeric, type Num, parseDecimal, printDecimal, rescale } from '../decimal.js';
import type { Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import { MAX_REPEAT } from '../run/scope.js';
import { inShares, weightsOf } from '../run/shares.js';
import { accumulate } from './amounts.js';

function repeatRange(gen: Element): [least: number, most: number] {
  const [, least, most = least] = /^\s*(\d+)\s*(?:\.\.\s*(\d+)\s*)?$/.exec(gen.required('repeat')) ?? [];
  if (Number(least) <= Number(most) && Number(most) <= MAX_REPEAT) return [Number(least), Number(most)];
  throw gen.expected('repeat', `a count or a range such as "0..4", low first and at most ${MAX_REPEAT}`);
}

interface Repetition {
  /** The context of the elements. */
  inner: Context;
  longest: number;
  listOf(elements: Producer): Producer;
}

export function repetition(gen: Element, context: Context): Repetition {
  const [least, most] = repeatRange(gen);
  const separator = gen.text('separator') ?? ',';
  const kinds = most - least + 1;
  if (gen.has('lengths') && gen.required('lengths').split(',').length !== kinds) {
    throw gen.expected('lengths', `one share for each of the ${kinds} lengths from ${least} to ${most}`);
  }
  const extras = inShares(weightsOf(gen, kinds, 'lengths'), partContext(context, 'repeat').key, context.scope);
  const lengths = perBatch((batch) => {
    const counts = extras(batch);
    if (least > 0) onArrays(columnsKernel().addToAll, counts, counts.length, least);
    return counts;
  });
  return {
    inner: { ...context, scope: context.scope.repeated(lengths, least === most ? least : undefined) },
    longest: most,
    listOf: ({ cells, type }) => ({
      cells: (batch) => listsOf(lengths(batch), cells(batch), separator),
      type: { kind: 'list', nullable: false, element: type },
      separator,
    }),
  };
}

/** Each element becomes the sum, least or greatest of its list so far. An empty one stays so, and is passed over. */
export function accumulated(gen: Element, elements: Producer, { scope }: Context): Producer {
  const operation = gen.choice('accumulate', ['sum', 'min', 'max'])!;
  const cells = (batch: Batch): Cells => {
    const own = elements.cells(batch);
    const { outer: lists, rows, length } = scope.slots(batch);
    if (own.kind === 'fixed' && operation === 'sum') {
      let total: Num = 0;
      return fromUnits(length, own.places, 0, (slot) => {
        if (slot > 0 && lists[slot] !== lists[slot - 1]) total = 0;
        return isNone(own.values[slot]) ? Number.NaN : (total = add(total, own.values[slot]));
      });
    }
    const amountAt = (slot: number): Decimal | undefined => {
      if (own.kind === 'fixed')
        return isNone(own.values[slot]) ? undefined : { units: own.values[slot], places: own.places };
      const text = stringsOf(own)[slot];
      if (isNumeric(text)) return parseDecimal(text);
      if (text === '') return undefined;
      const reason = `accumulate needs numbers, and ${show(text)} is none`;
      throw gen.errorInRow(batch.start + rows[slot], reason, 'accumulate');
    };
    const [sums, winners] = [new Array<string>(length).fill(''), batchInts(length)];
    for (let first = 0, end = 0; first < length; first = end) {
      const amounts: (Decimal | undefined)[] = [];
      while (end < length && lists[end] === lists[first]) amounts.push(amountAt(end++));
      const places = amounts.reduce((widest, amount) => Math.max(widest, amount?.places ?? 0), 0);
      let total: Decimal | undefined;
      let winner = first;
      for (let slot = first; slot < end; slot++) {
        const amount = amounts[slot - first];
        const before = total?.units;
        if (amount) total = accumulate(operation, total, { units: rescale(amount, places), places });
        if (total?.units !== before) winner = slot;
        winners[slot] = amount ? winner : slot;
        if (amount && operation === 'sum') sums[slot] = printDecimal(total!);
      }
    }
    // The least and the greatest are elements, which keep their spelling.
    return operation === 'sum' ? fromStrings(sums) : take(own, winners);
  };
  return { cells, type: elements.type };
}
