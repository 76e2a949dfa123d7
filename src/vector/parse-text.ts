// Turns text into the values of a type, exactly or not at all.
import { InlayError } from '../base/errors.js';
import { show } from '../base/show.js';
import { parseKernel } from '../kernel/generated/parse.js';
import { heapView, type Pointer, viewAt } from '../kernel/memory.js';
import { VIEW_BYTES } from '../schema/columns.js';
import { printRequired } from '../schema/print.js';
import type { Type } from '../schema/types.js';
import { textFormOf } from './text-form.js';

const NOUNS: Partial<Record<Type['kind'], string>> = {
  null: 'null',
  bool: 'a boolean',
  int: 'an integer',
  float: 'a number',
  decimal: 'a decimal number',
  string: 'text',
  enum: 'text',
  json: 'JSON',
  uuid: 'a UUID',
  date: 'a calendar day such as "2020-05-14"',
  time: 'a time such as "12:30:00"',
  timestamp: 'a Date or ISO 8601 text',
  int96: 'a Date or ISO 8601 text',
  interval: 'an object of months, days and milliseconds, each from 0 to 4294967295',
  list: 'an array',
  map: 'a Map or a plain object',
  struct: 'an object',
};

export type Misfit = 'malformed' | 'too-precise' | 'out-of-range' | 'unsafe' | 'wrong-size' | 'not-midnight';
/** By the outcomes of kernel/assembly/shared/parse.ts. */
const MISFITS: Misfit[] = ['malformed', 'too-precise', 'out-of-range'];

/** Says why a value does not fit a type. `noun` is what a well-formed value would be. */
export function misfitReason(type: Type, value: unknown, problem: Misfit, noun = NOUNS[type.kind] ?? 'bytes'): string {
  const complaint = {
    malformed: `is not ${noun}`,
    'too-precise': 'has more decimal places than its type holds',
    'out-of-range': 'is out of range',
    unsafe: 'is past 2^53, where numbers are not exact; give a bigint',
    'wrong-size': 'has the wrong size',
    'not-midnight': 'is at midnight neither in UTC nor in the local time zone, so it names no one day',
  }[problem];
  return `${show(value)} ${complaint} (${printRequired(type)})`;
}

/** The error for a value that does not fit a type. `slot` counts from 0. */
export function misfit(type: Type, value: unknown, problem: Misfit = 'malformed', slot?: number): InlayError {
  const row = slot === undefined ? undefined : slot + 1;
  return new InlayError('invalid-value', misfitReason(type, value, problem), { row });
}

/** Parses views into `values` wherever the flag is set, for a type that has a text form. It stops at the first failure. */
export function tryParseViews(
  type: Type,
  views: Pointer,
  flags: Pointer,
  count: number,
  values: Pointer,
): { slot: number; problem: Misfit } | undefined {
  const { form, width, places, precision } = textFormOf(type)!;
  const failure = parseKernel().parseValues(form, width, places, precision, views, flags, count, values);
  return failure === 0 ? undefined : { slot: Math.floor(failure / 4), problem: MISFITS[(failure % 4) - 1] };
}

/** As `tryParseViews`, but it throws. The error's row is the slot, counting from 1. */
export function parseViews(type: Type, views: Pointer, flags: Pointer, count: number, values: Pointer): void {
  const failure = tryParseViews(type, views, flags, count, values);
  if (!failure) return;
  const { slot, problem } = failure;
  const view = views + slot * VIEW_BYTES;
  const bytes = viewAt(heapView.getUint32(view, true), Math.min(heapView.getUint32(view + 4, true), 1000));
  throw misfit(type, new TextDecoder().decode(bytes), problem, slot);
}
