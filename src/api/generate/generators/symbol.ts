import type { Element } from '../config/element.js';
import type { Generator } from '../context.js';
import { ALPHABETS, distinct, type Span } from './alphabets.js';
import type { Pattern } from './regex-parse.js';
import { patternProducer } from './spelling.js';

const MAX_LENGTH = 1024;

/** Characters, and ranges in brackets. Outside brackets, commas and spaces only part them. */
function charactersOf(gen: Element, name: string): Span[] {
  const spanOf = (low: string, high = low): Span => [low.codePointAt(0)!, high.codePointAt(0)!];
  return [...(gen.text(name) ?? '').matchAll(/\[([^\]]*)\]|[^\s,]/gu)].flatMap(({ 0: text, 1: inner, index }) => {
    if (text === '[') throw gen.error('the [ is never closed; add ], or write [[] for the sign itself', name, index);
    if (inner === undefined) return [spanOf(text)];
    return [...inner.matchAll(/(.)(?:-(.))?/gsu)].map(([range, low, high]) => {
      const span = spanOf(low, high);
      if (span[0] > span[1]) throw gen.error(`${range} is backwards; write ${high}-${low}`, name, index);
      return span;
    });
  });
}

export const symbol: Generator = {
  attributes: ['value', 'alphabet', 'length', 'include', 'exclude'],
  compile(gen, context) {
    gen.exclude('value', 'alphabet');
    const alphabet = gen.choice('alphabet', [...ALPHABETS.keys()]);
    if (!alphabet) gen.need('value');
    const base = alphabet ? ALPHABETS.get(alphabet)! : charactersOf(gen, 'value');
    const spans = distinct([...base, ...charactersOf(gen, 'include')], charactersOf(gen, 'exclude'));
    if (spans.length === 0) throw gen.error('the set holds no character; list one that is not excluded', 'exclude');
    const length = gen.integer('length', 1, MAX_LENGTH) ?? 1;
    const part: Pattern = { kind: 'set', spans, longest: 1, steps: 1 };
    const pattern: Pattern = { kind: 'repeat', part, least: length, most: length, longest: length, steps: length };
    return patternProducer(context, pattern);
  },
};
