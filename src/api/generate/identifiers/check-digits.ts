// The arithmetic of check digits.

/** Fills in a code's check characters. Among `values`, 0 to 9 are digits and 10 to 35 the capital letters. */
export type Check = (values: Uint8Array, length: number) => void;

export const letter = (text: string, index = 0): number => Number.parseInt(text[index], 36);
/** For a sum that has no check digit. */
export const NONE = -1;

export function weightedSum(values: Uint8Array, from: number, weights: readonly number[]): number {
  let sum = 0;
  for (let i = 0; i < weights.length; i++) sum += values[from + i] * weights[i];
  return sum;
}

/** Of the number that the digits from `from` up to `to` spell. */
export function remainder(values: Uint8Array, from: number, to: number, modulus: number): number {
  let rest = 0;
  for (let i = from; i < to; i++) rest = (rest * 10 + values[i]) % modulus;
  return rest;
}

export function setPair(values: Uint8Array, at: number, number: number): void {
  values[at] = Math.floor(number / 10);
  values[at + 1] = number % 10;
}

/** What brings a sum up to a multiple. */
export const toTen = (sum: number): number => (10 - (sum % 10)) % 10;
/** The same for 11, with `ten` in place of 10. */
export const toEleven =
  (ten: number) =>
  (sum: number): number =>
    sum % 11 === 1 ? ten : (11 - (sum % 11)) % 11;

/** The check follows the weighted digits. Where there is none, the digit at `moved` moves on until there is. */
export function weighted(
  from: number,
  weights: readonly number[],
  checkOf: (sum: number) => number,
  moved = from + weights.length - 1,
): Check {
  const at = from + weights.length;
  return (values) => {
    let check = checkOf(weightedSum(values, from, weights));
    while (check === NONE) {
      values[moved] = (values[moved] + 1) % 10;
      check = checkOf(weightedSum(values, from, weights));
    }
    values[at] = check;
  };
}

/** The weights 2, 3 and so on up to `highest`, over and over, from the right of all that stands before the check. */
export function cyclic(highest: number, checkOf: (sum: number) => number, fromEnd = 1): Check {
  return (values, length) => {
    const at = length - fromEnd;
    let sum = 0;
    for (let i = at - 1, weight = 2; i >= 0; i--, weight = weight < highest ? weight + 1 : 2) sum += values[i] * weight;
    values[at] = checkOf(sum);
  };
}

const DOUBLED = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];

export function luhnSum(values: Uint8Array, from: number, to: number): number {
  let sum = 0;
  for (let i = to - 1; i >= from; i -= 2) sum += DOUBLED[values[i]] + (i > from ? values[i - 1] : 0);
  return sum;
}

export const luhn =
  (from = 0, fromEnd = 1): Check =>
  (values, length) => {
    values[length - fromEnd] = toTen(luhnSum(values, from, length - fromEnd));
  };

export const gs1: Check = (values, length) => {
  let sum = 0;
  for (let i = 0; i < length - 1; i++) sum += values[length - 2 - i] * (i % 2 === 0 ? 3 : 1);
  values[length - 1] = toTen(sum);
};

/** ISO 7064 MOD 11,10, after a country's two letters. */
export const hybrid: Check = (values, length) => {
  let product = 10;
  for (let i = 2; i < length - 1; i++) product = (((product + values[i]) % 10 || 10) * 2) % 11;
  values[length - 1] = (11 - product) % 10;
};

/** Of ten, for the 66 digits that an IBAN can stand for. No step of the sum then waits for a remainder. */
const POWERS_MOD_97 = Uint8Array.from({ length: 66 }, (_, place) => Number(10n ** BigInt(place) % 97n));

export const iban: Check = (values, length) => {
  // The country's letters, and two zeros for the check, count as the last six digits.
  let sum = values[0] * 10_000 + values[1] * 100;
  for (let i = length - 1, place = 6; i >= 4; i--) {
    sum += values[i] * POWERS_MOD_97[place];
    place += values[i] > 9 ? 2 : 1;
  }
  setPair(values, 2, 98 - (sum % 97));
};

/** ICAO 9303: the check at `at` covers spans, each from its first place up to its second. Fillers count as 0. */
export function travelDocument(at: number, ...spans: [number, number][]): Check {
  const places = spans.flatMap(([from, to]) => Array.from({ length: to - from }, (_, index) => from + index));
  const weights = [7, 3, 1];
  return (values) => {
    let sum = 0;
    for (let i = 0; i < places.length; i++) if (values[places[i]] < 36) sum += values[places[i]] * weights[i % 3];
    values[at] = sum % 10;
  };
}

const VIN_LETTERS = [...'012345678912345678012345070923456789'].map(Number);
const VIN_WEIGHTS = [8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2];

export const vin: Check = (values) => {
  let sum = 0;
  for (let i = 0; i < 17; i++) sum += VIN_LETTERS[values[i]] * VIN_WEIGHTS[i];
  values[8] = sum % 11 === 10 ? letter('X') : sum % 11;
};

/** ISO 6346, whose letters skip the multiples of 11. */
export const container: Check = (values) => {
  let sum = 0;
  for (let i = 0; i < 10; i++) sum += (values[i] + (values[i] > 10 ? Math.floor((values[i] - 1) / 10) : 0)) << i;
  values[10] = (sum % 11) % 10;
};

/** Mexico's tax number, whose alphabet has & after N. A company's has a space, worth 37, before it. */
export const rfc: Check = (values, length) => {
  let sum = length === 12 ? 37 * 13 : 0;
  for (let i = 0; i < length - 1; i++) sum += (values[i] + +(values[i] > letter('N'))) * (length - i);
  values[length - 1] = (11 - (sum % 11)) % 11;
};
