import { InlayError } from './errors.js';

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
}

export const DEFAULT_LIMITS: Limits = {
  footerSize: 2 ** 29,
  depth: 200,
  columns: 200_000,
  pageSize: 2 ** 31 - 1,
  pageValues: 2 ** 28,
};

export function checkLimit(limits: Limits, name: keyof Limits, claimed: number, what: string): void {
  if (claimed <= limits[name]) return;
  throw new InlayError('limit', `${what} is ${claimed}, past the limit of ${limits[name]} (limits.${name})`);
}
