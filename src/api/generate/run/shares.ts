// Exact shares: each option gets a quota of the run, and a keyed permutation spreads the quotas over the rows.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { copyIn, type Pointer } from '../../../kernel/memory.js';
import { batchFloats, batchInts, filledBy } from '../cells/arena.js';
import { asIndices } from '../cells/arithmetic.js';
import { ascending } from '../cells/cells.js';
import { takeFloats } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import { isNumeric, parseDecimal, rescale } from '../decimal.js';
import type { Batch } from './batch.js';
import { keyWords, Random } from './random.js';
import type { Scope } from './scope.js';

/** The keys of a shuffle of `total` items, and how many pairs of rounds they serve. */
function shuffleKeys(key: string, total: number): [keys: Pointer, pairs: number] {
  // Few items need more rounds to mix.
  const pairs = total < 10_000 ? 8 : 2;
  return [copyIn(keyWords(key, pairs * 4)), pairs];
}

/** Where each of a scope's slots lands among `total` places, one for each by default. */
export function shuffled(key: string, scope: Scope, batch: Batch, total = scope.ranks(batch).total): Float64Array {
  const { ids, length } = scope.slots(batch);
  if (scope.isRedraw) {
    const random = new Random(key);
    const places = batchFloats(length);
    for (let slot = 0; slot < length; slot++) places[slot] = random.at(ids[slot]).below(total);
    return places;
  }
  const { first } = scope.ranks(batch);
  return filledBy(Float64Array, length, generateKernel().shuffle, ...shuffleKeys(key, total), total, first, length);
}

/** Where these of `total` items land when all are shuffled. */
export function permuted(key: string, total: number, items: Float64Array): Float64Array {
  const land = (given: Float64Array): Float64Array =>
    filledBy(
      Float64Array,
      given.length,
      generateKernel().shuffleItems,
      ...shuffleKeys(key, total),
      total,
      given,
      given.length,
    );
  if (total >= items.length) return land(items);
  return takeFloats(land(Float64Array.from(ascending(total))), asIndices(items));
}

/** Each option's part of `total`, by largest remainder. Of equal remainders, the earlier wins. */
export function quotasOf(weights: readonly bigint[], total: number): number[] {
  const sum = weights.reduce((a, b) => a + b);
  const exact = weights.map((weight) => weight * BigInt(total));
  const quotas = exact.map((share) => Number(share / sum));
  const byRemainder = [...weights.keys()].sort((a, b) => Number((exact[b] % sum) - (exact[a] % sum)));
  for (const option of byRemainder.slice(0, total - quotas.reduce((a, b) => a + b))) quotas[option]++;
  return quotas;
}

function quotaEnds(weights: readonly bigint[], total: number): Float64Array {
  let end = 0;
  return Float64Array.from(quotasOf(weights, total), (quota) => (end += quota));
}

/** The first of the ascending `ends` that lies above `value`, or the last. */
export function firstAbove(ends: Float64Array, value: number): number {
  let low = 0;
  for (let size = ends.length; size > 1; ) {
    const half = size >> 1;
    low += half & -+(ends[low + half - 1] <= value);
    size -= half;
  }
  return low;
}

/** The same for many values. */
export const bucketsOf = (values: Float64Array, ends: Float64Array): Int32Array =>
  filledBy(Int32Array, values.length, generateKernel().findBuckets, values, values.length, ends, ends.length);

/** Gives each of a scope's slots the number of an option. */
export function inShares(weights: readonly bigint[], key: string, scope: Scope): (batch: Batch) => Int32Array {
  if (weights.length === 1) return (batch) => batchInts(scope.slots(batch).length);
  let known: { total: number; ends: Float64Array } | undefined;
  return (batch) => {
    const { total } = scope.ranks(batch);
    if (known?.total !== total) known = { total, ends: quotaEnds(weights, total) };
    return bucketsOf(shuffled(key, scope, batch), known.ends);
  };
}

const equalWeights = (count: number): bigint[] => new Array(count).fill(1n);

const PERCENT_PLACES = 20;

/** From a list of percentages. */
export function weightsOf(element: Element, count: number, name = 'percent'): bigint[] {
  const text = element.text(name)?.trim();
  if (text === undefined) return equalWeights(count);
  const given = text.split(',').map((entry) => entry.trim());
  if (given.some((entry) => entry !== '' && !(isNumeric(entry) && Number(entry) >= 0))) {
    throw element.expected(name, 'a list of numbers, each 0 or more');
  }
  if (given.length > count) {
    throw element.error(`${name} has ${given.length} entries for ${count} options; give at most one each`, name, 0);
  }
  const padding = new Array<string>(count - given.length).fill('');
  const entries = text.startsWith(',') ? [...padding, ...given] : [...given, ...padding];
  const units = entries.map((entry) => (entry ? BigInt(rescale(parseDecimal(entry), PERCENT_PLACES)) : 0n));
  const blanks = BigInt(entries.filter((entry) => entry === '').length);
  const rest = 10n ** BigInt(PERCENT_PLACES + 2) - units.reduce((a, b) => a + b);
  // Thirds can be written only so far.
  const excess = -Number(rest) / 10 ** PERCENT_PLACES;
  if (excess > 1e-6 || (blanks === 0n && excess < -1e-6)) {
    const reason = `${name} totals ${Number((100 + excess).toPrecision(12))}; make it 100, or leave entries blank to share the rest`;
    throw element.error(reason, name, 0);
  }
  if (blanks > 0n && rest <= 0n)
    element.warn(`${name} totals 100 already, so the options without a share never come up`, name, 0);
  return entries.map((entry, index) => (entry ? units[index] * (blanks || 1n) : rest > 0n ? rest : 0n));
}
