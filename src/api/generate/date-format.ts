// Compiles a date's `format` for the kernel that prints it.
import { show } from '../../base/show.js';
import type { Element } from './config/element.js';

/** In the order of FIELDS in kernel/assembly/generate/print.ts. */
const DATE_FIELDS = [
  'none',
  'year',
  'shortYear',
  'month',
  'day',
  'weekday',
  'hour',
  'minute',
  'second',
  'milli',
] as const;

interface Token {
  field: number;
  digits: number;
  /** The field picks one of these, in place of digits. */
  names?: readonly string[];
}

export interface DateFormat {
  tokens: Token[];
  /** The fields that can be read back from the text. */
  shows: Set<string>;
  /** The most bytes that a date takes. */
  width: number;
  /** For a format that is ISO 8601, the milliseconds in the last unit that it shows. */
  resolution?: number;
}

export const DAY = 86_400_000;

type Field = (typeof DATE_FIELDS)[number];
const NUMBERS: Record<string, Field> = { M: 'month', D: 'day', H: 'hour', m: 'minute', s: 'second', S: 'milli' };
const TOKEN =
  /\[[^\]]*\]|ISO|(?<![a-z])(?:h:|(?:hh|yyyy|dd|Do)(?![a-z]))|DDDD?|L{1,4}|YYYY|YY|M{1,4}|DD?|d{3,4}|HH?|mm?|SSS|ss?|ZZ?|./gsu;
/** Tokens of other libraries, which would otherwise print as they stand. */
const MISTAKEN = new Map(
  Object.entries({ hh: 'HH', 'h:': 'H:', DDD: 'ddd', DDDD: 'dddd', yyyy: 'YYYY', dd: 'DD', Do: 'D' }),
);
/** The date is on its own, or has a clock and then perhaps the zone UTC. */
const ISO_FORM = /^<YYYY>-<MM>-<DD>(?:[T ]<HH>:<mm>(:<ss>(\.<SSS>)?)?(?:Z|\+00:?00)?)?$/;

type Words = Record<'MMMM' | 'MMM' | 'dddd' | 'ddd', string[]> & Record<'L' | 'LL', string>;

function spelledOut(months: string, weekdays: string, dot: string, L: string, LL: string): Words {
  const [MMMM, dddd] = [months.split(' '), weekdays.split(' ')];
  const shorten = (name: string): string => name.slice(0, 3) + dot;
  return { MMMM, MMM: MMMM.map(shorten), dddd, ddd: dddd.map(shorten), L, LL };
}

/** These two never depend on the runtime's own locale data. */
const WORDS = new Map([
  [
    'en',
    spelledOut(
      'January February March April May June July August September October November December',
      'Sunday Monday Tuesday Wednesday Thursday Friday Saturday',
      '',
      'MM/DD/YYYY',
      'MMMM D, YYYY',
    ),
  ],
  [
    'es',
    spelledOut(
      'enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre',
      'domingo lunes martes miércoles jueves viernes sábado',
      '.',
      'DD/MM/YYYY',
      'D [de] MMMM [de] YYYY',
    ),
  ],
]);

/** Intl knows the other three-letter codes, but these two must find the words above. */
const LOCALE_ALIASES = new Map(Object.entries({ eng: 'en', spa: 'es' }));

function wordsFromIntl(locale: string, isWithDay: boolean): Words | undefined {
  const tag = locale.replaceAll('_', '-');
  if (!/^[a-z]{2,3}(-[a-z]{2})?$/i.test(tag) || Intl.DateTimeFormat.supportedLocalesOf(tag).length === 0)
    return undefined;
  const format = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat(tag, { ...options, timeZone: 'UTC', calendar: 'gregory', numberingSystem: 'latn' });
  // Many languages inflect a month's name beside a day, and some only number their months there.
  const months = (month: 'long' | 'short'): string[] => {
    const [alone, beside] = [format({ month }), format({ month, day: 'numeric' })];
    return Array.from({ length: 12 }, (_, index) => {
      const name = beside.formatToParts(Date.UTC(2001, index)).find(({ type }) => type === 'month')!.value;
      return isWithDay && !/^\d+$/.test(name) ? name : alone.format(Date.UTC(2001, index));
    });
  };
  const weekdays = (weekday: 'long' | 'short'): string[] =>
    Array.from({ length: 7 }, (_, index) => format({ weekday }).format((index + 3) * DAY));
  const pattern = (month: '2-digit' | 'long', day: '2-digit' | 'numeric'): string =>
    format({ year: 'numeric', month, day })
      .formatToParts(0)
      .map(({ type, value }) => {
        if (type === 'month') return /^\d+$/.test(value) ? 'M'.repeat(value.length) : 'MMMM';
        return type === 'year' ? 'YYYY' : type === 'day' ? 'D'.repeat(value.length) : `[${value}]`;
      })
      .join('');
  const [L, LL] = [pattern('2-digit', '2-digit'), pattern('long', 'numeric')];
  return { MMMM: months('long'), MMM: months('short'), dddd: weekdays('long'), ddd: weekdays('short'), L, LL };
}

