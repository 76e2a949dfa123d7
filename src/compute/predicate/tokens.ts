// Cuts the text form of `where` into tokens.
import { type InlayError, invalidOption } from '../../base/errors.js';
import { lazyPattern } from '../../base/lazy-pattern.js';

export interface Token {
  /** A `word` is a keyword or a name; a `name` stood in double quotes or backticks, and `text` in single quotes. */
  kind: 'word' | 'name' | 'text' | 'bytes' | 'number' | 'sign' | 'end';
  value: string;
  /** Where it starts. */
  at: number;
}

const word = /* @__PURE__ */ lazyPattern('[\\p{L}_$][\\p{L}\\p{M}\\p{N}_$]*', 'uy');
const patternsFor = (source: string): [Token['kind'], RegExp][] => [
  ['bytes', /x'(?:[\da-f]{2})*'/iy],
  ['number', /[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?|[+-]inf(?:inity)?\b/iy],
  ['word', word(source)],
  ['sign', /<=|>=|<>|!=|==?|[<>(),.]/y],
];
const SPACE = /\s*/y;

export function syntaxError(source: string, at: number, problem: string): InlayError {
  const near =
    at < source.length ? `at character ${at + 1}, ${JSON.stringify(source.slice(at, at + 20))}` : 'at its end';
  return invalidOption('where', `has a mistake ${near}: ${problem}`);
}

function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

/** A quote stands for itself when doubled. */
function endOfQuoted(source: string, at: number): number {
  for (let end = at; ; end++) {
    end = source.indexOf(source[at], end + 1);
    if (end < 0) throw syntaxError(source, at, 'the quote is not closed');
    if (source[end + 1] !== source[at]) return end + 1;
  }
}

function tokenAt(source: string, at: number, patterns: [Token['kind'], RegExp][]): [Token, end: number] {
  const first = source[at];
  if ('\'"`'.includes(first)) {
    const end = endOfQuoted(source, at);
    const value = source.slice(at + 1, end - 1).replaceAll(first + first, first);
    return [{ kind: first === "'" ? 'text' : 'name', value, at }, end];
  }
  for (const [kind, pattern] of patterns) {
    const value = matchAt(pattern, source, at);
    if (!value) continue;
    const end = at + value.length;
    if (kind === 'number' && /[-:\w]/.test(source[end] ?? '')) {
      throw syntaxError(
        source,
        at,
        "this is not a number; dates, times and text go in single quotes, as in '2020-05-14'",
      );
    }
    return [{ kind, value, at }, end];
  }
  if ('‘’“”'.includes(first)) throw syntaxError(source, at, 'quotes must be straight ones');
  throw syntaxError(source, at, `this sign has no meaning here${'&|!'.includes(first) ? '; use AND, OR and NOT' : ''}`);
}

export function tokensOf(source: string): Token[] {
  const tokens: Token[] = [];
  const patterns = patternsFor(source);
  for (let at = 0; ; ) {
    at += matchAt(SPACE, source, at)!.length;
    if (at === source.length) return [...tokens, { kind: 'end', value: '', at }];
    const [token, end] = tokenAt(source, at, patterns);
    tokens.push(token);
    at = end;
  }
}
