// Ties an expression's words to sources, and evaluates it over a batch.

import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { didYouMean } from '../../../base/suggest.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchBytes, filledBy } from '../cells/arena.js';
import type { Cells } from '../cells/cells.js';
import { numbersOf, stringsOf } from '../cells/convert.js';
import { takeBytes } from '../cells/slots.js';
import type { Element } from '../config/element.js';
import { isIntegerText, isNone, isNumeric, type Num, parseNumber } from '../decimal.js';
import { warnIfNever } from '../domain.js';
import type { Names } from '../names.js';
import type { Producer } from '../producer.js';
import type { Batch } from '../run/batch.js';
import { type Binder, negated, withColumns, withOptionTests } from './columns.js';
import { FUNCTIONS } from './functions.js';
import { type Node, parseExpression } from './parse.js';
import {
  calculate,
  equality,
  finite,
  type Guard,
  logical,
  numeric,
  type Operand,
  operand,
  order,
  strictly,
  unguarded,
} from './values.js';

const CONDITIONS = ['if', 'filter', 'that'];
const EQUALITIES = ['==', '!=', '===', '!==', 'in'];

function literal(text: string): Operand {
  const number = parseNumber(text);
  return operand(() => text, { number: () => number, word: isNone(number) ? text : undefined });
}

function ofCells(cells: Cells): Operand {
  let strings: readonly string[] | undefined;
  let numbers: ArrayLike<Num> | undefined;
  const text = (row: number): string => (strings ??= stringsOf(cells))[row];
  return operand(text, {
    text,
    isCell: true,
    number: (row) => (numbers ??= numbersOf(cells))[row],
    numbers: () =>
      cells.kind === 'real' || (cells.kind === 'fixed' && cells.places <= 22)
        ? (numbersOf(cells) as Float64Array)
        : undefined,
  });
}

function plus(left: Operand, right: Operand, isFloat: boolean, guard: Guard): Operand {
  const value = (row: number): Num | string => {
    const a = left.number(row);
    const b = right.number(row);
    return isNone(a) || isNone(b) ? left.text(row) + right.text(row) : calculate('+', a, b, isFloat, guard);
  };
  return operand(value, { isFloat });
}

function binary(operator: string, [left, right]: Operand[], guard: Guard): Operand {
  const isFloat = operator === '/' || left.isFloat || right.isFloat;
  const isEqual = equality(left, right);
  switch (operator) {
    case '||':
      return logical((row) => left.test(row) || right.test(row));
    case '&&':
      return logical((row) => left.test(row) && right.test(row));
    case '==':
      return logical(isEqual);
    case '!=':
      return logical((row) => !isEqual(row));
    case '===':
      return logical((row) => left.text(row) === right.text(row));
    case '!==':
      return logical((row) => left.text(row) !== right.text(row));
    case '<':
      return logical((row) => order(left.number(row), right.number(row), isFloat) < 0);
    case '>':
      return logical((row) => order(left.number(row), right.number(row), isFloat) > 0);
    case '<=':
      return logical((row) => order(left.number(row), right.number(row), isFloat) <= 0);
    case '>=':
      return logical((row) => order(left.number(row), right.number(row), isFloat) >= 0);
  }
  if (operator === '+' && !(left.isNumber && right.isNumber)) return plus(left, right, isFloat, guard);
  const [a, b] = [strictly(left), strictly(right)];
  return numeric((row) => calculate(operator, a(row), b(row), isFloat, guard), isFloat);
}

function combine({ kind, text }: Node, operands: Operand[], guard: Guard): Operand {
  const [first, second, third] = operands;
  if (kind === 'binary') return withColumns(text, operands, binary(text, operands, guard));
  if (kind === 'call') return FUNCTIONS.get(text)!.bind(operands, guard);
  if (kind === 'in') {
    const tests = operands.slice(1).map((member) => equality(first, member));
    return logical((row) => tests.some((test) => test(row)));
  }
  if (kind === 'unary') {
    if (text === '!') return { ...logical((row) => !first.test(row)), tests: () => negated(first.tests?.()) };
    const [operator, neutral] = text === '-' ? ['-', 0] : ['*', 1];
    const pair = [{ ...numeric(() => neutral, false), numbers: () => neutral }, first];
    return withColumns(operator, pair, binary(operator, pair, guard));
  }
  const chosen = (row: number): Operand => (first.test(row) ? second : third);
  return operand((row) => chosen(row).value(row), {
    number: (row) => chosen(row).number(row),
    branches: operands,
    isNumber: second.isNumber && third.isNumber,
    isFloat: second.isFloat || third.isFloat,
  });
}

export class Expression {
  /** The sources that it reads. */
  readonly inputs = new Set<Producer>();
  /** Those that it asks `is_empty` about. */
  readonly guarded = new Set<Producer>();
  readonly bind: Binder;
  /** Whether it is just `A == B`. */
  readonly equatesSources: boolean;
  /** Otherwise its value is kept, and it reads only earlier sources. */
  private readonly isCondition: boolean;
  /** The source of each word that names one, in order. */
  private readonly reads: Producer[] = [];
  /** The words that name a source and no more. */
  private readonly bare = new Set<Node>();

