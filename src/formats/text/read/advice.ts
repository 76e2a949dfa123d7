// Says why cells were not read as numbers or dates, and which option would change that.
import { optionHint } from '../../../base/option-hint.js';
import { show } from '../../../base/show.js';
import { withoutCurrency } from './cell-format.js';
import type { Choice } from './choose-scalar.js';
import { type ColumnProfile, type ParseStats, type Sample, Seen } from './profile.js';

const MONTH = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*';
const CLOCK = '( \\d\\d?:\\d\\d.*)?$';
const DAY_FORMS: [RegExp, (text: string) => string | string[]][] = [
  [new RegExp(`^\\d{4}[/.]\\d\\d?[/.]\\d\\d?${CLOCK}`), (day) => day.replace(/\d+(.)\d+(.)\d+/, 'YYYY$1MM$2DD')],
  [
    new RegExp(`^\\d\\d?[/.-]\\d\\d?[/.-](\\d\\d){1,2}${CLOCK}`),
    (day) => {
      const format = day.replace(/\d{4}$/, 'YYYY').replace(/\d\d$/, 'YY');
      return ['DD$1MM', 'MM$1DD'].map((order) => format.replace(/\d+(.)\d+/, order));
    },
  ],
  [
    new RegExp(`^(\\d\\d?[ /-]${MONTH}|${MONTH} \\d\\d?),?[ /-](\\d\\d){1,2}${CLOCK}`, 'i'),
    (day) =>
      day
        .replace(/[a-z]+/i, 'MMM')
        .replace(/\d{4}$/, 'YYYY')
        .replace(/\d\d$/, 'YY')
        .replace(/\d+/, 'D'),
  ],
];

export function dateAdvice(text: string): string | undefined {
  const formats = DAY_FORMS.find(([pattern]) => pattern.test(text))?.[1](text.replace(/ \d+:.*/, ''));
  if (formats === undefined) return undefined;
  const hints = [formats].flat().map((dateFormat) => optionHint({ dateFormat }));
  return `${hints.join(' or ')} reads such dates`;
}

const eitherMark = (mark: string): string => `${optionHint({ thousands: mark })} or ${optionHint({ decimal: mark })}`;

/** The currency sign before or after a number, as in `$5`, `(R$ 5)` and `5,00 €`. */
const CURRENCY = /^[-(]?([A-Z]{0,3}\p{Sc})\s*[-(]?\d[\d\s.,']*\)?$|^[-(]?\d[\d\s.,']*[-)]?\s?(\p{Sc})\)?$/u;

/** `given` is the option `currency`. */
export function currencyAdvice(text: string, given: string | undefined): string | undefined {
  const [, before, currency = before] = CURRENCY.exec(text.trim()) ?? [];
  return currency && given === undefined ? `${optionHint({ currency })} reads such amounts` : undefined;
}

