// Checks `where` against a schema.
import { InlayError } from '../../base/errors.js';
import { isRecord } from '../../base/js-kinds.js';
import { aBoolean } from '../../base/options.js';
import { show } from '../../base/show.js';
import { didYouMean, noSuchColumn } from '../../base/suggest.js';
import type { NameIn } from '../../schema/names.js';
import { fieldsOf, resolvePath } from '../../schema/paths.js';
import { childName, isList, type StructType, type Type } from '../../schema/types.js';
import { isDecimalObject } from '../../values/foreign-values.js';
import { bindPredicate } from './bind.js';
import type { Predicate } from './predicate.js';
import { parseWhere } from './text.js';
import {
  and,
  checkDepth,
  comparison,
  isNull,
  not,
  OPERATORS,
  type Operator,
  ofAnyElement,
  ofField,
  or,
  type Subject,
  type TextRules,
  type Truth,
} from './truth.js';

/** Only a type. It tells a variable that was declared a `WhereObject` from a literal, whose names can be checked. */
declare const DECLARED: unique symbol;

/** Conditions by column, all of which must hold: a value to equal, null, or an object of operators or of fields. */
export interface WhereObject {
  AND?: readonly WhereObject[] | Operand;
  OR?: readonly WhereObject[] | Operand;
  NOT?: WhereObject | Operand;
  [column: string]: Operand | undefined;
  [DECLARED]?: never;
}
type Operand = string | number | bigint | boolean | object | null;

/** An object, or text such as `price > 5 and city in ('Austin', 'Denver')`. */
export type Where = WhereObject | string;

type ConditionsOn<Row> =
  | Pick<WhereObject, typeof DECLARED>
  | ({ [Name in NameIn<Row>]?: WhereObject[string] } & {
      AND?: readonly ConditionsOn<Row>[];
      OR?: readonly ConditionsOn<Row>[];
      NOT?: ConditionsOn<Row>;
    });

/** A `where` in which a literal may name only the columns of `Row`. */
export type WhereOn<Row> = string | ConditionsOn<Row> | (string extends NameIn<Row> ? WhereObject : never);

/** `file` is for messages. */
export function predicateOf(where: Where, type: StructType, file?: string): Predicate {
  const row = { type, path: [] };
  const truth = typeof where === 'string' ? parseWhere(where, row, file) : new Checker(file).fields(row, where, 0);
  return bindPredicate(truth.yes, type);
}

const isOperator = (key: string): key is Operator => OPERATORS.includes(key as Operator);
const hasField = (type: Type, name: string): boolean => fieldsOf(type).some((field) => field.name === name);
const innermost = (type: Type): Type => (isList(type) ? innermost(type.element) : type);

function refusal(reason: string, { name }: Subject): InlayError {
  return new InlayError('invalid-option', reason, { column: name });
}

class Checker {
  constructor(private readonly file: string | undefined) {}

  /** Conditions on the fields of a struct. */
  fields(subject: Subject, where: unknown, depth: number): Truth {
    checkDepth(depth);
    if (!isRecord(where)) throw refusal(`a condition must be an object, not ${show(where)}`, subject);
    return and(Object.entries(where).map(([key, value]) => this.entry(subject, key, value, depth + 1)));
  }

  private entry(subject: Subject, key: string, value: unknown, depth: number): Truth {
    const { type } = subject;
    if (key === 'AND' || key === 'OR') {
      if (Array.isArray(value)) {
        return (key === 'AND' ? and : or)(Array.from(value, (part) => this.fields(subject, part, depth)));
      }
      if (!hasField(type, key)) throw refusal(`${key} takes an array of conditions, not ${show(value)}`, subject);
    } else if (key === 'NOT') {
      const namesOperators = (keys: string[]): boolean =>
        keys.some((name) => isOperator(name) && !hasField(type, name));
      const isColumn = hasField(type, key) && (!isRecord(value) || namesOperators(Object.keys(value)));
      if (!isColumn) return not(this.fields(subject, value, depth));
    }
    return ofField(subject, this.resolve(subject, key), (field) => this.field(field, value, depth));
  }

  private resolve({ type, name }: Subject, key: string): string[] {
    if (name !== undefined && !key.includes('.') && !hasField(type, key)) {
      const names = fieldsOf(type).map((field) => childName(name, field.name));
      throw noSuchColumn(childName(name, key), names, this.file);
    }
    return resolvePath(type as StructType, key, this.file);
  }

  /** The conditions in one object must all hold for the same element of a list. */
  private field(subject: Subject, condition: unknown, depth: number): Truth {
    if (condition === null) return isNull(subject);
    if (typeof condition === 'function')
      throw refusal('a function cannot be a condition; use an operator, as in { gt: 5 }', subject);
    const inner = innermost(subject.type);
    const takesObjects = inner.kind === 'interval' || inner.kind === 'json';
    if (Array.isArray(condition) && !takesObjects) {
      throw refusal('an array is not an operand; { in: [...] } matches any of its values', subject);
    }
    if (
      !isRecord(condition) ||
      isDecimalObject(condition) ||
      (takesObjects && !Object.keys(condition).some(isOperator))
    ) {
      return comparison(subject, 'eq', condition);
    }
    const { insensitive } = inner.kind === 'struct' ? {} : (condition as TextRules);
    if (insensitive !== undefined) aBoolean(insensitive, 'insensitive');
    const entries = Object.entries(condition).filter(([key]) => key !== 'insensitive' || inner.kind === 'struct');
    if (entries.length === 0)
      throw refusal(
        insensitive === undefined
          ? 'the condition is an empty object'
          : 'insensitive needs an operator beside it, such as eq',
        subject,
      );
    const own: Truth[] = [];
    const rest = entries.filter(([key, value]) => {
      if (value !== null || (key !== 'eq' && key !== 'ne') || hasField(inner, key)) return true;
      own.push(key === 'eq' ? isNull(subject) : not(isNull(subject)));
      return false;
    });
    const test = (element: Subject): Truth =>
      and(rest.map(([key, value]) => this.part(element, key, value, depth, { insensitive })));
    return and(rest.length > 0 ? [...own, ofAnyElement(subject, test)] : own);
  }

  private part(subject: Subject, key: string, value: unknown, depth: number, rules: TextRules): Truth {
    const { type } = subject;
    if (type.kind === 'struct' && (hasField(type, key) || !isOperator(key)))
      return this.entry(subject, key, value, depth);
    if (isOperator(key)) return comparison(subject, key, value, rules);
    const hint = didYouMean(key, [...OPERATORS, 'insensitive']) || `; the operators are ${OPERATORS.join(', ')}`;
    throw refusal(`unknown operator ${show(key)}${hint}`, subject);
  }
}
