// A sum for each group, never rounded. Even that of doubles is an integer, times a power of two that all the groups
// share, so no sum depends on how its rows were cut into windows. Call these inside `withScratch`.
import { aggregateKernel } from '../../kernel/generated/aggregate.js';
import { alloc, allocZeroed, copyIn, copyOut, heapView, type Pointer, withScratch } from '../../kernel/memory.js';
import { makeVector, type Vector } from '../../vector/vector.js';
import { isNarrowSum, type Numbers } from './evaluate.js';

interface Scale {
  /** Each sum counts units of 2 to this power. */
  exponent: number;
  /** No term's magnitude reaches 2 to this power. It is -Infinity where all of them are 0. */
  ceiling: number;
  /** In all the groups together. */
  terms: number;
}

export interface Sums extends Scale {
  /** Signed little-endian integers of `width` bytes. */
  bytes: Uint8Array;
  width: number;
  /** The sum of each group's infinities and NaNs, or 0. It is absent where no group has any. */
  notFinite?: Float64Array;
}

/** The exponent of the least bit that a double can have. */
const LEAST_EXPONENT = -1074;
const SIGNIFICAND_BITS = 53;
/** Within these, `sumInTwoParts` can split a double by rounding it, and nothing overflows. */
const MOST_PART_BITS = 50;
const GREATEST_ROUNDED_PLACE = 2044;

/** `sumSquaresByPlace` gains where many terms share a total, and its limbs have room for only so many. */
const suitsLimbs = (totals: number, terms: number): boolean => totals * 16 <= terms && terms <= 2 ** 24;

/** Room for the sum of all the terms, and its sign. */
function widthFor({ exponent, ceiling, terms }: Scale): number {
  return Math.max(16, 8 * Math.ceil((ceiling - exponent + Math.log2(terms + 1) + 1) / 64));
}

export const doublesAt = (at: Pointer, count: number): Float64Array => new Float64Array(copyOut(at, count * 8).buffer);

/** As a state: its children hold the scale, and the sums that are not finite. */
function stateOf(scale: Scale, sums: Pointer, notFinite: Pointer | undefined, count: number): Vector {
  const children = [makeVector(3, { values: Float64Array.of(scale.exponent, scale.ceiling, scale.terms) })];
  if (notFinite) children.push(makeVector(count, { values: doublesAt(notFinite, count) }));
  return makeVector(count, { values: copyOut(sums, count * widthFor(scale)), children });
}

export function sumsIn({ values, children }: Vector): Sums {
  const [exponent, ceiling, terms] = children[0].values as Float64Array;
  const scale = { exponent, ceiling, terms };
  return {
    ...scale,
    bytes: values as Uint8Array,
    width: widthFor(scale),
    notFinite: children[1]?.values as Float64Array,
  };
}

/** Rows may also be in the group `count`, which is dropped. */
export function sumIntegers(
  numbers: Numbers & { indices?: Pointer },
  groups: Pointer,
  terms: number,
  count: number,
): Vector {
  const { at, width, indices = 0 } = numbers;
  const scale = { exponent: 0, ceiling: width * 8, terms };
  const sums = allocZeroed((count + 1) * widthFor(scale));
  if (width <= 8) {
    const isNarrow = width === 4 || isNarrowSum((numbers.bound ??= aggregateKernel().magnitudeBound(at, terms)), terms);
    aggregateKernel().sumIntegers(at, indices, width, isNarrow, groups, terms, sums, count);
  } else aggregateKernel().sumWide(at, width, 0, groups, terms, sums, widthFor(scale));
  return stateOf(scale, sums, undefined, count);
}

/** Adds doubles, or with a `power` of 2 their squares. Rows may also be in the group `count`, which is dropped. */
export function sumDoubles(values: Pointer, power: 1 | 2, groups: Pointer, terms: number, count: number): Vector {
  const kernel = aggregateKernel();
  const places = alloc(8);
  const notFinite = kernel.findPlaces(values, terms, places) ? undefined : allocZeroed((count + 1) * 8);
  if (notFinite) kernel.sumNotFinite(values, groups, terms, notFinite);
  const [least, greatest] = [places, places + 4].map((at) => heapView.getInt32(at, true));
  const ceiling = least > greatest ? -Infinity : power * (greatest + LEAST_EXPONENT + SIGNIFICAND_BITS);
  const scale = { exponent: power * (least + LEAST_EXPONENT), ceiling, terms };
  const sums = allocZeroed((count + 1) * widthFor(scale));
  const partBits = Math.min(MOST_PART_BITS, 30 + Math.clz32(terms));
  const placeCount = greatest - least + 1;
  const span = greatest + SIGNIFICAND_BITS - least;
  if (power === 1 && !notFinite && span <= 2 * partBits && least + partBits <= GREATEST_ROUNDED_PLACE)
    kernel.sumInTwoParts(values, groups, terms, least, partBits, sums, count);
  else if (power === 2 && placeCount > 0 && suitsLimbs((count + 1) * placeCount, terms)) {
    const limbs = allocZeroed((count + 1) * placeCount * 24);
    kernel.sumSquaresByPlace(values, groups, terms, least, placeCount, limbs, sums, widthFor(scale), count);
  } else kernel[power === 1 ? 'sumDoubles' : 'sumSquares'](values, groups, terms, least, sums, widthFor(scale));
  return stateOf(scale, sums, notFinite, count);
}

export function mergeSums(parts: readonly { state: Vector; groups: Pointer }[], count: number): Vector {
  const kernel = aggregateKernel();
  const all = parts.map(({ state }) => sumsIn(state));
  const scale = all.reduce<Scale>(
    (a, b) => ({
      exponent: Math.min(a.exponent, b.exponent),
      ceiling: Math.max(a.ceiling, b.ceiling),
      terms: a.terms + b.terms,
    }),
    { ...all[0], terms: 0 },
  );
  const sums = allocZeroed(count * widthFor(scale));
  const notFinite = all.some((part) => part.notFinite) ? allocZeroed(count * 8) : undefined;
  for (const [i, part] of all.entries()) {
    const { state, groups } = parts[i];
    const shift = part.exponent - scale.exponent;
    withScratch(() =>
      kernel.sumWide(copyIn(part.bytes), part.width, shift, groups, state.length, sums, widthFor(scale)),
    );
    if (part.notFinite) kernel.sumNotFinite(copyIn(part.notFinite), groups, state.length, notFinite!);
  }
  return stateOf(scale, sums, notFinite, count);
}

/** Rounds each sum once, and then divides it by `unit`. */
export function sumsAsDoubles(state: Vector, unit: number): Float64Array {
  const { bytes, width, exponent, notFinite } = sumsIn(state);
  const at = alloc(state.length * 8);
  aggregateKernel().integersToDoubles(copyIn(bytes), width, state.length, exponent, unit, at);
  const doubles = doublesAt(at, state.length);
  return notFinite ? doubles.map((sum, group) => (notFinite[group] === 0 ? sum : notFinite[group])) : doubles;
}

/** Gives a group's sum in its units. */
export function sumsAsIntegers({ bytes, width }: Sums): (group: number) => bigint {
  const words = new BigUint64Array(bytes.buffer);
  const step = width / 8;
  return (group) => {
    let units = 0n;
    for (let word = (group + 1) * step - 1; word >= group * step; word--) units = (units << 64n) | words[word];
    return BigInt.asIntN(width * 8, units);
  };
}
