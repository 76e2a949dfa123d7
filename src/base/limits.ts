import { InlayError } from './errors.js';
import { optionName } from './option-hint.js';

/** What a file may claim. Each default is above what real files need. */
export interface Limits {
  /** Bytes in the footer. */
  footerSize: number;
  /** Levels of nesting in the schema. */
  depth: number;
  /** Leaf columns in the schema. */
  columns: number;
  /** Bytes in a page after decompression. */
  pageSize: number;
  /** Values in a page, nulls included. */
  pageValues: number;
  /** Values for each stored byte of a column chunk, and rows for each byte of a file. A wide value counts for several. */
  valuesPerByte: number;
  /** Bytes of a Table that is read whole. By default, what the machine or container has. */
  memory: number;
}

export const DEFAULT_LIMITS: Limits = {
  footerSize: 2 ** 29,
  depth: 200,
  columns: 200_000,
  pageSize: 2 ** 31 - 1,
  pageValues: 2 ** 28,
  valuesPerByte: 2 ** 22,
  memory: Infinity,
};

export function checkLimit(limits: Limits, name: keyof Limits, claimed: number, what: string): void {
  if (claimed <= limits[name]) return;
  throw new InlayError(
    'limit',
    `${what} is ${claimed}, past the limit of ${limits[name]} (${optionName(`limits.${name}`)})`,
  );
}

/** A value that is wider than any number counts once for each of its bytes. */
const VALUE_BYTES = 32;

/** Run lengths let a few bytes stand for any number of values, and a null takes as much memory as a value. */
export function checkClaims(limits: Limits, values: number, width: number, storedBytes: number): void {
  const perByte = Math.ceil((values * (width > VALUE_BYTES ? width : 1)) / storedBytes);
  if (perByte <= limits.valuesPerByte) return;
  const what = width > VALUE_BYTES ? `values of ${width} bytes` : 'values';
  const reason = `${storedBytes} bytes claim ${values} ${what}, past the limit of ${limits.valuesPerByte} a byte`;
  throw new InlayError('limit', `${reason} (limits.valuesPerByte)`);
}
