// Some values that no one type holds are still compared, by their text: the decimal 12.50 and the double 12.5, or a UUID
// and the string that a CSV file has for it.

import { commonScalar } from '../../compute/cast/common-type.js';
import { conversion, hasTextForm } from '../../compute/cast/convert.js';
import type { Cast } from '../../compute/cast/plan.js';
import { isLeaf, isList, isNumber, type LeafType, STRING, type Type } from '../../schema/types.js';
import { buildVector } from '../../values/builders/index.js';
import { valueReader } from '../../values/readers/index.js';

function goesAsText(a: LeafType, b: LeafType, isInferred: boolean): boolean {
  // Text has a narrow float's shortest digits, which as a double are another number.
  if (a.kind === 'float' && b.kind === 'float') return isInferred && a.bits !== b.bits;
  if (commonScalar(a, b)) return false;
  if (isNumber(a) && isNumber(b)) return true;
  return isInferred && ((a.kind === 'string' && hasTextForm(b)) || (b.kind === 'string' && hasTextForm(a)));
}

/** `type`, with a string for each value that is compared by its text with its counterpart in `other`. */
export function withTexts(type: Type, other: Type | undefined, isInferred: boolean): Type {
  if (!other) return type;
  if (isLeaf(type) && isLeaf(other))
    return goesAsText(type, other, isInferred) ? { ...STRING, nullable: type.nullable } : type;
  if (isList(type) && isList(other)) return { ...type, element: withTexts(type.element, other.element, isInferred) };
  if (type.kind !== 'struct' || other.kind !== 'struct') return type;
  const others = new Map(other.fields.map((field) => [field.name, field.type]));
  const fields = type.fields.map((field) => ({
    ...field,
    type: withTexts(field.type, others.get(field.name), isInferred),
  }));
  return { ...type, fields };
}

/** The one spelling of a number that has no exponent and no zeros at the end of its fraction. */
function plainDigits(text: string): string {
  const parts = /^(-?)(\d+)\.?(\d*)(?:e([+-]?\d+))?$/.exec(text);
  if (!parts) return text;
  const [, sign, whole, fraction, exponent = 0] = parts;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, 1 - point)) + (whole + fraction).padEnd(point, '0');
  const rest = digits.slice(Math.max(1, point)).replace(/0+$/, '');
  return `${sign}${digits.slice(0, Math.max(1, point))}${rest && '.'}${rest}`;
}

/** The cast to the strings of `withTexts`. */
export function asText(from: Type, to: Type): Cast {
  const print = conversion(from, to);
  if (from.kind !== 'float' && from.kind !== 'decimal') return print;
  const read = valueReader(to, {});
  return (vector) => {
    const texts = read(print(vector), 0, vector.length) as (string | null)[];
    return buildVector(
      to,
      texts.map((text) => text && plainDigits(text)),
    );
  };
}
