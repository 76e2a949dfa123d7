// The text form of `where`: the part of SQL's conditions that the object form can say.
import { didYouMean } from '../../base/suggest.js';
import { resolvePath } from '../../schema/paths.js';
import type { StructType } from '../../schema/types.js';
import { Literal } from './operands.js';
import { syntaxError, type Token, tokensOf } from './tokens.js';
import {
  and,
  checkDepth,
  comparison,
  isNull,
  not,
  type Operator,
  ofAnyElement,
  ofField,
  or,
  type Subject,
  type TextRules,
  type Truth,
} from './truth.js';

/** Each sign's operator, and the one that says the same with the sides swapped. */
const SIGNS = new Map<string, [Operator, Operator]>([
  ['=', ['eq', 'eq']],
  ['==', ['eq', 'eq']],
  ['!=', ['ne', 'ne']],
  ['<>', ['ne', 'ne']],
  ['<', ['lt', 'gt']],
  ['<=', ['lte', 'gte']],
  ['>', ['gt', 'lt']],
  ['>=', ['gte', 'lte']],
]);
/** The functions that test text, each with its operator. */
const FUNCTIONS = new Map<string, Operator>([
  ['starts_with', 'startsWith'],
  ['ends_with', 'endsWith'],
  ['contains', 'contains'],
]);
const TYPE_WORDS = /^(date|time|timestamp|timestamptz|uuid)$/i;

type Test = (field: Subject) => Truth;

export function parseWhere(source: string, row: Subject, file: string | undefined): Truth {
  return new Parser(source, row, file).whole();
}

class Parser {
  private readonly tokens: Token[];
  private next = 0;

  constructor(
    private readonly source: string,
    private readonly row: Subject,
    private readonly file: string | undefined,
  ) {
    this.tokens = tokensOf(source);
  }

  whole(): Truth {
    const truth = this.either(0);
    if (this.token.kind !== 'end') throw this.mistake('expected AND, OR or the end');
    return truth;
  }

  private get token(): Token {
    return this.tokens[this.next];
  }

  private mistake(problem: string, { at } = this.token): Error {
    return syntaxError(this.source, at, problem);
  }

  private sees(wanted: string, ahead = 0): boolean {
    const token = this.tokens[this.next + ahead];
    return (token?.kind === 'word' || token?.kind === 'sign') && token.value.toLowerCase() === wanted;
  }

  private takes(wanted: string): boolean {
    return this.sees(wanted) && ++this.next > 0;
  }

  private expect(wanted: string): void {
    if (!this.takes(wanted)) throw this.mistake(`expected ${/\w/.test(wanted) ? wanted.toUpperCase() : `"${wanted}"`}`);
  }

  private several<T>(separator: string, item: () => T): T[] {
    const items = [item()];
    while (this.takes(separator)) items.push(item());
    return items;
  }

  private either(depth: number): Truth {
    return or(this.several('or', () => and(this.several('and', () => this.factor(depth)))));
  }

  private factor(depth: number): Truth {
    checkDepth(depth);
    if (this.takes('not')) return not(this.factor(depth + 1));
    if (this.takes('(')) {
      const truth = this.either(depth + 1);
      this.expect(')');
      return truth;
    }
    for (const [name, operator] of FUNCTIONS) if (this.sees(name) && this.sees('(', 1)) return this.call(operator);
    if (this.sees('intersects') && this.sees('(', 1)) return this.intersects();
    const { kind, value } = this.token;
    const isConstant = this.sees('true') || this.sees('false');
    const isTyped = kind === 'word' && TYPE_WORDS.test(value) && this.tokens[this.next + 1].kind === 'text';
    if (kind === 'name' || (kind === 'word' && !isConstant && !isTyped)) {
      return ofField(this.row, this.column(), this.test());
    }
    if (kind === 'sign' || kind === 'end') throw this.mistake('expected a condition');
    const operand = this.operand();
    const operator = this.sign()?.[1];
    if (operator) return ofField(this.row, this.column(), (field) => comparison(field, operator, operand));
    if (isConstant) return { yes: operand as boolean, no: !operand };
    throw this.mistake("expected a comparison; a column's name goes in double quotes, or in none");
  }

  private call(operator: Operator): Truth {
    this.next += 2;
    const path = this.column();
    this.expect(',');
    const operand = this.operand();
    this.expect(')');
    return ofField(this.row, path, (field) => comparison(field, operator, operand));
  }

  private refuseFunction(): void {
    const { kind, value } = this.token;
    if (kind !== 'word' || !this.sees('(', 1)) return;
    const known = [...FUNCTIONS.keys(), 'intersects'];
    const hint = /^(lower|upper|lcase|ucase)$/i.test(value) ? '; to ignore case, use ILIKE' : didYouMean(value, known);
    throw this.mistake(`${value}() is a function, and the only ones are the conditions ${known.join(', ')}${hint}`);
  }

