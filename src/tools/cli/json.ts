// Spells the results of commands as JSON, with values in the forms that they have in JSON Lines.
import { instantText } from '../../base/wording.js';

/** A bigint is a bare number with every digit, NaN and the infinities are strings, and bytes are base64. */
export function toJson(value: unknown, indent = ''): string {
  if (typeof value === 'bigint') return String(value);
  if (typeof value === 'number' && !Number.isFinite(value)) return `"${value}"`;
  if (Object.is(value, -0)) return '-0.0';
  if (value instanceof Uint8Array) return `"${Buffer.from(value).toString('base64')}"`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (value instanceof BareNumber) return value.digits;
  const inner = `${indent}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => toJson(item, inner))
    : Object.entries(value)
        .filter(([, item]) => item !== undefined)
        .map(([key, item]) => `${JSON.stringify(key)}: ${toJson(item, inner)}`);
  const [open, close] = Array.isArray(value) ? '[]' : '{}';
  return parts.length === 0 ? open + close : `${open}\n${inner}${parts.join(`,\n${inner}`)}\n${indent}${close}`;
}

/** Text that `toJson` writes as a number, as for a decimal. */
export class BareNumber {
  constructor(readonly digits: string) {}
}

/** A value of a column of this type, for `toJson`. */
export function jsonValue(value: unknown, type: string): unknown {
  if (value instanceof Date) return instantText(value, type);
  return typeof value === 'string' && type.startsWith('decimal') ? new BareNumber(value) : value;
}
