// The statistics of a file in a Delta log. Writers cut and round the bounds, so each is moved out far enough to hold.
import { expectBadInput } from '../../../base/errors.js';
import { keyOfBytes } from '../../../compute/predicate/keys.js';
import { keyRangesOf } from '../../../compute/predicate/operands.js';
import type { Key } from '../../../compute/predicate/sets.js';
import type { LeafType } from '../../../schema/types.js';
import { JSON_TOKENS } from '../../../values/json-text.js';
import { MILLIS_PER_DAY } from '../../../values/timestamp.js';
import type { JudgedColumn, StatisticsOf } from '../judge.js';
import { type Entries, entryOf, type FileAction } from './actions.js';
import type { DeltaSchema } from './schema.js';

const LEADING_COUNT = /^\{\s*"numRecords"\s*:\s*(\d{1,15})\s*[,}]/;
/** Only a number with this many digits can lose any as a double. */
const LONG_NUMBER = /[:\s]-?[\d.]{16}/;
const INSTANT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?)?$/;
/** Spark ends a maximum that it has cut with a high character, which is not always high enough. */
const TIE_BREAKER = /\??[\x7f\ufffd\u{10ffff}]+$/u;
/** Until then, some zones had an offset with seconds, which a bound does not show. */
const WHOLE_MINUTES_FROM = '1973';

/** Statistics are optional, so bad ones say nothing. Long numbers stay text. */
function parsed({ stats, stats_parsed }: FileAction): Entries | undefined {
  if (typeof stats !== 'string') return (stats_parsed as Entries) ?? undefined;
  const quoted = (token: string): string => (token[0] === '"' || token.length < 16 ? token : `"${token}"`);
  try {
    const statistics = JSON.parse(stats);
    return statistics && LONG_NUMBER.test(stats) ? JSON.parse(stats.replace(JSON_TOKENS, quoted)) : statistics;
  } catch {
    return undefined;
  }
}

function countOf(value: unknown): number | undefined {
  const count = typeof value === 'bigint' ? Number(value) : value;
  return Number.isSafeInteger(count) && (count as number) >= 0 ? (count as number) : undefined;
}

/** The rows that the file stores, deleted ones included. */
export function storedRowsOf(file: FileAction): number | undefined {
  const leading = typeof file.stats === 'string' && LEADING_COUNT.exec(file.stats);
  return leading ? Number(leading[1]) : countOf(entryOf(parsed(file), 'numRecords'));
}

function millisecondsOf(text: string, isLocal: boolean): number {
  const [, day, time = '00:00:00', zone = 'Z'] = INSTANT.exec(text) ?? [];
  const isSure = day && (zone === 'Z' || (!isLocal && day >= WHOLE_MINUTES_FROM));
  return isSure ? Date.parse(`${day}T${time}${zone}`) : Number.NaN;
}

/** `side` is -1 for a minimum and 1 for a maximum. */
function boundOf(type: LeafType, value: unknown, side: -1 | 1): Key | undefined {
  if (value === undefined || value === null || (type.kind === 'string' && typeof value !== 'string')) return undefined;
  const text = value instanceof Date ? String(value.toJSON()) : String(value);
  switch (type.kind) {
    case 'int':
      return /^-?\d{1,19}$/.test(text) ? BigInt(text) : undefined;
    case 'float': {
      const number = type.bits === 32 ? Math.fround(Number(text)) : Number(text);
      return /^-?\d/.test(text) && !Number.isNaN(number) ? number : undefined;
    }
    case 'string': {
      if (!text.isWellFormed()) return undefined;
      const key = keyOfBytes(new TextEncoder().encode(side > 0 ? text.replace(TIE_BREAKER, '') : text));
      return side > 0 ? `${key}\xff` : key;
    }
    case 'date':
    case 'timestamp': {
      const time = millisecondsOf(text, !('local' in type) || type.local);
      if (Number.isNaN(time)) return undefined;
      return type.kind === 'date' ? BigInt(Math.floor(time / MILLIS_PER_DAY)) : BigInt(time + side) * 1000n;
    }
    case 'decimal':
      return decimalBound(type, text, side);
    default:
      return undefined;
  }
}

/** Some writers pass a decimal through a double, which keeps 15 digits. */
function decimalBound(type: LeafType, text: string, side: -1 | 1): Key | undefined {
  try {
    const [atLeast, above] = (keyRangesOf(type, [text])[0] ?? []) as bigint[];
    if (atLeast === undefined) return undefined;
    const key = side < 0 ? above - 1n : atLeast;
    return key + (BigInt(side) * (key < 0n ? -key : key)) / 10n ** 13n;
  } catch (error) {
    return void expectBadInput(error);
  }
}

export function statisticsOf(file: FileAction, schema: DeltaSchema): StatisticsOf {
  const statistics = parsed(file);
  const rows = countOf(entryOf(statistics, 'numRecords'));
  const statistic = (name: string, { fields }: JudgedColumn): unknown =>
    fields.reduce((inner, field) => entryOf(inner as Entries, schema.physicalNameOf(field)), entryOf(statistics, name));
  return (column) => {
    if (rows === undefined) return undefined;
    const { type, fields } = column;
    const nulls = countOf(statistic('nullCount', column));
    // The digits that stand for a float are another number as a double.
    if (type.kind === 'float' && schema.widened.has(fields.at(-1)!)) return { rows, nulls };
    const [min, max] = [
      boundOf(type, statistic('minValues', column), -1),
      boundOf(type, statistic('maxValues', column), 1),
    ];
    return min !== undefined && max !== undefined && min <= max ? { rows, nulls, min, max } : { rows, nulls };
  };
}
