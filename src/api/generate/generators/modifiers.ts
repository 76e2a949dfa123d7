// What any generator's cells may go through: anomaly, missing, mask, case and repeat, in that order.

import { STRING } from '../../../schema/types.js';
import { batchInts } from '../cells/arena.js';
import { calculateAll, rangeOf, spread } from '../cells/arithmetic.js';
import { booleans, type Cells, constant, fixed, fromStrings, fromUnits } from '../cells/cells.js';
import { overwrite } from '../cells/combine.js';
import { stringsOf } from '../cells/convert.js';
import { CASES, maskFilter } from '../cells/filters.js';
import { placeInts, takeFloats } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import { type Context, partContext } from '../context.js';
import {
  type Decimal,
  isNumeric,
  multiply,
  parseDecimal,
  powerOfTen,
  printDecimal,
  QUICK_UNITS,
  rescale,
} from '../decimal.js';
import { changedDomain } from '../domain.js';
import { BOOL, type Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import { distinctElements } from './distinct.js';
import { slotsHit } from './draw.js';
import { accumulated, repetition } from './repeat.js';

export const MODIFIERS =
  'anomaly anomaly_factor anomaly_flag missing missing_as mask case repeat separator lengths distinct'.split(' ');

export interface Modified extends Producer {
  /** Whether each cell is an anomaly. */
  flag?: Producer;
}

/** Multiplies the numbers among `hits`, and says which those were. */
function spike(cells: Cells, hits: Int32Array, factor: Decimal): { cells: Cells; slots: Int32Array } {
  if (hits.length === 0) return { cells, slots: hits };
  const times = ({ units, places }: Decimal) =>
    rescale({ units: multiply(units, factor.units), places: places + factor.places }, places);
  if (cells.kind === 'fixed') {
    const { values, places, pad } = cells;
    const products = typeof factor.units === 'number' && calculateAll('*', takeFloats(values, hits), factor.units);
    const isSmall = products instanceof Float64Array && rangeOf(products).every((end) => Math.abs(end) < QUICK_UNITS);
    const units =
      isSmall && calculateAll('+', calculateAll('round', calculateAll('/', products, powerOfTen(factor.places)), 0), 0);
    const spiked = units
      ? fixed(units as Float64Array, places, pad)
      : fromUnits(hits.length, places, pad, (hit) => times({ units: values[hits[hit]], places }));
    return { cells: overwrite(cells, hits, spiked), slots: hits };
  }
  const strings = stringsOf(cells);
  const slots = hits.filter((slot) => isNumeric(strings[slot]));
  const spiked = Array.from(slots, (slot) => {
    const value = parseDecimal(strings[slot]);
    return printDecimal({ ...value, units: times(value) }, /^[+-]?(0\d+)/.exec(strings[slot])?.[1].length);
  });
  return { cells: overwrite(cells, slots, fromStrings(spiked)), slots };
}

/** A filler such as -1 is a number where it prints as the other cells do, so that they need not become text. */
function fillerAmong(cells: Cells, filler: string, length: number): Cells {
  if (cells.kind !== 'fixed' || !isNumeric(filler)) return constant(filler, length);
  const { places, pad } = cells;
  const { units } = parseDecimal(filler);
  return typeof units === 'number' && printDecimal({ units, places }, pad) === filler
    ? fixed(spread(units, length), places, pad)
    : constant(filler, length);
}

function modified(gen: Element, context: Context, plain: Producer): Modified {
  const factor = gen.decimal('anomaly_factor') ?? { units: 10, places: 0 };
  const anomalies = slotsHit(partContext(context, 'anomaly'), gen.probability('anomaly') ?? 0);
  const spiked = perBatch((batch) => spike(plain.cells(batch), anomalies(batch), factor));
  const missing = gen.probability('missing') ?? 0;
  const gaps = perBatch(slotsHit(partContext(context, 'missing'), missing));
  const filler = gen.text('missing_as') ?? '';
  const [mask, letterCase] = [gen.text('mask'), gen.choice('case', Object.keys(CASES) as (keyof typeof CASES)[])];
  if (mask === '') throw gen.expected('mask', 'a pattern such as "xxx-xxx"');
  const filters = [mask && maskFilter(mask, gen.config, gen.offsetOf('mask', 0)), letterCase && CASES[letterCase]];
  const format = (cells: Cells): Cells => filters.reduce((text, filter) => (filter ? filter(text) : text), cells);
  const cells = (batch: Batch): Cells => {
    let { cells } = spiked(batch);
    if (gaps(batch).length > 0) cells = overwrite(cells, gaps(batch), fillerAmong(cells, filler, gaps(batch).length));
    return format(cells);
  };
  const unformatted = (batch: Batch): Cells =>
    overwrite(spiked(batch).cells, gaps(batch), constant('', gaps(batch).length));
  const flags = (batch: Batch): Cells => {
    const { cells, slots } = spiked(batch);
    const marks = batchInts(cells.length);
    placeInts(marks, slots, batchInts(slots.length), 1);
    placeInts(marks, gaps(batch), batchInts(gaps(batch).length));
    return booleans(marks);
  };
  const type = { ...(mask || letterCase ? STRING : plain.type), nullable: plain.type.nullable || missing > 0 };
  const isFormatted = mask || letterCase;
  const isSometimesChanged = missing > 0 || gen.has('anomaly');
  if (
    gen.has('anomaly') &&
    gen.text('type') === 'text' &&
    !gen
      .required('value')
      .split(',')
      .some((text) => isNumeric(text.trim()))
  ) {
    gen.warn('anomaly multiplies numbers, and no option is one', 'anomaly');
  }
  return {
    ...(!isSometimesChanged && (isFormatted ? { domain: () => changedDomain(plain.domain?.(), format) } : plain)),
    ...((isFormatted || filler) && { unformatted }),
    cells,
    type,
    flag: gen.has('anomaly_flag') ? { cells: flags, type: BOOL } : undefined,
  };
}

export function withModifiers(gen: Element, context: Context, compile: (context: Context) => Producer): Modified {
  gen.needBeside('anomaly_flag', 'anomaly');
  for (const name of ['separator', 'lengths', 'distinct']) gen.needBeside(name, 'repeat');
  if (gen.text('type') !== 'running') gen.needBeside('accumulate', 'repeat');
  if (!gen.has('repeat')) return modified(gen, context, compile(context));
  const { inner, longest, listOf } = repetition(gen, context);
  const plain = gen.flag('distinct') ? distinctElements(gen, inner, compile, longest) : compile(inner);
  const elements = modified(gen, inner, plain);
  const list = listOf(gen.has('accumulate') ? accumulated(gen, elements, inner) : elements);
  return { ...list, longest, flag: elements.flag && listOf(elements.flag) };
}
