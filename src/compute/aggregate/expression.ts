// The argument of an aggregate function: a column, or arithmetic over columns and numbers. It is plain data.
import { InlayError, invalidOption } from '../../base/errors.js';
import { lazyPattern } from '../../base/lazy-pattern.js';
import { type ColumnPath, fieldsOf, resolvePath } from '../../schema/paths.js';
import { printRequired } from '../../schema/print.js';
import { isList, MAX_PRECISION, type StructType, type Type } from '../../schema/types.js';
import { extractField } from '../../vector/fields.js';

export type Operator = '+' | '-' | '*' | '/';

/** Expressions with the same `id` have the same values. */
export type Expression = { id: string; type: Type } & (
  | { kind: 'column'; path: string[] }
  // A bigint counts units of the type's last place.
  | { kind: 'number'; value: bigint | number }
  | { kind: 'operation'; operator: Operator; left: Expression; right: Expression }
  // The operand rounded down to a multiple of `step`, which counts units as a number does.
  | { kind: 'floor'; operand: Expression; step: bigint | number }
);

export type ColumnExpression = Extract<Expression, { kind: 'column' }>;

export const DOUBLE: Type = { kind: 'float', bits: 64, nullable: true };
export const INT64: Type = { kind: 'int', bits: 64, signed: true, nullable: true };
/** The digits of a decimal of 16 bytes, the widest that most readers take. */
const USUAL_PRECISION = 38;
/** Keeps the recursion over an expression shallow. */
const MOST_TOKENS = 1000;

export const scaleOf = (type: Type): number => (type.kind === 'decimal' ? type.scale : 0);
export const isNumeric = ({ kind }: Type): boolean => ['int', 'decimal', 'float', 'bool', 'null'].includes(kind);

/** The type of an exact result with `scale` decimal places. */
export function exactType(scale: number, ...operands: Type[]): Type {
  if (operands.every(({ kind }) => kind !== 'decimal')) return INT64;
  const digits = Math.max(scale, ...operands.map((type) => (type.kind === 'decimal' ? type.precision : 0)));
  return {
    kind: 'decimal',
    precision: digits > USUAL_PRECISION ? MAX_PRECISION : USUAL_PRECISION,
    scale,
    nullable: true,
  };
}

export function columnNamed(root: StructType, name: ColumnPath, file?: string): ColumnExpression {
  const path = resolvePath(root, name, file);
  return { kind: 'column', id: JSON.stringify(path), path, type: extractField(root, path).type };
}

/** The error for a column whose type does not suit its use. */
export function unsuited(what: string, { path, type }: ColumnExpression, file?: string): InlayError {
  const column = path.join('.');
  const [field] = type.kind === 'struct' ? type.fields : [];
  const hint = field ? `; name one of its fields, such as ${JSON.stringify(`${column}.${field.name}`)}` : '';
  const found = isList(type)
    ? 'a list or map, or lies inside one'
    : type.kind === 'struct'
      ? 'a struct'
      : printRequired(type);
  return new InlayError('invalid-option', `${what}, and this is ${found}${hint}`, { file, column });
}

/** Digits with or without a point are exact. With an exponent they are a double, as in SQL. */
export function numberOf(text: string): Extract<Expression, { kind: 'number' }> {
  const [whole, fraction = ''] = text.split('.');
  const precision = whole.length + fraction.length;
  if (/e/i.test(text) || precision > MAX_PRECISION)
    return { kind: 'number', id: text, type: DOUBLE, value: Number(text) };
  const isInteger = fraction === '' && precision < 19;
  const type: Type = isInteger ? INT64 : { kind: 'decimal', precision, scale: fraction.length, nullable: false };
  return { kind: 'number', id: text, type, value: BigInt(whole + fraction) };
}

export function columnsIn(expression: Expression): ColumnExpression[] {
  if (expression.kind === 'operation') return [...columnsIn(expression.left), ...columnsIn(expression.right)];
  return expression.kind === 'floor' ? columnsIn(expression.operand) : expression.kind === 'column' ? [expression] : [];
}

