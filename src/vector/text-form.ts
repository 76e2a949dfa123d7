// Tells the kernels how a type is written as text.
import { textFormKernel } from '../kernel/generated/text-form.js';
import { alloc, copyIn, type Pointer } from '../kernel/memory.js';
import { type Type, UNIT_PLACES } from '../schema/types.js';
import { type Vector, widthOf } from './vector.js';

/** The numbers of kernel/assembly/shared/text-form.ts. */
const Form = { signed: 0, unsigned: 1, decimal: 2, date: 3, time: 4, timestamp: 5, local: 6, int96: 7, uuid: 8 };

export interface TextForm {
  form: number;
  width: number;
  /** A decimal's scale, or the places of a second in a unit. */
  places: number;
  precision: number;
}

/** For integers, decimals, dates, times, timestamps and UUIDs. */
export function textFormOf(type: Type): TextForm | undefined {
  const of = (form: number, places = 0, precision = 0): TextForm => ({ form, width: widthOf(type), places, precision });
  switch (type.kind) {
    case 'int':
      return of(type.signed ? Form.signed : Form.unsigned);
    case 'decimal':
      return of(Form.decimal, type.scale, type.precision);
    case 'time':
      return of(Form.time, UNIT_PLACES[type.unit]);
    case 'timestamp':
      return of(type.local ? Form.local : Form.timestamp, UNIT_PLACES[type.unit]);
    case 'int96':
      return of(Form.int96, UNIT_PLACES.ns);
    case 'date':
    case 'uuid':
      return of(Form[type.kind]);
    default:
      return undefined;
  }
}

/** Whether JavaScript's value for the type is made from its text form. */
export const readsAsText = ({ kind }: Type): boolean => ['decimal', 'date', 'time', 'uuid', 'json'].includes(kind);

/** Copies some values of a fixed width into kernel memory. */
export function copyValuesIn({ values }: Vector, width: number, start: number, end: number): Pointer {
  return copyIn(new Uint8Array(values.buffer, values.byteOffset + start * width, (end - start) * width));
}

/** The ASCII text of slots, null ones included, with one more offset than slots. Call it inside `withScratch`. */
export function formatValues(
  { form, width, places }: TextForm,
  vector: Vector,
  start: number,
  end: number,
): { text: Pointer; offsets: Pointer } {
  const count = end - start;
  const values = copyValuesIn(vector, width, start, end);
  const text = alloc(count * (width > 16 ? 84 : 44));
  const offsets = alloc((count + 1) * 4);
  textFormKernel().formatValues(form, width, places, values, count, text, offsets);
  return { text, offsets };
}
