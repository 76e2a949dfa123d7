// With a schema there is no first pass, so only the first rows of a file can show how it writes numbers.
import { optionHint } from '../../../../base/option-hint.js';
import { show } from '../../../../base/show.js';
import type { StructType } from '../../../../schema/types.js';
import { formatKindOf, withoutCurrency } from '../cell-format.js';
import type { Row } from './split.js';

/** 1.234 and 1,234 have a mark that may be either kind. */
const AMBIGUOUS = /^-?[1-9]\d{0,2}[.,]\d{3}$/;
const COMMA_FRACTION = /^-?\d[\d. \u00a0\u202f]*,\d+(e[-+]?\d+)?$/i;

/** For a file whose delimiter is not a comma. `doubt` is a note, for points that may stand between thousands. */
export function marksInSample(
  { fields }: StructType,
  names: string[],
  rows: Row[],
  currency: string | undefined,
): { hasDecimalCommas: boolean; doubt?: string } {
  const numeric = new Set(fields.filter(({ type }) => formatKindOf(type) === 'number').map(({ name }) => name));
  const numbers = rows
    .flatMap(({ cells }) => cells.filter((_, i) => numeric.has(names[i])))
    .map((cell) => withoutCurrency(cell, currency));
  const plain = numbers.filter((cell) => !AMBIGUOUS.test(cell));
  if (plain.some((cell) => COMMA_FRACTION.test(cell))) return { hasDecimalCommas: true };
  const doubtful = plain.some((cell) => cell.includes('.')) ? undefined : numbers.find((cell) => cell.includes('.'));
  const advice = `${optionHint({ thousands: '.' })} or ${optionHint({ decimal: '.' })} settles it`;
  const doubt =
    doubtful && `the point in ${show(doubtful)} is read as decimal, but may stand between thousands; ${advice}`;
  return { hasDecimalCommas: false, doubt };
}
