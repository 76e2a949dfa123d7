// Checks an aggregate against the columns of its source, and says what to keep for each group. A plan is plain data.
import { InlayError, invalidOption } from '../../base/errors.js';
import { type ColumnPath, narrowed } from '../../schema/paths.js';
import { isLeaf, type StructType, structOf, type Type } from '../../schema/types.js';
import { hasOrder } from '../compare/order.js';
import { type OrderBy, type SortField, sortFieldsOf } from '../sort/order-by.js';
import {
  argumentOf,
  type ColumnExpression,
  columnNamed,
  columnsIn,
  DOUBLE,
  type Expression,
  exactType,
  INT64,
  isNumeric,
  numberOf,
  scaleOf,
  unsuited,
} from './expression.js';
import type { AggregateFunction, AggregateValue, Aggregation, GroupKey, GroupKeyOptions } from './options.js';
import { isWithinDay, type Periods, periodStartType } from './periods.js';
import { TimeZone } from './time-zone.js';

export interface KeyPlan {
  name: string;
  /** In the result. */
  type: Type;
  expression: Expression;
  periods?: Periods;
}

export type StateKind = 'count' | 'integerSum' | 'floatSum' | 'squareSum' | 'min' | 'max' | 'distinct' | 'values';

/** Something that is kept for each group. Only a count of rows has no argument. */
export interface StatePlan {
  kind: StateKind;
  argument?: Expression;
}

export interface ValuePlan {
  name: string;
  type: Type;
  function: AggregateFunction;
  /** Its states, by their places in the plan. Values that need the same state share it. */
  states: number[];
  at?: number;
}

export interface AggregatePlan {
  /** The columns that it reads. */
  input: StructType;
  paths: string[][];
  keys: KeyPlan[];
  states: StatePlan[];
  values: ValuePlan[];
  result: StructType;
  order: SortField[];
  offset: number;
  limit: number;
}

const COUNT: Type = { ...INT64, nullable: false };

/** Integers stay integers under a whole width, and decimals stay exact. */
function bucketsOf(operand: ColumnExpression, width: number): Expression {
  const { type: given } = operand;
  const step = numberOf(String(width));
  const bucket = { kind: 'floor', id: `${operand.id} by ${width}`, operand } as const;
  const { nullable } = given;
  if (given.kind === 'int' && step.type === INT64) {
    return { ...bucket, step: step.value, type: { ...given, bits: given.bits === 64 ? 64 : 32 } };
  }
  if (given.kind !== 'decimal' || step.type === DOUBLE)
    return { ...bucket, step: width, type: { ...DOUBLE, nullable } };
  const scale = Math.max(given.scale, scaleOf(step.type));
  const units = (step.value as bigint) * 10n ** BigInt(scale - scaleOf(step.type));
  return { ...bucket, step: units, type: { ...exactType(scale, given), nullable } };
}

function keyPlan(root: StructType, key: GroupKey, defaultZone: string | undefined, file?: string): KeyPlan {
  const { column, by, as, timeZone }: GroupKeyOptions = typeof key === 'string' ? { column: key } : key;
  const expression = columnNamed(root, column, file);
  const { type, path } = expression;
  const name = as ?? path.join('.');
  if (!isLeaf(type)) throw unsuited('groups are made by single values', expression, file);
  if (timeZone !== undefined && typeof by !== 'string')
    throw invalidOption('groupBy.timeZone', "needs a period, as in by: 'day'");
  if (by === undefined || type.kind === 'null') return { name, type, expression };
  if (typeof by === 'number') {
    if (!isNumeric(type) || type.kind === 'bool') throw unsuited('grouping by a width takes numbers', expression, file);
    const buckets = bucketsOf(expression, by);
    return { name, type: buckets.type, expression: buckets };
  }
  if (type.kind !== 'timestamp' && type.kind !== 'int96' && (type.kind !== 'date' || isWithinDay(by))) {
    throw unsuited(`grouping by ${by} takes ${isWithinDay(by) ? '' : 'dates or '}timestamps`, expression, file);
  }
  const zone = timeZone ?? defaultZone;
  if (timeZone !== undefined) TimeZone.named(timeZone);
  // Since 1972 a minute has started at the same instant in every zone.
  const isZoned =
    zone !== 'UTC' && by !== 'minute' && (type.kind === 'int96' || (type.kind === 'timestamp' && !type.local));
  return {
    name,
    type: periodStartType(type),
    expression,
    periods: { period: by, timeZone: isZoned ? zone : undefined },
  };
}

function sumType({ type }: Expression): Type {
  if (type.kind === 'int' && type.bits === 64) return type;
  return type.kind === 'float' ? DOUBLE : exactType(scaleOf(type), type);
}

