// Reads a source as exact decimals, for `running` and `stat`.
import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { STRING, type Type } from '../../../schema/types.js';
import { asChoice } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import { add, type Decimal, isNumeric, type Num, parseDecimal, rescale } from '../decimal.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';

/** Units of 10^-places for each row, or NaN where the cell is empty. */
export interface Amounts {
  units: ArrayLike<Num>;
  places: number;
}

/** Only `rows` of the batch are read, if given. */
export function amountsOf(gen: Element, source: Producer, batch: Batch, rows?: Int32Array): Amounts {
  const cells = source.cells(batch);
  if (cells.kind === 'fixed') return { units: cells.values, places: cells.places };
  const { options, indices } = asChoice(cells);
  const parsed = new Array<Decimal | undefined>(options.length).fill(undefined);
  let places = 0;
  for (const row of rows ?? indices.keys()) {
    const text = options[indices[row]];
    if (text === '' || parsed[indices[row]]) continue;
    if (!isNumeric(text)) {
      const reason = `${show(text)} is not a number, in of=${show(gen.text('of'))} on line ${gen.line}`;
      throw new InlayError('invalid-value', reason, { row: batch.start + row + 1 });
    }
    places = Math.max(places, (parsed[indices[row]] = parseDecimal(text)).places);
  }
  const scaled = parsed.map((value) => (value ? rescale(value, places) : Number.NaN));
  return { units: Array.from(indices, (option) => scaled[option]), places };
}

export const ACCUMULATORS = {
  sum: add,
  min: (a: Num, b: Num): Num => (b < a ? b : a),
  max: (a: Num, b: Num): Num => (b > a ? b : a),
};
export type Accumulator = keyof typeof ACCUMULATORS;

/** At the wider of their scales. */
export function accumulate(
  operation: Accumulator,
  a: Decimal | undefined,
  b: Decimal | undefined,
): Decimal | undefined {
  if (!a || !b) return a ?? b;
  const places = Math.max(a.places, b.places);
  return { units: ACCUMULATORS[operation](rescale(a, places), rescale(b, places)), places };
}

export function numericTypeOf({ type }: Producer): Type {
  return type.kind === 'int' || type.kind === 'float' ? type : { ...STRING, nullable: type.nullable };
}
