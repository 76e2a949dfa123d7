// The options of writing CSV and TSV.
import { invalidOption } from '../../../base/errors.js';
import { aBoolean, type Check, expecting } from '../../../base/options.js';
import { show } from '../../../base/show.js';
import { compileDateFormat } from '../date-format.js';
import { TEXT_READ_CHECKS, type TextFormat } from '../read/options.js';
import type { CellDialect } from './print-job.js';

export interface CellOptions {
  /** One ASCII character, or `tab`. */
  delimiter?: string;
  /** What stands for null. Of several, the first. */
  null?: string | readonly string[];
  /** False to write no row of names. */
  header?: boolean;
  /** True to leave formulas unguarded. */
  raw?: boolean;
  /**
   * Sets `bom`, `crlf` and a `dateFormat` that Excel reads.
   * A locale such as `de` also sets the `decimal` mark that Excel expects there.
   */
  excel?: boolean | string;
  /** True to start with a byte-order mark, without which Excel does not read UTF-8. */
  bom?: boolean;
  /** True to end lines with CR LF. */
  crlf?: boolean;
  /** The decimal mark. With a comma, the delimiter of CSV is a semicolon by default. */
  decimal?: '.' | ',';
  /** How to write dates and timestamps, such as `DD.MM.YYYY`. Timestamps with a zone are written in UTC. */
  dateFormat?: string;
}

export const CELL_CHECKS: Record<keyof CellOptions, Check> = {
  delimiter: TEXT_READ_CHECKS.delimiter,
  null: TEXT_READ_CHECKS.null,
  header: TEXT_READ_CHECKS.header,
  raw: TEXT_READ_CHECKS.raw,
  excel: /* @__PURE__ */ expecting(
    'true, or a locale such as "de" or "en-US"',
    (value) => typeof value === 'boolean' || (typeof value === 'string' && isKnownLocale(value)),
  ),
  bom: aBoolean,
  crlf: aBoolean,
  decimal: TEXT_READ_CHECKS.decimal,
  dateFormat: TEXT_READ_CHECKS.dateFormat,
};

/** JSON has one form, so these are refused for it. */
export const SPREADSHEET_OPTIONS = ['excel', 'bom', 'crlf', 'decimal', 'dateFormat'] as const;

function isKnownLocale(locale: string): boolean {
  try {
    return Intl.NumberFormat.supportedLocalesOf(locale).length > 0;
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

/** Fills in what `excel` implies. In every locale, Excel reads a date that starts with its year and has no T or Z. */
export function withExcelDefaults<Options extends CellOptions>(options: Options): Options {
  const { excel, bom = true, crlf = true, dateFormat = 'YYYY-MM-DD' } = options;
  if (!excel) return options;
  const hasComma = excel !== true && new Intl.NumberFormat(excel).format(0.5).includes(',');
  return { ...options, bom, crlf, dateFormat, decimal: options.decimal ?? (hasComma ? ',' : '.') };
}

export function cellDialect(format: TextFormat, options: CellOptions): CellDialect {
  const { decimal = '.', dateFormat, crlf = false } = options;
  const { delimiter: given = format === 'tsv' ? '\t' : decimal === ',' ? ';' : ',' } = options;
  const delimiter = given.length > 1 ? '\t' : given;
  const [nullText = ''] = [options.null ?? []].flat();
  if (/[a-z\d.:+/='-]/i.test(delimiter)) {
    throw invalidOption('delimiter', `must not occur in numbers, dates or base64, as ${show(delimiter)} does`);
  }
  if (nullText.includes(delimiter) || /["\r\n]/.test(nullText)) {
    throw invalidOption('null', `must hold no delimiter, quote or line end, unlike ${show(nullText)}`);
  }
  // Spreadsheets in many locales split a .csv at semicolons, so a cell that has one is quoted too.
  const quoted = delimiter === ',' ? ',;' : delimiter;
  return {
    delimiter: delimiter.charCodeAt(0),
    quoted,
    guards: !options.raw,
    nullText: new TextEncoder().encode(nullText),
    crlf,
    decimal,
    dateFormat: dateFormat === undefined ? undefined : compileDateFormat(dateFormat),
  };
}

/** For a header or a lone column, where a reader that guesses the delimiter could take any of these for it. */
export function quotingAllDelimiters(dialect: CellDialect): CellDialect {
  return { ...dialect, quoted: `${dialect.quoted},;|` };
}