export function numberAdvice(text: string): string | undefined {
  const [, mark, decimal] = /^-?[1-9]\d{0,2}(?:([,.'’ \u00a0\u2009\u202f])\d{3})+(?:([,.])\d+)?$/.exec(text) ?? [];
  if (mark === undefined || mark === decimal) {
    return /^-?\d+,\d+$/.test(text) ? `${optionHint({ decimal: ',' })} reads such numbers` : undefined;
  }
  if (/^-?\d+,\d{3}$/.test(text)) return `${eitherMark(',')} reads such numbers`;
  const thousands = mark.replace(/\s/, ' ').replace('’', "'");
  return `${optionHint(decimal === ',' ? { thousands, decimal } : { thousands })} reads such numbers`;
}

/** Advises a type for one column. */
export function typeHint(name: string, type: string): string {
  return optionHint({ types: `${/^[a-z_]\w*$/i.test(name) ? name : JSON.stringify(name)}: ${type}` });
}

/** A number with a unit, a currency, or a sign that only people read. */
const NUMBER_WITH_SYMBOL = /^(-?[$€£¥(−] ?-?\d[\d.,]*\)?|-?\d[\d.,]*( ?[%€$£-]| [a-zµ°]{1,3}))$/i;

/** Spreadsheets count days from 1899, so those of our time have five digits. */
function mayBeSerialDays(name: string, { statsByFormat: [standard] }: ColumnProfile): boolean {
  return (
    standard.whole === 5 && /(^|[^a-z])(date|day|datum|timestamp)$/.test(name.replace(/Date$/, ' date').toLowerCase())
  );
}

/** Whether a column has 3.10 beside 3.1, which is equal as a number, or beside 3.9, the version before it. */
export function mayBeVersions({ statsByFormat: [standard] }: ColumnProfile): boolean {
  const { texts, scale, tenths, paddedTenths } = standard;
  const eightTenthsLess = (tenths >>> 8) | (tenths << 24);
  return texts === 0 && scale === 2 && ((tenths | eightTenthsLess) & paddedTenths) !== 0;
}

const POINT_DOUBT = `its points may stand between thousands; ${eitherMark('.')} settles it`;

/** What else a column that is read as numbers may be. */
export function doubtAboutNumbers(name: string, profile: ColumnProfile, doubt: Choice['doubt']): string | undefined {
  const serialDays = mayBeSerialDays(name, profile) && "may hold a spreadsheet's serial dates";
  const other = doubt ? POINT_DOUBT : serialDays;
  return other ? `column ${show(name)} is read as numbers, but ${other}` : undefined;
}

export function placeOfSample({ line, file }: Sample): string {
  return `line ${line}${file === undefined ? '' : ` of ${file}`}`;
}

/** The cell to blame. In `1,5`, `2,5`, `n/a` it is the last, where the format that fitted longest fails. */
function lastMisfit([standard, ...others]: ParseStats[]): Sample | undefined {
  const isLater = (a: Sample, b?: Sample): b is Sample => b !== undefined && b.file === a.file && b.line > a.line;
  const first = standard?.misfit;
  return first && others.reduce((last, { misfit }) => (isLater(last, misfit) ? misfit : last), first);
}

const IP_ADDRESS = /^((25[0-5]|(2[0-4]|1\d|[1-9])?\d)(\.(?!$)|$)){4}$/;

/** Why a column that looks like something else is text. Undefined for plain text. */
export function whyText(
  name: string,
  { statsByFormat }: ColumnProfile,
  doubt: Choice['doubt'],
  { isJson, startsLine, currency }: { isJson: boolean; startsLine: boolean; currency?: string },
): string | undefined {
  const [standard] = statsByFormat;
  const misfit = doubt ? standard.misfit : lastMisfit(statsByFormat);
  if (misfit === undefined) {
    if (doubt) return POINT_DOUBT;
    if (standard?.seen & Seen.text) return 'the files have different decimal marks, so convert each by itself';
    if (!standard || standard.fits === 0) return undefined;
    if (standard.seen & Seen.empty && standard.seen & Seen.unquoted)
      return 'it has "", which is empty text and not null';
    if (standard.seen & Seen.zoned && standard.seen & (Seen.local | Seen.date))
      return 'only some of its times have a zone';
    return isJson ? undefined : 'no other type holds all of its values without loss';
  }
  const { text } = misfit;
  if (standard.fits === 0 && IP_ADDRESS.test(text.trim())) return undefined;
  const found = `${placeOfSample(misfit)} has ${show(text)}`;
  if (doubt === 'day-order') return `${found}, and day and month fit in either order; ${dateAdvice(text.trim())}`;
  if (isJson && /^-?([1-9]\d*|\d+\.\d+)$/.test(text))
    return `${found} in quotes; ${typeHint(name, 'double')} reads such text as numbers`;
  const isMostlyTyped = standard.fits >= standard.texts || misfit !== standard.misfit;
  // A spreadsheet's errors, such as #N/A, are in capitals.
  if (isMostlyTyped && startsLine && /^#(?![A-Z]+[/!?])/.test(text)) {
    return `${found}; ${optionHint({ comment: '#' })} passes over comment lines`;
  }
  const advice =
    dateAdvice(text) ??
    (isJson ? undefined : (currencyAdvice(text, currency) ?? numberAdvice(withoutCurrency(text, currency)))) ??
    (isMostlyTyped && !isJson && /^(n\/?a|null|none|nil|\\N|[-.?]+|#[a-z].*)$/i.test(text)
      ? `${optionHint({ null: text })} reads it as null`
      : undefined);
  if (advice) return `${found}; ${advice}`;
  return isMostlyTyped || doubt || (!isJson && NUMBER_WITH_SYMBOL.test(text)) ? found : undefined;
}
