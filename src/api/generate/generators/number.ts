import { calculateAll } from '../cells/arithmetic.js';
import { type Cells, fixed, fromStrings, fromUnits } from '../cells/cells.js';
import { overwrite, take } from '../cells/combine.js';
import { flagsWhere } from '../cells/convert.js';
import { slotsWhere, takeFloats } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import { alternatives, type Context, compileBranches, type Generator, partContext } from '../context.js';
import { add, isExact, narrow, printDecimal } from '../decimal.js';
import { domainOfCases, MAX_NUMBERED } from '../domain.js';
import { type Domain, decimalsOf, INT64, numberType, type Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import { Random } from '../run/random.js';
import { bucketsOf, firstAbove, inShares, weightsOf } from '../run/shares.js';
import { distributed, PARAMETERS } from './distributions.js';
import { drawEach, uniformly } from './draw.js';
import type { Pattern } from './regex-parse.js';
import { patternProducer } from './spelling.js';

const MAX_DIGITS = 10_000;
/** So many digits are exact in a double. */
const EXACT_DIGITS = 15;

/** In units of the last decimal place. */
interface Range {
  low: bigint;
  size: bigint;
  pad: number;
}

function parseRanges(gen: Element, places: number, length: number | undefined): Range[] {
  const value = gen.required('value').trim();
  const texts =
    value === 'bit' ? ['0..1'] : /^\[.*\]$/s.test(value) ? value.slice(1, -1).split(/\]\s*,\s*\[/) : [value];
  return texts.map((text) => {
    const bounds = /^\s*([+-]?\d{1,1000})\s*\.\.\s*([+-]?\d{1,1000})\s*$/.exec(text)?.slice(1);
    if (!bounds) {
      const example = /^-?\d+$/.test(text) ? `"${text}..${text}"` : '"1..10" (for fractions, add decimals)';
      throw gen.expected('value', `a range of integers such as ${example}, several as "[1..9],[50..59]", or "bit"`);
    }
    const [low, high] = bounds.map((bound) => BigInt(bound) * 10n ** BigInt(places));
    if (low > high) throw gen.expected('value', `a range with its low end first, such as "${bounds[1]}..${bounds[0]}"`);
    const digits = bounds.map((bound) => bound.replace(/^[+-]/, ''));
    const isPadded = digits.some((bound) => /^0\d/.test(bound));
    return {
      low,
      size: high - low + 1n,
      pad: length ?? (isPadded ? Math.max(...digits.map((bound) => bound.length)) : 0),
    };
  });
}

function fromRanges(ranges: Range[], places: number, context: Context): (batch: Batch) => Cells {
  const [{ pad }] = ranges;
  const isAlike = ranges.every((range) => range.pad === pad);
  const pickRange = (random: Random): number => (ranges.length > 1 ? random.below(ranges.length) : 0);
  const [lows, sizes] = [ranges.map(({ low }) => Number(low)), ranges.map(({ size }) => Number(size))];
  const fairSize = ranges.length === 1 ? Infinity : 2 ** 40;
  if (isAlike && sizes.every((size, i) => size <= fairSize && isExact(Math.abs(lows[i]) + size))) {
    const fromAny = (random: Random): number => {
      const range = pickRange(random);
      return lows[range] + random.below(sizes[range]);
    };
    const units = ranges.length === 1 ? uniformly(context, lows[0], sizes[0]) : drawEach(context, fromAny);
    return (batch) => fixed(units(batch), places, pad);
  }
  const random = new Random(context.key);
  return (batch) => {
    const { ids, length } = context.scope.slots(batch);
    const draw = (slot: number) => {
      const { low, size, pad } = ranges[pickRange(random.at(ids[slot]))];
      return { units: narrow(low + random.belowWide(size)), places, pad };
    };
    if (isAlike) return fromUnits(length, places, pad, (slot) => draw(slot).units);
    return fromStrings(Array.from(ids, (_, slot) => draw(slot)).map((value) => printDecimal(value, value.pad)));
  };
}

/** Of ranges that do not overlap. Only the start of a range too long to number is used. */
function domainOfRanges(ranges: Range[], places: number): Domain | undefined {
  const sorted = ranges.toSorted((a, b) => Number(a.low - b.low));
  const [{ pad }] = ranges;
  if (sorted.some((range, i) => range.pad !== pad || range.low + range.size > sorted[i + 1]?.low)) return undefined;
  let size = 0;
  const ends = Float64Array.from(sorted, (range) => (size = Math.min(size + Number(range.size), MAX_NUMBERED)));
  const shifts = sorted.map(({ low }, i) => narrow(low - BigInt(ends[i - 1] ?? 0)));
  const unitsAt = (index: number) => add(shifts[firstAbove(ends, index)], index);
  const offsets = Float64Array.from(shifts, Number);
  const isShort = offsets.every((offset) => isExact(Math.abs(offset) + size));
  const at = (indices: Float64Array): Cells => {
    if (!isShort) return fromUnits(indices.length, places, pad, (slot) => unitsAt(indices[slot]));
    const shift = offsets.length === 1 ? offsets[0] : takeFloats(offsets, bucketsOf(indices, ends));
    return fixed(calculateAll('+', indices, shift) as Float64Array, places, pad);
  };
  return { size, at };
}

function ranged(ranges: Range[], places: number, context: Context): Producer {
  const domain = () => domainOfRanges(ranges, places);
  return { cells: fromRanges(ranges, places, context), type: numberType(places), domain };
}

/** The least number that fills its width, in the range's units. */
const leastUnpadded = (pad: number, places: number): bigint => 10n ** BigInt(pad - 1 + places);
const startsWithZero = (text: string): boolean => /^-?0\d/.test(text);

/** For `first_zero="false"`: a number that would be padded is drawn again, among those that fill their width. */
function unpadded(gen: Element, ranges: Range[], places: number, context: Context): Producer {
  const filled = ranges.flatMap((range) => {
    if (range.pad < 2) return [range];
    const [least, end] = [leastUnpadded(range.pad, places), range.low + range.size];
    const negative = end > 1n - least ? { ...range, size: 1n - least - range.low } : range;
    const positive = range.low < least ? { ...range, low: least, size: end - least } : range;
    return [negative, positive].filter(({ size }) => size > 0n);
  });
  if (filled.length === 0) throw gen.error('every number of value is padded with a zero; shorten length', 'first_zero');
  const [any, again] = [ranged(ranges, places, context), ranged(filled, places, partContext(context, 'first_zero'))];
  const cells = (batch: Batch): Cells => {
    const drawn = any.cells(batch);
    const slots = slotsWhere(flagsWhere(drawn, startsWithZero), 1);
    return overwrite(drawn, slots, take(again.cells(batch), slots));
  };
  return { ...again, cells };
}

function listedRanges(gen: Element, name: string): [low: bigint, end: bigint][] {
  return (gen.text(name)?.split(',') ?? []).map((text) => {
    const [, low, high = low] = /^\s*([+-]?\d{1,1000})\s*(?:\.\.\s*([+-]?\d{1,1000})\s*)?$/.exec(text) ?? [];
    if (low === undefined || BigInt(low) > BigInt(high))
      throw gen.expected(name, 'integers and ranges such as "3,40..60"');
    return [BigInt(low), BigInt(high) + 1n];
  });
}

/** Every number that `include` and `exclude` leave is as likely as any other. */
function adjusted(gen: Element, given: Range[], context: Context): Producer {
  const wanted = [...given.map(({ low, size }) => [low, low + size]), ...listedRanges(gen, 'include')];
  const excluded = listedRanges(gen, 'exclude');
  const pad = Math.max(...given.map((range) => range.pad));
  if (pad > 1 && gen.flag('first_zero') === false) excluded.push([1n - leastUnpadded(pad, 0), leastUnpadded(pad, 0)]);
  const edges = [...new Set([...wanted, ...excluded].flat())].sort((a, b) => Number(a - b));
  const covers = (spans: bigint[][], value: bigint): boolean => spans.some(([low, end]) => low <= value && value < end);
  const ranges = edges.flatMap((low, index) =>
    covers(wanted, low) && !covers(excluded, low) ? [{ low, size: edges[index + 1] - low, pad }] : [],
  );
  if (ranges.length === 0) throw gen.error('exclude leaves no number; exclude fewer', 'exclude');
  const domain = domainOfRanges(ranges, 0)!;
  if (domain.size >= MAX_NUMBERED)
    throw gen.error('include and exclude serve fewer than 2^50 numbers; narrow value', 'value');
  const draw = uniformly(context, 0, domain.size);
  return { cells: (batch) => domain.at(draw(batch)), type: INT64, domain: () => domain };
}

/** Each group of lengths gets its exact share. */
function digitGroups(gen: Element, context: Context): Producer {
  const groups = (gen.text('length') ?? '1').split(',');
  const weights = weightsOf(gen, groups.length);
  if (groups.length === 1) return digitStrings(gen, groups[0], context);
  const chosen = perBatch(inShares(weights, context.key, context.scope));
  const parts = compileBranches(context, chosen, groups, (group, inner) => digitStrings(gen, group, inner));
  const producers = parts.map(({ producer }) => producer);
  const domain = () => domainOfCases(producers, weights);
  return { cells: alternatives(context, parts), type: INT64, domain };
}

function digitStrings(gen: Element, length: string, context: Context): Producer {
  const match = /^\s*(\d+)\s*(?:(?:-|\.\.)\s*(\d+)\s*)?$/.exec(length);
  const [least, most] = [Number(match?.[1]), Number(match?.[2] ?? match?.[1])];
  if (!(least >= 1 && least <= most && most <= MAX_DIGITS)) {
    throw gen.expected('length', `a number of digits such as "12" or "4-8", from 1 to ${MAX_DIGITS}`);
  }
  const lowest = (gen.flag('first_zero') ?? !gen.has('length')) ? 0 : 1;
  if (least === most && most <= EXACT_DIGITS) {
    const low = BigInt(lowest) * 10n ** BigInt(most - 1);
    return ranged([{ low, size: 10n ** BigInt(most) - low, pad: lowest === 0 ? most : 0 }], 0, context);
  }
  const digit = (low: number): Pattern => ({ kind: 'set', spans: [[0x30 + low, 0x39]], longest: 1, steps: 1 });
  const rest: Pattern = {
    kind: 'repeat',
    part: digit(0),
    least: least - 1,
    most: most - 1,
    longest: most - 1,
    steps: most,
  };
  const digits: Pattern = { kind: 'sequence', parts: [digit(lowest), rest], longest: most, steps: most };
  return { ...patternProducer(context, digits), type: INT64 };
}

export const number: Generator = {
  attributes: [
    'value',
    'length',
    'first_zero',
    'decimals',
    'distribution',
    'min',
    'max',
    'include',
    'exclude',
    'percent',
    ...PARAMETERS,
  ],
  compile(gen, context) {
    const places = decimalsOf(gen) ?? 0;
    if (places > 0) gen.exclude('decimals', 'length', 'include', 'exclude');
    for (const name of ['include', 'exclude']) gen.needBeside(name, 'value');
    gen.needBeside('percent', 'length');
    gen.exclude('value', 'percent');
    gen.exclude('distribution', 'value', 'length');
    if (gen.has('distribution')) return distributed(gen, context, places);
    const bound = ['min', 'max'].find((name) => gen.has(name));
    if (bound) throw gen.error(`${bound} needs distribution; for a plain range, write value="1..9"`, bound);
    for (const name of PARAMETERS) gen.needBeside(name, 'distribution');
    if (places > 0) gen.needBeside('decimals', 'value');
    if (!gen.has('value')) return digitGroups(gen, context);
    const ranges = parseRanges(gen, places, gen.integer('length', 1, MAX_DIGITS));
    if (gen.has('include') || gen.has('exclude')) return adjusted(gen, ranges, context);
    const mayPadWrongly = gen.text('first_zero') === 'false' && ranges.some(({ pad }) => pad > 1);
    return mayPadWrongly ? unpadded(gen, ranges, places, context) : ranged(ranges, places, context);
  },
};