/** The type of a function's result, and the states that it is made from. */
function needsOf(name: AggregateFunction, argument: Expression): [Type, ...StateKind[]] {
  const sum = argument.type.kind === 'float' ? 'floatSum' : 'integerSum';
  switch (name) {
    case 'count':
      return [COUNT, 'count'];
    case 'countDistinct':
      return [COUNT, 'distinct'];
    case 'min':
    case 'max':
      return [argument.type, name];
    case 'sum':
      return [sumType(argument), 'count', sum];
    case 'mean':
      return [DOUBLE, 'count', sum];
    case 'stddev':
      return [DOUBLE, 'count', 'floatSum', 'squareSum'];
    default:
      return [DOUBLE, 'count', 'values'];
  }
}

function checkArgument(name: AggregateFunction, argument: Expression, file?: string): void {
  if (argument.kind !== 'column' || name === 'count') return;
  const [suits, wanted] =
    name === 'countDistinct'
      ? [isLeaf, 'single values']
      : name === 'min' || name === 'max'
        ? [hasOrder, 'values that have an order']
        : [isNumeric, 'numbers'];
  if (!suits(argument.type)) throw unsuited(`${name} takes ${wanted}`, argument, file);
}

function valuePlans(root: StructType, values: Aggregation['values'] = {}, file?: string): [ValuePlan[], StatePlan[]] {
  const states: StatePlan[] = [];
  const places = new Map<string, number>();
  function stateOf(kind: StateKind, argument?: Expression): number {
    const id = kind + (argument?.id ?? '');
    if (!places.has(id)) places.set(id, states.push({ kind, argument }) - 1);
    return places.get(id)!;
  }
  function valuePlan([name, value]: [string, AggregateValue]): ValuePlan {
    if (value === 'count') return { name, type: COUNT, function: 'count', states: [stateOf('count')] };
    const { at = 0.5, ...call } = value as { at?: number };
    const [[called, given]] = Object.entries(call) as [AggregateFunction, ColumnPath][];
    if (called === 'count' && given === '*' && !root.fields.some((field) => field.name === '*'))
      return valuePlan([name, 'count']);
    const argument = argumentOf(root, given, `values.${name}`, file);
    checkArgument(called, argument, file);
    const [type, ...kinds] = needsOf(called, argument);
    const needed = kinds.map((kind) => stateOf(kind, argument));
    return { name, type: type === COUNT ? type : { ...type, nullable: true }, function: called, states: needed, at };
  }
  return [Object.entries(values).map(valuePlan), states];
}

/** The source may well have a column that the result lacks, so the error says where the name was sought. */
function resultOrder(result: StructType, orderBy: OrderBy): SortField[] {
  try {
    return sortFieldsOf(result, orderBy);
  } catch (error) {
    if (!(error instanceof InlayError && error.kind === 'no-column')) throw error;
    const reason = `only the keys and values of the result can order it, and it has ${error.reason}`;
    throw new InlayError('invalid-option', reason, { kind: 'no-column' });
  }
}

/** The options must have passed `AGGREGATION_CHECKS`. `file` is for messages. */
export function planAggregate(root: StructType, options: Aggregation, file?: string): AggregatePlan {
  const { groupBy = [], timeZone, orderBy = [], offset = 0, limit = Infinity } = options;
  if (timeZone !== undefined) TimeZone.named(timeZone);
  const keys = ([groupBy].flat() as GroupKey[]).map((key) => keyPlan(root, key, timeZone, file));
  const [values, states] = valuePlans(root, options.values, file);
  const fields = [...keys, ...values].map(({ name, type }) => ({ name, type }));
  if (fields.length === 0)
    throw new InlayError('invalid-option', "an aggregate needs groupBy or values, as in values: { rows: 'count' }");
  const names = new Set<string>();
  for (const { name } of fields) {
    if (names.has(name)) {
      throw new InlayError(
        'invalid-option',
        `the result would have two columns named ${JSON.stringify(name)}; name a key with "as", or rename the value`,
      );
    }
    names.add(name);
  }
  const result = structOf(fields);
  // Keys that have no order go last, and by their bytes, so that no result depends on where windows are cut.
  const byKeys = keys
    .map(({ name, type }) => ({ path: [name], type, descending: false, nullsFirst: false }))
    .sort((a, b) => Number(hasOrder(b.type)) - Number(hasOrder(a.type)));
  const order = [...resultOrder(result, orderBy), ...byKeys];
  const expressions = [
    ...keys.map(({ expression }) => expression),
    ...states.flatMap(({ argument }) => argument ?? []),
  ];
  const paths = expressions.flatMap(columnsIn).map(({ path }) => path);
  return { input: narrowed(root, paths), paths, keys, states, values, result, order, offset, limit };
}
