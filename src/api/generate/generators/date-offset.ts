import { show } from '../../../base/show.js';
import { calculateAll, rangeOf } from '../cells/arithmetic.js';
import { mapDates } from '../cells/combine.js';
import { stringsOf } from '../cells/convert.js';
import { takeFloats } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import { isoFormat } from '../date-format.js';
import { parseInstant } from '../instant.js';
import type { Batch } from '../run/batch.js';
import { addMonths, EARLIEST, LATEST, STEP_MILLIS, STEP_MONTHS } from './calendar.js';
import { uniformly } from './draw.js';

export function offsetDates(gen: Element, context: Context): (batch: Batch) => Float64Array {
  gen.exclude('of', ...'value from to range oldest youngest order step weekdays'.split(' '));
  const source = context.names.named(gen, 'of');
  if (source.separator !== undefined) throw gen.expected('of', 'a source with one date in each cell');
  const [, low, high = low, unit = 'd'] =
    /^\s*([+-]?\d{1,12})(?:\s*\.\.\s*([+-]?\d{1,12}))?\s*(mo|[smhdwy])?\s*$/.exec(gen.required('plus')) ?? [];
  if (!(Number(low) <= Number(high)))
    throw gen.expected('plus', 'a distance such as "7d", "1..3mo" or "-10..-3d", low first');
  const [millis, months] = [STEP_MILLIS[unit], STEP_MONTHS[unit]];
  const distances = uniformly(context, Number(low), Number(high) - Number(low) + 1, millis ?? months);
  const format = isoFormat(1);
  return (batch) => {
    const { rows, length } = context.scope.slots(batch);
    const fault = (slot: number, reason: string): Error => gen.errorInRow(batch.start + rows[slot], reason, 'of');
    // A date counts by its value, whatever its format shows, and whatever else its source holds in this batch.
    const cells = mapDates((source.unformatted ?? source.cells)(batch), (dates) => ({ ...dates, format }));
    const texts = cells.kind === 'dates' ? [] : stringsOf(cells);
    const parsed = (slot: number): number => {
      const text = texts[rows[slot]];
      const instant = text === '' ? Number.NaN : parseInstant(text);
      if (instant === undefined) throw fault(slot, `${show(text)} is not a date such as 2024-01-31`);
      return instant;
    };
    const values = distances(batch);
    const sums = cells.kind === 'dates' && !months && calculateAll('+', takeFloats(cells.values, rows), values);
    if (sums instanceof Float64Array) {
      const [earliest, latest] = rangeOf(sums);
      if (earliest >= EARLIEST && latest <= LATEST) return sums;
    }
    for (let slot = 0; slot < length; slot++) {
      const start = cells.kind === 'dates' ? cells.values[rows[slot]] : parsed(slot);
      values[slot] = months ? addMonths(start, values[slot]) : start + values[slot];
      if (!Number.isNaN(start) && !(values[slot] >= EARLIEST && values[slot] <= LATEST))
        throw fault(slot, 'the date leaves the years 0 to 9999; shorten plus');
    }
    return values;
  };
}
