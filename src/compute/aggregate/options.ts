// The options that state an aggregate, and the checks of their form. plan.ts checks them against the columns.

import { invalidOption } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { anObject, aString, type Check, expecting, oneOf, optionsOf, wholeNumber } from '../../base/options.js';
import { show } from '../../base/show.js';
import { didYouMean } from '../../base/suggest.js';
import type { ColumnPath } from '../../schema/paths.js';
import { type OrderBy, someSortKeys } from '../sort/order-by.js';

export const PERIODS = ['year', 'quarter', 'month', 'week', 'day', 'hour', 'minute'] as const;
export type Period = (typeof PERIODS)[number];

export interface GroupKeyOptions<Name extends string = string> {
  column: Name | readonly string[];
  /** A period of the calendar for dates and timestamps, or a width for numbers. The key is where each one starts. */
  by?: Period | number;
  /** For periods of timestamps, such as `'Europe/Paris'`. By default it is the aggregate's own, or else UTC. */
  timeZone?: string;
  /** The key's name in the result. By default it is the column's. */
  as?: string;
}

export type GroupKey<Name extends string = string> = Name | GroupKeyOptions<Name>;

export const FUNCTIONS = [
  'count',
  'countDistinct',
  'sum',
  'mean',
  'min',
  'max',
  'stddev',
  'median',
  'quantile',
] as const;
export type AggregateFunction = (typeof FUNCTIONS)[number];
type PlainFunction = Exclude<AggregateFunction, 'quantile'>;

/** `'count'` counts rows. A function takes a column, or `+ - * /` and brackets over columns and numbers. */
export type AggregateValue =
  | 'count'
  | { [Name in PlainFunction]: { [Only in Name]: ColumnPath } }[PlainFunction]
  | { quantile: ColumnPath; at: number };

export interface Aggregation<Name extends string = string, ResultName extends string = string> {
  /** Without it the result is one row. */
  groupBy?: GroupKey<Name> | readonly GroupKey<Name>[];
  /** The columns of the result after the keys, by name. */
  values?: Readonly<Record<string, AggregateValue>>;
  timeZone?: string;
  /** It names columns of the result. By default, and among ties, rows come in the order of their keys. */
  orderBy?: OrderBy<ResultName>;
  /** These count the rows of the result. */
  offset?: number;
  limit?: number;
}

/** What other tools call these functions. */
const OTHER_NAMES = new Map([
  ['avg', 'mean'],
  ['average', 'mean'],
  ['std', 'stddev'],
  ['distinct', 'countDistinct'],
  ['nunique', 'countDistinct'],
  ['percentile', 'quantile'],
]);

const aName = /* @__PURE__ */ expecting(
  "a column's name",
  (value) => typeof value === 'string' || Array.isArray(value),
);
const aWidth = /* @__PURE__ */ expecting('a width above 0', (value) => Number.isFinite(value) && (value as number) > 0);
const aFraction = /* @__PURE__ */ expecting(
  'a number from 0 to 1',
  (value) => typeof value === 'number' && value >= 0 && value <= 1,
);
const aKey = /* @__PURE__ */ expecting(
  "a column's name or { column, by }, or an array of those",
  (value) => typeof value === 'string' || isObject(value),
);
const aBucket: Check = (by, name) => (typeof by === 'number' ? aWidth : oneOf(...PERIODS))(by, name);

const someKeys: Check = (keys, name) => {
  for (const key of [keys].flat()) {
    aKey(key, name);
    if (typeof key === 'string') continue;
    optionsOf({ column: aName, by: aBucket, timeZone: aString, as: aString })(key, name);
    aName((key as GroupKeyOptions).column, `${name}.column`);
  }
};

const aValue: Check = (value, name) => {
  if (value === 'count') return;
  const { at, ...call } = (typeof value === 'object' && !Array.isArray(value) ? { ...value } : {}) as { at?: unknown };
  const [given, ...others] = Object.keys(call);
  if (given === undefined || others.length > 0) {
    throw invalidOption(name, `must be 'count', or one function as in { sum: 'price' }, not ${show(value)}`);
  }
  if (!FUNCTIONS.includes(given as AggregateFunction)) {
    const hint = didYouMean(OTHER_NAMES.get(given.toLowerCase()) ?? given, FUNCTIONS);
    throw invalidOption(name, `has no function ${show(given)}${hint || `; there are ${FUNCTIONS.join(', ')}`}`);
  }
  aName(Object.values(call)[0], `${name}.${given}`);
  if (given === 'quantile' && at === undefined) throw invalidOption(name, 'needs "at", a fraction such as 0.95');
  if (given === 'quantile') aFraction(at, `${name}.at`);
  else if (at !== undefined) throw invalidOption(`${name}.at`, 'is only for quantile');
};

export const AGGREGATION_CHECKS: Record<keyof Aggregation, Check> = {
  groupBy: someKeys,
  values: (values, name) => {
    anObject(values, name);
    for (const [key, value] of Object.entries(values as object)) aValue(value, `${name}.${key}`);
  },
  timeZone: aString,
  orderBy: someSortKeys,
  offset: /* @__PURE__ */ wholeNumber(0),
  limit: /* @__PURE__ */ wholeNumber(0),
};
