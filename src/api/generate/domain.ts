// The different values that a producer can give, by number.

import { show } from '../../base/show.js';
import { didYouMean } from '../../base/suggest.js';
import { withScratch } from '../../kernel/memory.js';
import { asIndices } from './cells/arithmetic.js';
import { type Cells, choiceOf } from './cells/cells.js';
import { stringsOf } from './cells/convert.js';
import type { Element } from './config/element.js';
import type { Domain, Producer } from './producer.js';

/** The most values that are written out to find those that are equal. */
export const MAX_LISTED = 100_000;
/** A domain numbers no more values than this, which is more than any count. */
export const MAX_NUMBERED = 2 ** 50;

export function domainOf(options: readonly string[], weights?: readonly bigint[]): Domain {
  const shares = new Map<string, bigint>();
  for (const [index, option] of options.entries()) {
    const weight = weights?.[index] ?? 1n;
    if (weight > 0n) shares.set(option, (shares.get(option) ?? 0n) + weight);
  }
  const values = [...shares.keys()];
  const at: Domain['at'] = (indices) => choiceOf(values, asIndices(indices));
  return { size: values.length, weights: weights && [...shares.values()], at };
}

export function valuesIn({ size, at }: Domain): readonly string[] {
  return withScratch(() => stringsOf(at(new Float64Array(size).map((_, index) => index))));
}

/** What `change` makes of the values, of which some may then be equal. */
export function changedDomain(domain: Domain | undefined, change: (cells: Cells) => Cells): Domain | undefined {
  if (!domain || domain.size > MAX_LISTED) return undefined;
  return domainOf(valuesIn({ ...domain, at: (indices) => change(domain.at(indices)) }), domain.weights);
}

/** The most values that are written out only to check a config. */
const MAX_CHECKED = 1000;

/** The values of a source, if they are few and known before the run. */
export function fewValuesOf(source: Producer): readonly string[] | undefined {
  const domain = source.domain?.();
  return domain && domain.size <= MAX_CHECKED ? valuesIn(domain) : undefined;
}

export function warnIfNever(source: Producer, value: string, element: Element, attribute?: string): void {
  const values = value === '' ? undefined : fewValuesOf(source);
  if (!values || values.includes(value)) return;
  element.warn(`the source never holds ${show(value)}${didYouMean(value, values)}`, attribute, 0);
}

/** The values of a mix, each with its part of its case's share. */
export function domainOfCases(cases: Producer[], weights: readonly bigint[]): Domain | undefined {
  const domains = cases.flatMap(({ domain }) => domain?.() ?? []);
  if (domains.length < cases.length || domains.reduce((total, { size }) => total + size, 0) > MAX_LISTED)
    return undefined;
  const options = domains.flatMap(valuesIn);
  const shares = domains.map((domain) => domain.weights ?? new Array<bigint>(domain.size).fill(1n));
  const sums = shares.map((own) => own.reduce((a, b) => a + b));
  const whole = sums.reduce((a, b) => a * b);
  return domainOf(
    options,
    shares.flatMap((own, i) => own.map((share) => (share * weights[i] * whole) / sums[i])),
  );
}
