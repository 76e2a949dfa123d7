// Local ways to write dates and numbers, as programs for kernel/assembly/cells/reformat.ts.

import { invalidOption } from '../../../base/errors.js';
import { optionName } from '../../../base/option-hint.js';
import { childTypes, isList, isStruct, type Type } from '../../../schema/types.js';
import { compileDateFormat, dateProgram, Step } from '../date-format.js';
import type { TextReadOptions } from './options.js';

export interface CellFormat {
  of: 'number' | 'date';
  program: Uint8Array;
  /** The decimal mark of a number. */
  decimal?: string;
  /** The currency sign that a number may have. */
  currency?: string;
  /** Whether a number may have any of the usual marks between its thousands. */
  takesAnyGrouping?: boolean;
  /** True for a format that is only tried, as opposed to one that an option names. */
  isGuess?: boolean;
}

/** A type, and how the cells of a column write it. */
export type Formatted<T extends Type = Type> = T & { cellFormat?: CellFormat };

const NUMBER = 1;
const ANY_GROUPING = 1;
/** As the mark between thousands, it allows none, because UTF-8 never has this byte. */
const NO_GROUPING = '\xff';

function numberFormat(currency: string | undefined, decimal: string, thousands?: string): CellFormat {
  if (decimal === thousands) throw invalidOption('decimal', `and ${optionName('thousands')} must be different marks`);
  const marks = [decimal.charCodeAt(0), thousands?.charCodeAt(0) ?? ANY_GROUPING];
  const program = Uint8Array.of(NUMBER, ...marks, ...new TextEncoder().encode(currency), 0);
  return { of: 'number', program, decimal, currency, takesAnyGrouping: thousands === undefined };
}

function guessedDates(): Uint8Array[] {
  const { year, month, monthName, day, anyMark, gap, weekday } = Step;
  return [
    dateProgram([day, anyMark, month, anyMark, year]),
    dateProgram([month, anyMark, day, anyMark, year]),
    // Not with points: 2024.1.2 is as often a version.
    compileDateFormat('YYYY/MM/DD'),
    compileDateFormat('YYYY-MM-DD'),
    dateProgram([weekday, day, gap, monthName, gap, year]),
    dateProgram([weekday, monthName, gap, day, gap, year]),
    dateProgram([year, gap, monthName, gap, day]),
  ];
}

/** The formats that options name, and those that cells are tried in where they name none. */
export interface CellFormats {
  date?: CellFormat;
  number?: CellFormat;
  /** A standard number with the currency sign, for a column that has its type given and no other format. */
  amount?: CellFormat;
  guesses: CellFormat[];
}

export function cellFormatsOf(options: TextReadOptions, isCsv: boolean): CellFormats {
  const { dateFormat, decimal, thousands, currency } = options;
  const dateCellFormat = (program: Uint8Array): CellFormat => ({ of: 'date', program });
  const date = dateFormat === undefined ? undefined : dateCellFormat(compileDateFormat(dateFormat));
  const hasMarks = isCsv && (decimal !== undefined || thousands !== undefined);
  const number = hasMarks ? numberFormat(currency, decimal ?? (thousands === '.' ? ',' : '.'), thousands) : undefined;
  const numbers = number || !isCsv ? [] : [numberFormat(currency, '.'), numberFormat(currency, ',')];
  const amount = isCsv && currency !== undefined ? numberFormat(currency, '.', NO_GROUPING) : undefined;
  const guesses = [...numbers, ...(date ? [] : guessedDates().map(dateCellFormat))];
  return { date, number, amount, guesses: guesses.map((guess) => ({ ...guess, isGuess: true })) };
}

/** In the order of a column's `statsByFormat`, after the standard one. */
export function allCellFormats({ date, number, guesses }: CellFormats): CellFormat[] {
  return [date, number, ...guesses].filter((cellFormat) => cellFormat !== undefined);
}

/** The digits and marks of an amount: `1,200.50` for `($1,200.50)`. A cell without the sign is returned as it is. */
export function withoutCurrency(text: string, currency: string | undefined): string {
  if (currency === undefined || !text.includes(currency)) return text;
  return text.replace(currency, '').replace(/^[\s(-]+|(?<=\d)[\s)-]+$/g, '');
}

export function formatKindOf({ kind }: Type): CellFormat['of'] | undefined {
  if (kind === 'int' || kind === 'float' || kind === 'decimal') return 'number';
  return kind === 'date' || kind === 'timestamp' || kind === 'int96' ? 'date' : undefined;
}

function mapLeaves<T extends Type>(type: T, change: (leaf: Formatted, depth: number) => Type, depth = 0): T {
  const children = childTypes(type).map((child) => mapLeaves(child, change, depth + 1));
  if (isStruct(type)) return { ...type, fields: type.fields.map((field, i) => ({ ...field, type: children[i] })) };
  return isList(type) ? { ...type, element: children[0] } : (change(type, depth) as T);
}

/** Gives a type the formats that options name. Numbers inside JSON are always standard. */
export function withCellFormats<T extends Type>(type: T, cellFormats: CellFormats, depth = 0): T {
  const change = (leaf: Type, level: number): Formatted => {
    const of = formatKindOf(leaf);
    if (of === undefined || (of === 'number' && level > 1)) return leaf;
    return { ...leaf, cellFormat: of === 'date' ? cellFormats.date : (cellFormats.number ?? cellFormats.amount) };
  };
  return mapLeaves(type, change, depth);
}

export function withoutCellFormats<T extends Type>(type: T): T {
  return mapLeaves(type, ({ cellFormat: _, ...leaf }) => leaf);
}
