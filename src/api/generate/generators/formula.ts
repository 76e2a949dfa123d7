// An expression over the other cells of the row.

import { STRING } from '../../../schema/types.js';
import { batchBytes, batchFloats } from '../cells/arena.js';
import { spread } from '../cells/arithmetic.js';
import { type Cells, constant, fromStrings, type Part, real, rounded } from '../cells/cells.js';
import { merge } from '../cells/combine.js';
import { filledOf } from '../cells/convert.js';
import { slotsWhere, takeFloats, takeInts } from '../cells/slots.js';
import type { Generator } from '../context.js';
import { isNone, type Num, printDecimal, printNumber, rescale, roundToUnits } from '../decimal.js';
import { Expression } from '../expression/expression.js';
import { isNum, type Operand } from '../expression/values.js';
import { decimalsOf, numberType } from '../producer.js';
import type { Batch } from '../run/batch.js';

function printAt(value: Num, places: number | undefined): string {
  if (places === undefined || isNone(value)) return printNumber(value);
  const units = typeof value === 'number' ? roundToUnits(value, places) : rescale({ units: value, places: 0 }, places);
  return printDecimal({ units, places });
}

export const formula: Generator = {
  attributes: ['expr', 'decimals'],
  refuses: 'all',
  compile(gen, { names, scope }) {
    const expression = new Expression(gen, 'expr', names);
    const places = decimalsOf(gen);
    // An expression that asks whether a source is empty has its own answer for that case.
    const needed = [...expression.inputs].filter((source) => !expression.guarded.has(source));

    const cellsOf = (numbers: Float64Array): Cells => (places === undefined ? real(numbers) : rounded(numbers, places));

    /** The cells of these rows, if the operand can give all at once. */
    function atOnce(operand: Operand, rows: Int32Array): Cells | undefined {
      const { word, branches, isCell, numbers } = operand;
      if (word !== undefined) return constant(word, rows.length);
      const column = branches ? branches[0].tests?.() : isCell && places === undefined ? undefined : numbers?.();
      if (column === undefined) return undefined;
      const isWhole = typeof column === 'number' || column.length === rows.length;
      const values = isWhole ? spread(column, rows.length) : takeFloats(column, rows);
      if (!branches) return cellsOf(values);
      const parts = [1, 0].map((outcome, index) => {
        const slots = slotsWhere(values, outcome);
        return { cells: atOnce(branches[index + 1], takeInts(rows, slots)), slots };
      });
      return parts.every(({ cells }) => cells) ? merge(rows.length, parts as Part[]) : undefined;
    }

    function evaluate(batch: Batch, operand: Operand, rows: Int32Array): Cells {
      const quick = atOnce(operand, rows);
      if (quick) return quick;
      const { value, number } = operand;
      const numbers = batchFloats(rows.length);
      let strings: string[] | undefined;
      let slot = 0;
      try {
        for (; slot < rows.length; slot++) {
          let result = value(rows[slot]);
          // A cell that is passed through is rounded like a computed number.
          if (places !== undefined && typeof result === 'string' && !isNone(number(rows[slot])))
            result = number(rows[slot]);
          if (typeof result === 'number' && !strings) numbers[slot] = result;
          else {
            strings ??= Array.from(numbers.subarray(0, slot), (earlier) => printAt(earlier, places));
            strings.push(isNum(result) ? printAt(result, places) : String(result));
          }
        }
      } catch (error) {
        throw expression.located(error, batch.start + rows[slot]);
      }
      return strings ? fromStrings(strings) : cellsOf(numbers);
    }

    function cells(batch: Batch): Cells {
      const operand = expression.bind((source) => source.cells(batch));
      const { rows, length } = scope.slots(batch);
      const gappy = needed.map((source) => filledOf(source.cells(batch))).filter((filled) => filled.includes(0));
      if (gappy.length === 0) return evaluate(batch, operand, rows);
      const isWhole = batchBytes(length).fill(1);
      for (const filled of gappy) for (let slot = 0; slot < length; slot++) isWhole[slot] &= filled[rows[slot]];
      const slots = slotsWhere(isWhole, 1);
      return merge(length, [{ cells: evaluate(batch, operand, takeInts(rows, slots)), slots }]);
    }

    const nullable = needed.some(({ type }) => type.nullable);
    return { cells, type: { ...(places === undefined ? STRING : numberType(places)), nullable } };
  },
};
