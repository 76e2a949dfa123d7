// Parses the expressions of `if` and `expr` into a tree. No part of one ever runs as code.
import { lazyPattern } from '../../../base/lazy-pattern.js';
import { show } from '../../../base/show.js';
import { didYouMean } from '../../../base/suggest.js';
import type { Element } from '../config/element.js';
import { isNumeric } from '../decimal.js';
import { FUNCTIONS } from './functions.js';

export interface Node {
  kind: 'number' | 'text' | 'word' | 'unary' | 'binary' | 'in' | 'ternary' | 'call';
  /** The literal, word, operator or function. */
  text: string;
  operands: Node[];
  /** The offset in the attribute's value. */
  at: number;
  depth: number;
}

const tokenPattern = lazyPattern(
  String.raw`\s*((?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?![\p{L}\p{N}_])|[\p{L}\p{M}\p{N}_$][\p{L}\p{M}\p{N}_$.]*|'(?:[^'\\]|\\.)*'|[=!]==?|[<>]=?|&&|\|\||\S|$)`,
  'uy',
);
const wordPattern = lazyPattern(String.raw`^[\p{L}\p{M}\p{N}_$]`, 'u');
/** Loosest first. */
const LEVELS = [['||'], ['&&'], ['==', '!=', '===', '!=='], ['<', '>', '<=', '>=', 'in'], ['+', '-'], ['*', '/', '%']];
const MAX_DEPTH = 500;
const ADVICE = new Map(
  Object.entries({
    '=': 'compare with ==',
    '&': 'write &&, and note that entities such as &lt; are never decoded',
    '|': 'write ||',
    '^': 'write pow(a, b)',
    "'": 'close the quote',
    and: 'write &&',
    or: 'write ||',
  }),
);

class Parser {
  private token = '';
  private at = 0;
  private nesting = 0;
  private readonly text: string;

  constructor(
    private readonly element: Element,
    private readonly attribute: string,
  ) {
    this.text = element.required(attribute);
    this.take();
  }

  private take(): { text: string; at: number } {
    const taken = { text: this.token, at: this.at };
    const pattern = tokenPattern();
    pattern.lastIndex = this.at + this.token.length;
    this.token = pattern.exec(this.text)![1];
    this.at = pattern.lastIndex - this.token.length;
    return taken;
  }

  private accept(token: string): boolean {
    return this.token === token && !!this.take();
  }

  expect(token: string): void {
    if (!this.accept(token)) throw this.unexpected(token ? `"${token}"` : 'an operator or the end');
  }

  private unexpected(wanted: string): Error {
    const advice = ADVICE.get(this.token) ?? "text with spaces or signs goes in 'single quotes'";
    const found = this.token ? `${show(this.token)}; ${advice}` : 'the end; complete the expression';
    return this.element.error(`expected ${wanted} but found ${found}`, this.attribute, this.at);
  }

  private checkDepth(depth: number): number {
    if (depth <= MAX_DEPTH) return depth;
    throw this.element.error(
      'the expression is nested too deeply; split it over several formulas',
      this.attribute,
      this.at,
    );
  }

  private node(kind: Node['kind'], token: { text: string; at: number }, operands: Node[] = []): Node {
    const depth = this.checkDepth(operands.reduce((deepest, operand) => Math.max(deepest, operand.depth), 0) + 1);
    return { kind, ...token, operands, depth };
  }

  private nested(parse: () => Node): Node {
    this.checkDepth((this.nesting += 2));
    const node = parse();
    this.nesting -= 2;
    return node;
  }

  expression(): Node {
    return this.nested(() => {
      const test = this.binary(0);
      if (this.token !== '?') return test;
      const token = this.take();
      const ifTrue = this.expression();
      this.expect(':');
      return this.node('ternary', token, [test, ifTrue, this.expression()]);
    });
  }

  private binary(level: number): Node {
    if (level === LEVELS.length) return this.operand();
    let left = this.binary(level + 1);
    while (LEVELS[level].includes(this.token)) {
      const operator = this.take();
      if (operator.text === 'in') {
        this.expect('[');
        left = this.node('in', operator, [left, ...this.list(']')]);
      } else left = this.node('binary', operator, [left, this.binary(level + 1)]);
    }
    return left;
  }

  private list(closer: string): Node[] {
    const items: Node[] = [];
    if (this.accept(closer)) return items;
    do items.push(this.expression());
    while (this.accept(','));
    this.expect(closer);
    return items;
  }

  private operand(): Node {
    const { token } = this;
    if (['!', '-', '+'].includes(token)) return this.node('unary', this.take(), [this.nested(() => this.operand())]);
    if (isNumeric(token)) return this.node('number', this.take());
    if (/^'./.test(token)) {
      return this.node('text', { at: this.take().at, text: token.slice(1, -1).replace(/\\(['\\])/g, '$1') });
    }
    if (this.accept('(')) {
      const inner = this.expression();
      this.expect(')');
      return inner;
    }
    if (!wordPattern().test(token)) throw this.unexpected('a value');
    const word = this.take();
    return this.accept('(') ? this.call(word) : this.node('word', word);
  }

  private call({ text: name, at }: { text: string; at: number }): Node {
    const definition = FUNCTIONS.get(name);
    if (!definition) {
      const names = [...FUNCTIONS.keys()];
      const advice = didYouMean(name, names).slice(2) || `there are ${names.join(', ')}`;
      throw this.element.refusal(`the function ${show(name)}`, this.attribute, at, advice);
    }
    const operands = this.list(')');
    if (name === 'at' && operands.length === 2 && !(operands[0].kind === 'call' && operands[0].text === 'split'))
      throw this.element.error("at takes a list; make one, as in at(split(Prices, ','), 0)", this.attribute, at);
    const index = name === 'at' ? operands[1] : undefined;
    const isNegative = index?.kind === 'unary' && index.text === '-' && Number(index.operands[0].text) > 0;
    if (isNegative || ((index?.kind === 'number' || index?.kind === 'text') && !Number.isInteger(Number(index.text)))) {
      throw this.element.error('the index of at must be a whole number from 0', this.attribute, index!.at);
    }
    const { takes } = definition;
    if (takes === 'many' ? operands.length === 0 : operands.length !== takes) {
      const wanted = takes === 'many' ? '1 or more arguments' : takes === 1 ? '1 argument' : `${takes} arguments`;
      const advice = name === 'round' ? '; for places, use decimals="N"' : '';
      throw this.element.error(`${name} takes ${wanted}, not ${operands.length}${advice}`, this.attribute, at);
    }
    return this.node('call', { text: name, at }, operands);
  }
}

export function parseExpression(element: Element, attribute: string): Node {
  const parser = new Parser(element, attribute);
  const node = parser.expression();
  parser.expect('');
  return node;
}
