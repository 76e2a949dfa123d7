// Dates, timestamps and intervals as JavaScript values.

import { textKernel } from '../../kernel/generated/text.js';
import { alloc, heap, withScratch } from '../../kernel/memory.js';
import type { Type } from '../../schema/types.js';
import { copyValuesIn, textFormOf } from '../../vector/text-form.js';
import { isValid, type Vector } from '../../vector/vector.js';
import { dataViewOf, mapped, perSlot, type ValueReader, withNulls } from '../reader.js';
import { JULIAN_EPOCH, MAX_DATE, MILLIS_PER_DAY, NANOS_PER_DAY, Timestamp } from '../timestamp.js';
import { readNumbers } from './numbers.js';
import { textFormReader } from './text.js';

/** About 180 years. */
const CACHED_DAYS = 2 ** 16;
/** Formatting fewer days than this is quicker than making the cache. */
const DAYS_BEFORE_CACHING = 4096;
let daysRead = 0;
let cachedDays: Int32Array | undefined;
let cachedTexts: (string | undefined)[];

/** Rows that share a day share its string, which saves making and collecting one for each. */
function readDays(format: ValueReader, vector: Vector, start: number, end: number): ArrayLike<unknown> {
  if (!cachedDays && (daysRead += end - start) < DAYS_BEFORE_CACHING) return format(vector, start, end);
  if (!cachedDays) [cachedDays, cachedTexts] = [new Int32Array(CACHED_DAYS), new Array(CACHED_DAYS).fill(undefined)];
  const [days, known, knownTexts] = [vector.values as Int32Array, cachedDays, cachedTexts];
  const texts = new Array(end - start);
  let formatted: ArrayLike<unknown> | undefined;
  for (let slot = start; slot < end; slot++) {
    const place = days[slot] & (CACHED_DAYS - 1);
    if ((known[place] !== days[slot] || knownTexts[place] === undefined) && isValid(vector, slot)) {
      formatted ??= format(vector, start, end);
      known[place] = days[slot];
      knownTexts[place] = formatted[slot - start] as string;
    }
    texts[slot - start] = knownTexts[place];
  }
  return withNulls(texts, vector, start);
}

export function dayReader(type: Type): ValueReader {
  const format = textFormReader(type);
  return (vector, start, end) => readDays(format, vector, start, end);
}

export const dayAsDate = (days: number): Date =>
  Math.abs(days * MILLIS_PER_DAY) <= MAX_DATE
    ? new Date(days * MILLIS_PER_DAY)
    : new Timestamp(BigInt(days) * NANOS_PER_DAY);

export const readDaysAsDates: ValueReader = /* @__PURE__ */ mapped(readNumbers, dayAsDate);

function int96At(view: DataView, slot: number): bigint {
  return (
    (BigInt(view.getInt32(slot * 12 + 8, true)) - JULIAN_EPOCH) * NANOS_PER_DAY + view.getBigInt64(slot * 12, true)
  );
}

export const readInt96Nanos: ValueReader = /* @__PURE__ */ perSlot((vector) => {
  const view = dataViewOf(vector);
  return (slot) => int96At(view, slot);
});

function datesOf(millis: Float64Array): unknown[] {
  const dates = new Array(millis.length);
  for (let i = 0; i < millis.length; i++) dates[i] = new Date(millis[i]);
  return dates;
}

/** For timestamps and int96. */
export function instantReader(type: Type): ValueReader {
  const { width, places } = textFormOf(type)!;
  return (vector, start, end) =>
    withScratch(() => {
      const count = end - start;
      const source = copyValuesIn(vector, width, start, end);
      const [millisAt, nanosAt] = [alloc(count * 8), alloc(count * 4)];
      const areDates = textKernel().splitInstants(source, width, places, count, millisAt, nanosAt);
      const millis = new Float64Array(heap.buffer, millisAt, count);
      if (areDates && vector.nullCount * 8 <= vector.length) return withNulls(datesOf(millis), vector, start);
      const nanos = new Int32Array(heap.buffer, nanosAt, count);
      const dates = new Array(count);
      for (let i = 0; i < count; i++) {
        if (!isValid(vector, start + i)) dates[i] = null;
        else if (Math.abs(millis[i]) <= MAX_DATE) {
          dates[i] = nanos[i] === 0 ? new Date(millis[i]) : new Timestamp(millis[i], nanos[i]);
        } else if (type.kind === 'int96') dates[i] = new Timestamp(int96At(dataViewOf(vector), start + i));
        else dates[i] = new Timestamp((vector.values[start + i] as bigint) * 10n ** BigInt(9 - places));
      }
      return dates;
    });
}

export const readIntervals: ValueReader = /* @__PURE__ */ perSlot((vector) => {
  const view = dataViewOf(vector);
  const part = (slot: number, index: number): number => view.getUint32(slot * 12 + index * 4, true);
  return (slot) => ({ months: part(slot, 0), days: part(slot, 1), milliseconds: part(slot, 2) });
});