  private intersects(): Truth {
    this.next += 2;
    const path = this.column();
    this.expect(',');
    return ofField(this.row, path, this.box());
  }

  /** Numbers, up to a closing bracket. */
  private box(): Test {
    const sides = this.several(',', () => {
      if (this.token.kind !== 'number') throw this.mistake('expected a number');
      return Number(this.tokens[this.next++].value);
    });
    this.expect(')');
    return (field) => comparison(field, 'intersects', sides);
  }

  private column(): string[] {
    this.refuseFunction();
    let isQuoted = false;
    const names = this.several('.', () => {
      const { kind, value } = this.token;
      if (kind !== 'word' && kind !== 'name') throw this.mistake("expected a column's name");
      isQuoted ||= kind === 'name';
      this.next++;
      return value;
    });
    return resolvePath(this.row.type as StructType, isQuoted && names.length > 1 ? names : names.join('.'), this.file);
  }

  private sign(): [Operator, Operator] | undefined {
    const operators = this.token.kind === 'sign' ? SIGNS.get(this.token.value) : undefined;
    if (operators) this.next++;
    return operators;
  }

  /** What follows a column's name. */
  private test(): Test {
    const operator = this.sign()?.[0];
    if (operator) {
      const operand = this.operand();
      return (field) => comparison(field, operator, operand);
    }
    if (this.takes('is')) return this.state();
    if (this.takes('intersects')) {
      this.expect('(');
      return this.box();
    }
    const isNegated = this.takes('not');
    const test = this.takes('in')
      ? this.list()
      : this.takes('between')
        ? this.range()
        : this.takes('ilike')
          ? this.like('ilike')
          : this.takes('like') && this.like('like');
    if (test) return (field) => ofAnyElement(field, (element) => (isNegated ? not(test(element)) : test(element)));
    const standsAlone = this.token.kind === 'end' || this.sees('and') || this.sees('or') || this.sees(')');
    if (isNegated || !standsAlone) throw this.mistake('expected a comparison, IN, BETWEEN, LIKE or IS');
    const after = this.token;
    return (field) =>
      ofAnyElement(field, (element) => {
        if (element.type.kind !== 'bool') throw this.mistake('expected a comparison', after);
        return comparison(element, 'eq', true);
      });
  }

  /** IS is never unknown. */
  private state(): Test {
    const isNegated = this.takes('not');
    const value = this.takes('null') ? null : this.takes('true') ? true : this.takes('false') ? false : undefined;
    if (value === undefined) throw this.mistake('expected NULL, TRUE or FALSE');
    return (field) => {
      const truth = value === null ? isNull(field) : and([not(isNull(field)), comparison(field, 'eq', value)]);
      return isNegated ? not(truth) : truth;
    };
  }

  private list(): Test {
    this.expect('(');
    const operands = this.sees(')') ? [] : this.several(',', () => (this.takes('null') ? null : this.operand()));
    this.expect(')');
    return (field) => comparison(field, 'in', operands);
  }

  private range(): Test {
    const low = this.operand();
    this.expect('and');
    const high = this.operand();
    return (field) => and([comparison(field, 'gte', low), comparison(field, 'lte', high)]);
  }

  private like(operator: Operator): Test {
    if (this.token.kind !== 'text' && this.token.kind !== 'bytes')
      throw this.mistake("expected a pattern in single quotes, as in 'abc%'");
    const pattern = this.operand();
    const rules: TextRules = {};
    if (this.takes('escape')) {
      const { kind, value } = this.token;
      if (kind !== 'text' || [...value].length !== 1) throw this.mistake('expected one character in single quotes');
      rules.escape = value;
      this.next++;
    }
    return (field) => comparison(field, operator, pattern, rules);
  }

  private operand(): unknown {
    if (this.token.kind === 'word' && TYPE_WORDS.test(this.token.value) && this.tokens[this.next + 1].kind === 'text') {
      this.next++;
    }
    if (this.takes('true')) return true;
    if (this.takes('false')) return false;
    if (this.sees('null')) throw this.mistake('no comparison matches a null; use IS NULL or IS NOT NULL');
    const { kind, value } = this.token;
    this.refuseFunction();
    const isNumber = kind === 'number' || (kind === 'word' && /^(nan|inf|infinity)$/i.test(value));
    if (!isNumber && kind !== 'text' && kind !== 'bytes') {
      const isName = kind === 'word' || kind === 'name';
      throw this.mistake(
        `expected a value${isName ? '; text goes in single quotes, and two columns cannot be compared' : ''}`,
      );
    }
    this.next++;
    if (kind !== 'bytes') return new Literal(value, !isNumber);
    return Uint8Array.from(value.slice(2, -1).match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));
  }
}
