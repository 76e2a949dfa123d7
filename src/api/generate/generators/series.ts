// Values that follow from the row's number.
import { batchFloats } from '../cells/arena.js';
import { countedRows, fixed, fromUnits, real } from '../cells/cells.js';
import { mapText } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import type { Generator } from '../context.js';
import { add, multiply, type Num, parseDecimal, powerOfTen, printDecimal, rescale } from '../decimal.js';
import { decimalsOf, numberType } from '../producer.js';
import { Random } from '../run/random.js';
import { drawnNumbers } from './draw.js';

const withoutSpareZeros = (text: string): string => (text.includes('.') ? text.replace(/\.?0+$/, '') : text);

function counter(direction: 1 | -1): Generator {
  const read = (gen: Element, name: string, otherwise: number) =>
    parseDecimal(withoutSpareZeros(printDecimal(gen.decimal(name) ?? { units: otherwise, places: 0 })));
  return {
    attributes: ['value', 'step', 'decimals'],
    refuses: 'repeat',
    compile(gen, { scope, recipe }) {
      const [value, step] = [read(gen, 'value', 0), read(gen, 'step', 1)];
      const places = Math.max(value.places, step.places);
      const [first, stride] = [rescale(value, places), multiply(rescale(step, places), direction)];
      const [from, by, scale] = [Number(first), Number(stride), powerOfTen(places)];
      // Up to 15 digits, the nearest double prints as the same decimal.
      const isShort = scale > 0 && Math.abs(from) + Math.abs(by) * recipe.count < 1e15;
      const decimals = decimalsOf(gen);
      const unitsAt = (row: number): Num => add(first, multiply(stride, row));
      return {
        type: numberType(decimals ?? places),
        neverRepeats: by !== 0 && (decimals ?? places) >= places,
        cells(batch) {
          const { rows, length } = scope.slots(batch);
          const { start } = batch;
          if (decimals !== undefined) {
            const shown = (slot: number): Num => rescale({ units: unitsAt(start + rows[slot]), places }, decimals);
            return fromUnits(length, decimals, 0, shown);
          }
          if (!isShort) {
            const cells = fromUnits(length, places, 0, (slot) => unitsAt(start + rows[slot]));
            return places === 0 ? cells : mapText(cells, withoutSpareZeros);
          }
          const values = countedRows(rows, start, from, by, scale);
          return places === 0 ? fixed(values) : real(values);
        },
      };
    },
  };
}

export const increment = counter(1);
export const decrement = counter(-1);

type Wave = Record<'base' | 'trend' | 'amplitude' | 'period' | 'shift', number>;

function addWave(
  values: Float64Array,
  rows: Int32Array,
  start: number,
  { base, trend, amplitude, period, shift }: Wave,
): void {
  for (let slot = 0; slot < values.length; slot++) {
    const row = start + rows[slot];
    const turns = period > 0 ? (row - shift) / period : 0;
    values[slot] += base + trend * row + amplitude * Math.sin(2 * Math.PI * (turns - Math.round(turns)));
  }
}

export const timeseries: Generator = {
  attributes: ['base', 'trend', 'amplitude', 'period', 'peak_at', 'noise', 'decimals'],
  refuses: 'repeat',
  compile(gen, context) {
    gen.needBeside('peak_at', 'period');
    const [base, trend, amplitude] = ['base', 'trend', 'amplitude'].map((name) => gen.number(name) ?? 0);
    const period = (gen.has('peak_at') ? gen.positive('period') : gen.notNegative('period')) ?? 0;
    const noise = gen.notNegative('noise') ?? 0;
    const shift = (gen.number('peak_at') ?? period / 4) - period / 4;
    const random = new Random(context.key);
    return drawnNumbers(gen, context, decimalsOf(gen) ?? 0, (batch) => {
      const { ids, rows, length } = context.scope.slots(batch);
      const values = noise > 0 ? random.normals(ids, 0, noise) : batchFloats(length);
      addWave(values, rows, batch.start, { base, trend, amplitude, period, shift });
      return values;
    });
  },
};