const NAME = '[\\p{L}_$][\\p{L}\\p{M}\\p{N}_$]*|"(?:[^"]|"")*"|`(?:[^`]|``)*`';
const NUMBER = '(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?';
const tokenPattern = /* @__PURE__ */ lazyPattern(`${NUMBER}|${NAME}|\\S`, 'gu');
const namePattern = /* @__PURE__ */ lazyPattern(`^(?:${NAME})$`, 'u');

const unquoted = (token: string): string =>
  /^["`]/.test(token) ? token.slice(1, -1).replaceAll(token[0].repeat(2), token[0]) : token;

class Parser {
  private readonly tokens: string[];
  private next = 0;

  constructor(
    private readonly source: string,
    private readonly root: StructType,
    private readonly option: string,
    private readonly file: string | undefined,
  ) {
    this.tokens = source.match(tokenPattern(source)) ?? [];
    if (this.tokens.length > MOST_TOKENS) throw invalidOption(option, `has more than ${MOST_TOKENS} names and signs`);
  }

  whole(): Expression {
    const expression = this.sum();
    if (this.next < this.tokens.length) throw this.mistake('+ - * or /');
    return expression;
  }

  private mistake(expected: string): InlayError {
    const found = this.tokens[this.next];
    const place = found === undefined ? 'at its end' : `in place of ${JSON.stringify(found)}`;
    return invalidOption(this.option, `${JSON.stringify(this.source)} needs ${expected} ${place}`);
  }

  private take(...signs: string[]): string | undefined {
    return signs.includes(this.tokens[this.next]) ? this.tokens[this.next++] : undefined;
  }

  private chain(signs: Operator[], operand: () => Expression): Expression {
    let left = operand();
    for (let sign: string | undefined; (sign = this.take(...signs)); )
      left = this.operation(sign as Operator, left, operand());
    return left;
  }

  private sum(): Expression {
    return this.chain(['+', '-'], () => this.chain(['*', '/'], () => this.factor()));
  }

  private factor(): Expression {
    const sign = this.take('+', '-');
    if (sign) return this.operation(sign as Operator, numberOf('0'), this.factor());
    if (this.take('(')) {
      const inner = this.sum();
      if (!this.take(')')) throw this.mistake('a closing bracket');
      return inner;
    }
    if (/^\.?\d/.test(this.tokens[this.next] ?? '')) return numberOf(this.tokens[this.next++]);
    const names: string[] = [];
    do {
      if (!namePattern(this.source).test(this.tokens[this.next] ?? '')) throw this.mistake('a column or a number');
      names.push(unquoted(this.tokens[this.next++]));
    } while (this.take('.'));
    if (this.tokens[this.next] === '(') throw this.mistake('+ - * or /, as it can call no function,');
    return columnNamed(this.root, names.join('.'), this.file);
  }

  private operation(operator: Operator, left: Expression, right: Expression): Expression {
    for (const operand of [left, right]) {
      if (operand.kind === 'column' && !isNumeric(operand.type))
        throw unsuited(`${operator} takes numbers`, operand, this.file);
    }
    const scales = [scaleOf(left.type), scaleOf(right.type)];
    const scale = operator === '*' ? scales[0] + scales[1] : Math.max(...scales);
    const isExact = operator !== '/' && left.type.kind !== 'float' && right.type.kind !== 'float';
    if (isExact && scale > MAX_PRECISION)
      throw invalidOption(this.option, `has more than ${MAX_PRECISION} decimal places`);
    const type = isExact ? exactType(scale, left.type, right.type) : DOUBLE;
    return { kind: 'operation', id: `(${left.id}${operator}${right.id})`, type, operator, left, right };
  }
}

function isNameIn(type: Type, dotted: string): boolean {
  return fieldsOf(type).some(
    ({ name, type: inner }) =>
      name === dotted || (dotted.startsWith(`${name}.`) && isNameIn(inner, dotted.slice(name.length + 1))),
  );
}

/** A column's own name wins over any reading of it as arithmetic. `option` is for messages. */
export function argumentOf(root: StructType, given: ColumnPath, option: string, file?: string): Expression {
  const isName = typeof given !== 'string' || isNameIn(root, given) || !/[-+*/()"`]|^\s*\.?\d|^\s|\s$/.test(given);
  return isName ? columnNamed(root, given, file) : new Parser(given, root, option, file).whole();
}
