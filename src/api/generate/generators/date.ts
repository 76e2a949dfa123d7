// Dates and times in UTC: drawn from a window, or walked in steps.

import type { InlayError } from '../../../base/errors.js';
import { type LeafType, STRING } from '../../../schema/types.js';
import { batchFloats } from '../cells/arena.js';
import { countedRows, type Dates } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import type { Context, Generator } from '../context.js';
import { compileDateFormat, DAY, type DateFormat } from '../date-format.js';
import { changedDomain } from '../domain.js';
import { parseInstant } from '../instant.js';
import type { Domain, Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { addMonths, EARLIEST, LATEST, STEP_MILLIS, STEP_MONTHS, weekdayStops } from './calendar.js';
import { offsetDates } from './date-offset.js';
import { uniformly } from './draw.js';
import { isSequential, ORDER_ATTRIBUTES, runsOut } from './options.js';

const DATE: LeafType = { kind: 'date', nullable: false };
const PRECISIONS = { day: DAY, second: 1000, millisecond: 1 };

/** Both ends are included. A walk may have no end. */
interface Window {
  start: number;
  end?: number;
  hasTime: boolean;
}

const midnightOf = (instant: number): number => Math.floor(instant / DAY) * DAY;

export function birthWindow(gen: Element, now: number): Window {
  const [youngest, oldest] = [gen.integer('youngest', 0, 1000) ?? 10, gen.integer('oldest', 0, 1000) ?? 80];
  if (youngest > oldest) throw gen.error(`youngest (${youngest}) is above oldest (${oldest}); set both`, 'youngest');
  const today = midnightOf(now);
  const [start, end] = [addMonths(today, -12 * (oldest + 1)) + DAY, addMonths(today, -12 * youngest)];
  if (start < EARLIEST) throw gen.error('these ages reach back past the year 0; lower oldest', 'oldest');
  return { start, end, hasTime: false };
}

function windowOf(gen: Element, now: number, isWalk: boolean): Window {
  gen.exclude('range', 'value', 'from', 'to');
  gen.exclude('value', 'from', 'to');
  gen.needBeside('to', 'from');
  if (!isWalk) gen.needBeside('from', 'to');
  const value = gen.text('value')?.trim();
  if (value === 'birth') return birthWindow(gen, now);
  const name = ['range', 'value', 'from'].find((name) => gen.has(name));
  if (!name) return { start: Math.min(0, now), end: Math.max(0, now), hasTime: false };
  const texts = name === 'from' ? [gen.text('from')!, gen.text('to') ?? []].flat() : gen.text(name)!.split('..');
  const ends = texts.map((text, index) => {
    const instant =
      name === 'value' && value === 'now'
        ? now
        : name === 'value' && value === 'today'
          ? midnightOf(now)
          : parseInstant(text.trim().replace(/^(\d{4})([./])(\d\d)\2/, '$1-$3-'));
    if (
      instant !== undefined &&
      instant >= EARLIEST &&
      instant <= LATEST &&
      texts.length <= 2 &&
      (name !== 'range' || texts.length === 2)
    )
      return instant;
    if (name === 'from')
      throw gen.expected(index === 0 ? 'from' : 'to', 'a real date such as "2024-01-31" or "2024-01-31T08:30"');
    const others = name === 'value' ? ', one date, "today", "now" or "birth"' : '';
    throw gen.expected(name, `two real dates such as "2024-01-01..2024-12-31T18:00"${others}`);
  });
  if (ends[0] > ends[1]) throw gen.error('the window ends before it starts; put the earlier date first', name, 0);
  return { start: ends[0], end: ends[1], hasTime: value === 'now' || texts.some((text) => text.includes(':')) };
}

/** The milliseconds in the finest unit that a format shows along with all greater ones, if it shows a whole date. */
function shownUnit({ shows }: DateFormat): number | undefined {
  if (!['year', 'month', 'day'].every((field) => shows.has(field))) return undefined;
  const finest = ['hour', 'minute', 'second', 'milli', ''].findIndex((field) => !shows.has(field));
  return [DAY, 3_600_000, 60_000, 1000, 1][finest];
}

export function drawnDates(
  { start, end = start, hasTime }: Window,
  gen: Element,
  context: Context,
  locale: string,
): Producer {
  const unit =
    PRECISIONS[gen.choice('precision', ['day', 'second', 'millisecond']) ?? (hasTime ? 'millisecond' : 'day')];
  const last = Math.floor(end / unit);
  const first = Math.min(Math.ceil(start / unit), last);
  const format = formatOf(gen, locale);
  const domain = (): Domain | undefined => {
    // Instants that print alike are one value.
    const step = Math.max(unit, shownUnit(format) ?? unit);
    const [from, to] = [first, last].map((count) => Math.floor((count * unit) / step));
    const at = (indices: Float64Array) =>
      dates(
        indices.map((index) => Math.max((from + index) * step, first * unit)),
        format,
      );
    const all = { size: to - from + 1, at };
    return shownUnit(format) ? all : changedDomain(all, (cells) => cells);
  };
  return { ...formatted(uniformly(context, first, last - first + 1, unit), format), domain };
}

function parseStep(gen: Element): { millis: number; months: number } {
  const text = (gen.text('step') ?? '1d').replaceAll(' ', '').replace(/^\d+$/, '$&d');
  const total = (units: Record<string, number>): number =>
    [...text.matchAll(/(\d+)(mo|\D)/g)].reduce((sum, [, count, unit]) => sum + Number(count) * (units[unit] ?? 0), 0);
  const [millis, months] = /^(\d{1,12}(mo|[smhdwy]))+$/.test(text) ? [total(STEP_MILLIS), total(STEP_MONTHS)] : [0, 0];
  if (millis > 0 !== months > 0) return { millis, months };
  throw gen.expected(
    'step',
    'a time in s, m, h, d and w such as "2h15m", or in mo and y such as "1y6mo", but not both',
  );
}

function walk({ start, end }: Window, gen: Element, context: Context): (batch: Batch) => Float64Array {
  const { millis, months } = parseStep(gen);
  const stepAt = (index: number): number => (months > 0 ? addMonths(start, index * months) : start + index * millis);
  const limit = end ?? LATEST;
  // No month is shorter than 28 days, so this many steps is never too few.
  let count = Math.floor((limit - start) / (millis || months * 28 * DAY)) + 1;
  while (!(stepAt(count - 1) <= limit)) count--;
  const kept = gen.has('weekdays') ? weekdayStops(gen, start, millis, limit) : undefined;
  if (kept) count = kept.count;
  const wraps = (gen.flag('cycle') ?? true) && end !== undefined;
  const { scope } = context;
  const tooFar = (row?: number): InlayError =>
    end === undefined
      ? gen.error('the dates pass the year 9999; shorten step or lower count', 'step')
      : runsOut(gen, count, row);
  if (!wraps && scope.total! > count) throw tooFar();
  const isList = gen.has('repeat');
  // Counting in months is slow, but there are at most 120,000 of them.
  const stops = months > 0 ? new Float64Array(count) : undefined;
  return (batch) => {
    const { rows, length } = scope.slots(batch);
    const first = isList ? scope.ranks(batch).first : batch.start;
    if (!isList && !stops && !kept && first + batch.length <= count) return countedRows(rows, first, start, millis);
    const values = batchFloats(length);
    for (let slot = 0; slot < length; slot++) {
      const index = first + (isList ? slot : rows[slot]);
      if (index >= count && !wraps) throw tooFar(batch.start + rows[slot]);
      const stop = index < count ? index : index % count;
      values[slot] = stops ? (stops[stop] ||= stepAt(stop)) : kept ? kept.at(stop) : start + stop * millis;
    }
    return values;
  };
}

function formatOf(gen: Element, locale: string): DateFormat {
  // The default format shows a day, so a typed column can take that day without reading the locale's spelling.
  return { ...compileDateFormat(gen, locale), ...(!gen.has('format') && { resolution: DAY }) };
}

const dates = (values: Float64Array, format: DateFormat): Dates => ({
  kind: 'dates',
  length: values.length,
  values,
  format,
});

function formatted(instants: (batch: Batch) => Float64Array, format: DateFormat): Producer {
  return { cells: (batch) => dates(instants(batch), format), type: STRING };
}

function walked(window: Window, gen: Element, context: Context, locale: string): Producer {
  const [instants, format] = [walk(window, gen, context), formatOf(gen, locale)];
  const { millis, months } = parseStep(gen);
  const wraps = window.end !== undefined && gen.flag('cycle') !== false;
  return { ...formatted(instants, format), neverRepeats: !wraps && millis + months * DAY >= shownUnit(format)! };
}

export const date: Generator = {
  attributes: [
    ...'value range from to format precision step youngest oldest of plus weekdays'.split(' '),
    ...ORDER_ATTRIBUTES,
  ],
  compile(gen, context) {
    const locale = gen.text('local') ?? context.recipe.locale;
    const isWalk = isSequential(gen);
    const stray = isWalk ? undefined : ['step', 'weekdays'].find((name) => gen.has(name));
    if (stray) throw gen.error(`${stray} needs order="sequential"; add it, or remove ${stray}`, stray);
    gen.needBeside('plus', 'of');
    if (gen.has('of')) {
      const offset = formatted(offsetDates(gen, context), formatOf(gen, locale));
      const { nullable } = context.names.named(gen, 'of').type;
      return { ...offset, type: { ...(gen.text('format') === 'YYYY-MM-DD' ? DATE : offset.type), nullable } };
    }
    const window = windowOf(gen, context.recipe.now, isWalk);
    const producer = isWalk ? walked(window, gen, context, locale) : drawnDates(window, gen, context, locale);
    return gen.text('format') === 'YYYY-MM-DD' ? { ...producer, type: DATE } : producer;
  },
};
