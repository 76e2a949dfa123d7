// Exact arithmetic on integers and decimal fractions.

import { generateKernel } from '../../kernel/generated/generate.js';

/** A number wherever one is exact. NaN stands for no number. */
export type Num = number | bigint;

/** `units` times 10^-places. */
export interface Decimal {
  units: Num;
  places: number;
}

const NUMERIC = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,3})?$/;
const INTEGER = /^[+-]?\d+$/;

export const isNumeric = (text: string): boolean => NUMERIC.test(text);
export const isIntegerText = (text: string): boolean => INTEGER.test(text);
// biome-ignore lint/suspicious/noSelfCompare: unlike Number.isNaN, this costs nothing for either kind of number
export const isNone = (value: Num): boolean => value !== value;
/** False for NaN too. */
export const isExact = (value: number): boolean => Math.abs(value) <= Number.MAX_SAFE_INTEGER;

export function narrow(value: bigint): Num {
  return isExact(Number(value)) ? Number(value) : value;
}

export function add(a: Num, b: Num): Num {
  if (typeof a === 'number' && typeof b === 'number' && isExact(a + b)) return a + b;
  return narrow(BigInt(a) + BigInt(b));
}

export function multiply(a: Num, b: Num): Num {
  if (typeof a === 'number' && typeof b === 'number' && isExact(a * b)) return a * b;
  return narrow(BigInt(a) * BigInt(b));
}

const POWERS = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Exact up to 10^22, and NaN beyond. */
export const powerOfTen = (exponent: number): number => POWERS[exponent] ?? Number.NaN;

/** The units of a value at other places. Halves round away from zero. */
export function rescale({ units, places }: Decimal, wanted: number): Num {
  if (wanted === places) return units;
  const shift = Math.abs(wanted - places);
  if (wanted > places) return multiply(units, shift < 16 ? powerOfTen(shift) : 10n ** BigInt(shift));
  const divisor = 10n ** BigInt(shift);
  return narrow((BigInt(units) + (units < 0 ? -divisor : divisor) / 2n) / divisor);
}

/** NaN for a word. */
export function parseNumber(text: string): Num {
  if (!isNumeric(text)) return Number.NaN;
  const value = Number(text);
  if (isExact(value)) return value;
  return isIntegerText(text) ? BigInt(text) : Number.isFinite(value) ? value : Number.NaN;
}

/** For text that `isNumeric`. */
export function parseDecimal(text: string): Decimal {
  const [mantissa, exponent = 0] = text.split(/e/i);
  const [whole, fraction = ''] = mantissa.split('.');
  const exact = { units: parseNumber(whole + fraction), places: fraction.length - Number(exponent) };
  return exact.places < 0 ? { units: rescale(exact, 0), places: 0 } : exact;
}

/** The whole part gets at least `pad` digits. */
export function printDecimal({ units, places }: Decimal, pad = 1): string {
  const digits = String(units < 0 ? -units : units).padStart(Math.max(pad, 1) + places, '0');
  return (units < 0 ? '-' : '') + (places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`);
}

/** In full: the shortest digits that tell it from its neighbours, and never an exponent. */
export function printNumber(value: Num): string {
  if (isNone(value)) return '';
  const text = String(value);
  return text.includes('e') ? printDecimal(parseDecimal(text)) : text;
}

/** Doubles tell a half from its neighbours only among fewer units than this. */
export const QUICK_UNITS = 1e14;

/** Rounds a finite number as it would print, so that 1.005 at two places is 1.01. */
export function roundToUnits(value: number, places: number): Num {
  const units = generateKernel().roundQuickly(value, powerOfTen(places));
  return Math.abs(units) < QUICK_UNITS ? units : rescale(parseDecimal(String(value)), places);
}
