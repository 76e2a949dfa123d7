// The options of reading text.

import { aBoolean, anything, aString, type Check, expecting, oneOf, wholeNumber } from '../../../base/options.js';
import type { FileInput } from '../../../io/sources.js';
import type { StorageOptions } from '../../../io/store.js';
import type { SchemaInput } from '../../../schema/schema.js';

export type TextFormat = 'csv' | 'tsv' | 'jsonl' | 'json';

/** A path or URL, bytes, or a stream of bytes. Any of them may hold gzip. */
export type TextSource = FileInput | AsyncIterable<Uint8Array>;

export interface TextReadOptions {
  /** The type of every column. The input is then read once. */
  schema?: SchemaInput;
  /** The types of some columns. */
  types?: SchemaInput;
  /** Unquoted cells that mean null, besides the empty one. `""` names the quoted empty cell. */
  null?: string | readonly string[];
  /** One ASCII character, or `tab`. By default it is found from the first lines. */
  delimiter?: string;
  /** The character around cells that hold delimiters or line ends, or `none`. */
  quote?: string;
  /** How a quote is written inside quotes: twice (`"`), after a backslash, or bare (`none`). */
  escape?: '"' | '\\' | 'none';
  /** One or two characters that start a line to pass over, such as `#`. */
  comment?: string;
  /** What becomes of a row with too few or too many fields. `pad` fills with nulls, and `skip` leaves it out. */
  ragged?: 'error' | 'pad' | 'skip';
  /** Whether each row starts with a cell that the header does not name, as R writes them. */
  rowNames?: boolean;
  /** The decimal mark of numbers in cells. By default it is found from the values. */
  decimal?: '.' | ',';
  /** The mark between thousands in cells. A space stands for the no-break kinds too. */
  thousands?: ',' | '.' | ' ' | "'";
  /** A currency sign that may stand before or after a number in a cell, such as `$` or `CHF`. */
  currency?: string;
  /** True to take the spaces from both ends of unquoted text. */
  trim?: boolean;
  /** Any label that TextDecoder knows, such as `windows-1252` or `utf-16le`. */
  encoding?: string;
  /** How dates are written, such as `DD/MM/YYYY`. */
  dateFormat?: string;
  /** Lines to pass over at the start. */
  skip?: number;
  /** Lines to pass over at the end, not counting blank ones. */
  skipFooter?: number;
  /** False if the first row holds values and not names. */
  header?: boolean;
  /** True to keep the apostrophe that guards a formula in a cell. */
  raw?: boolean;
}

export interface TextProgress {
  /** Whether types are being found, or rows given out. */
  stage: 'infer' | 'read';
  bytes: number;
  /** Absent where the size is not known. */
  totalBytes?: number;
}

export interface OpenTextOptions extends TextReadOptions {
  jobs?: number;
  signal?: AbortSignal;
  storage?: StorageOptions;
  onProgress?(progress: TextProgress): void;
  /** Is called with each choice that the user may want to overrule, such as a title that was passed over. */
  onNote?(note: string, changesData?: boolean): void;
}

export const TEXT_READ_CHECKS: Record<keyof TextReadOptions, Check> = {
  schema: anything,
  types: anything,
  null: /* @__PURE__ */ expecting('text, or an array of text', (value) =>
    [value].flat().every((item) => typeof item === 'string'),
  ),
  delimiter: /* @__PURE__ */ expecting(
    'one ASCII character other than a quote or a line end, or "tab"',
    (value) => typeof value === 'string' && /^(tab|\\t|[^"\r\n\x80-\uffff])$/.test(value),
  ),
  decimal: /* @__PURE__ */ oneOf('.', ','),
  thousands: /* @__PURE__ */ oneOf(',', '.', ' ', "'"),
  currency: /* @__PURE__ */ expecting(
    'a currency sign or code, such as "$" or "CHF"',
    (value) => typeof value === 'string' && /^[\p{L}\p{Sc}][\p{L}\p{Sc}./]{0,7}$/u.test(value),
  ),
  quote: /* @__PURE__ */ expecting(
    'one ASCII punctuation mark, or "none"',
    (value) => typeof value === 'string' && /^(none|[!-/:-@[-`{-~])$/.test(value),
  ),
  escape: /* @__PURE__ */ oneOf('"', '\\', 'none'),
  comment: /* @__PURE__ */ expecting(
    'one or two ASCII characters, such as "#"',
    (value) => typeof value === 'string' && /^[!#-~]{1,2}$/.test(value),
  ),
  ragged: /* @__PURE__ */ oneOf('error', 'pad', 'skip'),
  rowNames: aBoolean,
  skipFooter: /* @__PURE__ */ wholeNumber(0),
  trim: aBoolean,
  encoding: aString,
  dateFormat: aString,
  skip: /* @__PURE__ */ wholeNumber(0),
  header: aBoolean,
  raw: aBoolean,
};