export function compileDateFormat(gen: Element, given: string): DateFormat {
  const format = gen.text('format') ?? 'L';
  const locale = LOCALE_ALIASES.get(given) ?? given;
  let known = WORDS.get(locale);
  const words = (): Words => {
    known ??= wordsFromIntl(locale, /D|LL/.test(format));
    if (known) return known;
    const problem = `the locale ${show(locale)} has no date formats`;
    if (gen.has('local')) throw gen.error(`${problem}; use one such as "en", "es" or "de"`, 'local');
    // The run's locale may have been chosen for its names.
    gen.warn(`${problem}, so this date is in English`);
    return (known = WORDS.get('en')!);
  };
  const tokens: Token[] = [];
  let shape = '';
  const addLiteral = (text: string): void => {
    const last = tokens.at(-1);
    if (last?.field === 0) last.names = [last.names![0] + text];
    else tokens.push({ field: 0, digits: 0, names: [text] });
    shape += text.replaceAll('<', '?');
  };
  const addField = (text: string, field: Field, names?: string[]): void => {
    tokens.push({ field: DATE_FIELDS.indexOf(field), digits: text.length, names });
    shape += `<${text}>`;
  };
  const addAll = (pattern: string): void => {
    for (const { 0: text, index } of pattern.matchAll(TOKEN)) {
      if (MISTAKEN.has(text)) {
        const advice = `write ${MISTAKEN.get(text)}, or [${text}] for the letters themselves`;
        throw gen.refusal(`the date token ${text}`, 'format', index, advice);
      }
      if (text === '[') throw gen.error('the [ is never closed; end the literal with ]', 'format', index);
      if (text[0] === '[') addLiteral(text.slice(1, -1));
      else if (text === 'LLL') addAll('LL HH:mm');
      else if (text === 'LLLL') addAll('dddd, LLL');
      else if (text === 'ISO') addAll('YYYY-MM-DD');
      else if (text === 'L' || text === 'LL') addAll(words()[text]);
      else if (text[0] === 'Z') addLiteral(text === 'Z' ? '+00:00' : '+0000');
      else if (text === 'YYYY' || text === 'YY') addField(text, text === 'YY' ? 'shortYear' : 'year');
      else if (text === 'MMMM' || text === 'MMM') addField(text, 'month', ['', ...words()[text]]);
      else if (text === 'dddd' || text === 'ddd') addField(text, 'weekday', words()[text]);
      else if (text !== 'S' && Object.hasOwn(NUMBERS, text[0])) addField(text, NUMBERS[text[0]]);
      else addLiteral(text);
    }
  };
  addAll(format);
  const widthOf = ({ names }: Token): number => (names ? 3 * Math.max(...names.map((name) => name.length)) : 4);
  const iso = ISO_FORM.exec(shape);
  const resolution = !iso ? undefined : iso[2] ? 1 : iso[1] ? 1000 : shape.includes('H') ? 60_000 : DAY;
  // Two numbers of varying width with nothing between them, as in YYYYMD, cannot be told apart.
  const isAmbiguous = /<[MDHms]><[MDHms]>/.test(shape);
  const shows = new Set(isAmbiguous ? [] : tokens.map(({ field }) => DATE_FIELDS[field]));
  return { tokens, shows, width: tokens.reduce((total, token) => total + widthOf(token), 0), resolution };
}

/** ISO 8601 in UTC, to the day or to the millisecond. */
export function isoFormat(resolution: typeof DAY | 1): DateFormat {
  const fields: Field[] = ['year', 'month', 'day', 'hour', 'minute', 'second', 'milli'];
  const shown = fields.slice(0, resolution === DAY ? 3 : undefined);
  const tokens = shown.flatMap((field, index): Token[] => [
    ...(index > 0 ? [{ field: 0, digits: 0, names: ['--T::.'[index - 1]] }] : []),
    { field: DATE_FIELDS.indexOf(field), digits: field === 'year' ? 4 : field === 'milli' ? 3 : 2 },
  ]);
  return { tokens, shows: new Set(shown), width: tokens.length * 4, resolution };
}