  constructor(
    private readonly element: Element,
    private readonly attribute: string,
    private readonly names: Pick<Names, 'findWithValue' | 'holdsOnlyFields' | 'all'>,
  ) {
    this.isCondition = CONDITIONS.includes(attribute);
    const root = parseExpression(element, attribute);
    this.bind = this.compile(root);
    this.equatesSources =
      root.kind === 'binary' && root.text === '==' && root.operands.every((node) => this.bare.has(node));
  }

  private compile(node: Node, parent?: Node): Binder {
    const before = this.reads.length;
    const bind = this.compileNode(node, parent);
    const [source, ...others] = new Set(this.reads.slice(before));
    return source && others.length === 0 ? withOptionTests(bind, source) : bind;
  }

  private compileNode(node: Node, parent?: Node): Binder {
    const { kind, text } = node;
    if (kind === 'word') return this.word(node, parent);
    if (kind === 'text') return () => literal(text);
    if (kind === 'number') {
      const value = parseNumber(text);
      if (isNone(value))
        throw this.element.error(`${text} is too large; use a smaller number`, this.attribute, node.at);
      const isFloat = !isIntegerText(text) || BigInt(text) > 2n ** 63n;
      // As text a literal is what was written, so that `Price === 1.50` holds for the cell 1.50.
      return () => ({
        ...numeric(() => value, isFloat),
        numbers: () => (typeof value === 'number' ? value : undefined),
        ...(parent?.text.endsWith('==') && { text: () => text }),
      });
    }
    const operands = node.operands.map((child) => this.compile(child, node));
    return (cellsOf) =>
      combine(
        node,
        operands.map((bind) => bind(cellsOf)),
        this.isCondition ? unguarded : finite,
      );
  }

  private word(node: Node, parent?: Node): Binder {
    const { text, at } = node;
    const offset = this.element.offsetOf(this.attribute, at);
    // Beside `==`, a word such as Male is text even if a sequence of fields has that name.
    const isText =
      parent && EQUALITIES.includes(parent.text) && parent.operands[0] !== node && this.names.holdsOnlyFields(text);
    if (isText) return () => literal(text);
    const found = this.names.findWithValue(text, offset, !this.isCondition);
    if (!found) {
      const isCalculated = parent
        ? /^[-*/%]$/.test(parent.text) || FUNCTIONS.get(parent.text)?.isArithmetic
        : !this.isCondition && this.attribute !== 'expr';
      const isSubject =
        !parent ||
        (EQUALITIES.includes(parent.text) ? parent.operands[0] === node : /^(?:[<>]=?|!|&&|\|\|)$/.test(parent.text));
      if (!isCalculated && isSubject && this.attribute === 'if' && text !== 'true' && text !== 'false') {
        this.element.warn(
          `no source is named ${show(text)}, so it is just that word${didYouMean(text, this.names.all)}`,
          'if',
          at,
        );
      }
      if (!isCalculated) return () => literal(text);
      const advice = didYouMean(text, this.names.all) || '; declare a source of that name first';
      throw this.element.error(`${show(text)} is not a number or a source${advice}`, this.attribute, at);
    }
    const { source, value } = found;
    this.inputs.add(source);
    this.reads.push(source);
    if (parent?.text === 'is_empty') this.guarded.add(source);
    if (value === undefined) this.bare.add(node);
    if (value === undefined) return (cellsOf) => ofCells(cellsOf(source));
    if (!isNumeric(value)) warnIfNever(source, value, this.element, this.attribute);
    return (cellsOf) => logical(equality(ofCells(cellsOf(source)), literal(value)));
  }

  /** Names the row, and the expression, in a failure. */
  located(error: unknown, row: number): unknown {
    if (!(error instanceof InlayError)) return error;
    const { element, attribute } = this;
    const place = `${attribute}=${show(element.text(attribute))} on line ${element.line}`;
    return new InlayError(error.code, `${error.reason}, in ${place}`, { row: row + 1 });
  }

  /** A 1 for each of `rows` where it is true. */
  test(batch: Batch, rows: Int32Array, cellsOf = (source: Producer) => source.cells(batch)): Uint8Array {
    const { test, tests } = this.bind(cellsOf);
    const all = rows.length > 1 ? tests?.() : undefined;
    if (all instanceof Float64Array) {
      const flags = filledBy(Uint8Array, all.length, generateKernel().markOnes, all, all.length);
      return rows.length === all.length ? flags : takeBytes(flags, rows);
    }
    const flags = batchBytes(rows.length);
    let slot = 0;
    try {
      for (; slot < rows.length; slot++) flags[slot] = +test(rows[slot]);
    } catch (error) {
      throw this.located(error, batch.start + rows[slot]);
    }
    return flags;
  }
}
