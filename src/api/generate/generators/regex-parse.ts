// Parses a finite regular expression into a tree to draw from. No regular-expression engine ever sees it.
import { show } from '../../../base/show.js';
import { type Element, suggest } from '../config/element.js';
import { ALPHABETS, distinct, type Span, spansOf, without } from './alphabets.js';

export type Pattern = { longest: number; steps: number } & (
  | { kind: 'set'; spans: Span[] }
  | { kind: 'sequence' | 'either'; parts: Pattern[] }
  | { kind: 'weighted'; parts: Pattern[]; weights: bigint[] }
  | { kind: 'picked'; parts: Pattern[]; index: number }
  | { kind: 'repeat'; part: Pattern; least: number; most: number }
  | { kind: 'group'; part: Pattern; index: number }
  | { kind: 'reference'; index: number }
);

const MAX_DEPTH = 100;
const PRINTABLE: Span = [0x20, 0x7e];
const CLASSES = new Map(Object.entries({ d: spansOf('09'), w: spansOf('09AZ__az'), s: spansOf('\t\t  ') }));
const CONTROLS = new Map(Object.entries({ n: 10, r: 13, t: 9, f: 12, v: 11, 0: 0 }));

const total = (parts: Pattern[], measure: 'longest' | 'steps'): number =>
  parts.reduce((sum, part) => sum + part[measure], 0);
const most = (parts: Pattern[], measure: 'longest' | 'steps'): number =>
  parts.reduce((max, part) => Math.max(max, part[measure]), 0);

class Parser {
  at = 0;
  /** Each group's greatest length, once it is closed. */
  readonly groups: (number | undefined)[] = [];

  constructor(
    private readonly gen: Element,
    readonly text: string,
  ) {}

  error(reason: string, at = this.at): Error {
    return this.gen.error(reason, 'value', at);
  }

  private refusal(what: string, at: number, advice: string): Error {
    return this.gen.refusal(`${what} in a regex`, 'value', at, advice);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  alternatives(depth: number, ends = '|)'): Pattern {
    if (depth > MAX_DEPTH) throw this.error(`groups are nested more than ${MAX_DEPTH} deep; flatten them`);
    const parts: Pattern[] = [];
    do {
      const run: Pattern[] = [];
      while (this.at < this.text.length && !ends.includes(this.text[this.at]))
        run.push(this.repeated(this.atom(depth)));
      parts.push({ kind: 'sequence', parts: run, longest: total(run, 'longest'), steps: total(run, 'steps') + 1 });
    } while (this.take(/\|/y));
    if (parts.length === 1) return parts[0];
    return { kind: 'either', parts, longest: most(parts, 'longest'), steps: most(parts, 'steps') };
  }

  private weighted(depth: number, at: number): Pattern {
    if (this.gen.text('type') !== 'advanced_regex')
      throw this.error('a weighted choice needs type="advanced_regex"', at);
    const parts: Pattern[] = [];
    const percents: number[] = [];
    do {
      const percent = this.take(/\s*(\d{1,3}(?:\.\d*)?|\.\d+)\s*:/y);
      if (!percent) throw this.error('a branch starts with its percentage and a colon, as in (?%{70:A;30:B})');
      percents.push(Number(percent[1]));
      parts.push(this.alternatives(depth + 1, '|);}'));
    } while (this.take(/;/y));
    if (!this.take(/\}\)/y)) throw this.error('the (?%{ is never closed; end it with })', at);
    const sum = percents.reduce((a, b) => a + b);
    if (Math.abs(sum - 100) > 1e-6)
      throw this.error(`the percentages total ${Number(sum.toPrecision(12))}; make it 100`, at);
    const weights = percents.map((percent) => BigInt(Math.round(percent * 1e12)));
    return { kind: 'weighted', parts, weights, longest: most(parts, 'longest'), steps: most(parts, 'steps') };
  }

  private repeated(part: Pattern): Pattern {
    const { at } = this;
    const unbounded = this.take(/[*+]|\{\d+,\}/y);
    if (unbounded) throw this.refusal(`the unbounded "${unbounded[0]}"`, at, 'give a bound, as in {1,8}');
    const match = this.take(/\?|\{(\d{1,15})(?:,(\d{1,15}))?\}/y);
    if (!match) return part;
    if (this.text[this.at] === '?') throw this.refusal(`the lazy "${match[0]}?"`, at, 'remove the last ?');
    const [least, most] = [Number(match[1] ?? 0), Number(match[2] ?? match[1] ?? 1)];
    if (least > most) throw this.error(`${match[0]} is backwards; write {${most},${least}}`, at);
    return { kind: 'repeat', part, least, most, longest: part.longest * most || 0, steps: part.steps * most + 1 || 1 };
  }

  private atom(depth: number): Pattern {
    const { at } = this;
    if (this.take(/[$^]/y)) return { kind: 'sequence', parts: [], longest: 0, steps: 1 };
    if (this.take(/\(\?%\{/y)) return this.weighted(depth, at);
    if (this.take(/\(/y)) return this.group(depth, at);
    if (this.take(/[*+]/y))
      throw this.refusal(`the unbounded "${this.text[at]}"`, at, `for the sign itself, write \\${this.text[at]}`);
    if (this.take(/[?{]/y))
      throw this.error(
        `"${this.text[at]}" is no count here; write x{2,5}, or \\${this.text[at]} for the sign itself`,
        at,
      );
    const reference = this.take(/\\([1-9]\d?)/y);
    if (reference) {
      const index = Number(reference[1]) - 1;
      const longest = this.groups[index];
      if (longest === undefined)
        throw this.error(`${reference[0]} names no group that has ended; put the group before it`, at);
      return { kind: 'reference', index, longest, steps: 1 };
    }
    const spans = distinct(this.take(/\[/y) ? this.set(at) : this.take(/\./y) ? [PRINTABLE] : this.character());
    if (spans.length === 0) throw this.error('this matches no character; list at least one', at);
    return { kind: 'set', spans, longest: 1, steps: 1 };
  }

  private group(depth: number, at: number): Pattern {
    const special = this.take(/\?(?:<?[=!]|[^:])/y);
    if (special)
      throw this.refusal(
        `${/[=!]/.test(special[0]) ? 'the lookaround' : 'the group'} "(${special[0]}"`,
        at,
        'use ( ) or (?: )',
      );
    const index = this.take(/\?:/y) ? -1 : this.groups.push(undefined) - 1;
    const part = this.alternatives(depth + 1);
    if (!this.take(/\)/y)) throw this.error('the ( is never closed; add ), or write \\( for the sign itself', at);
    if (index < 0) return part;
    this.groups[index] = part.longest;
    return { kind: 'group', part, index, longest: part.longest, steps: part.steps };
  }

  private set(start: number): Span[] {
    const isNegated = this.take(/\^/y);
    const spans: Span[] = [];
    const isOne = ([[low, high], other]: Span[]): boolean => low === high && !other;
    while (!this.take(/\]/y)) {
      const { at } = this;
      if (at === this.text.length)
        throw this.error('the [ is never closed; add ], or write \\[ for the sign itself', start);
      const first = this.character();
      const last = isOne(first) && this.take(/-(?=[^\]])/y) ? this.character() : undefined;
      if (last && !(isOne(last) && first[0][0] <= last[0][0]))
        throw this.error('this is no range; write one low first, as in a-z', at);
      spans.push(...(last ? [[first[0][0], last[0][0]] as Span] : first));
    }
    return isNegated ? without(PRINTABLE, spans) : spans;
  }

  private character(): Span[] {
    const { at } = this;
    const only = (point: number): Span[] => [[point, point]];
    if (!this.take(/\\/y)) return only(this.take(/./suy)![0].codePointAt(0)!);
    const hex = this.take(/x([\da-fA-F]{2})|u([\da-fA-F]{4})|u\{(10[\da-fA-F]{4}|[\da-fA-F]{1,5})\}/y);
    if (hex) return only(Number.parseInt(hex[1] ?? hex[2] ?? hex[3], 16));
    const name = this.take(/a\{([^}]*)\}/y)?.[1];
    if (name !== undefined) {
      if (ALPHABETS.has(name)) return ALPHABETS.get(name)!;
      throw this.error(`unknown alphabet ${show(name)}${suggest(name, [...ALPHABETS.keys()])}`, at);
    }
    const letter = this.take(/./suy)?.[0];
    if (!letter) throw this.error('the pattern ends in a backslash; write \\\\ for the sign itself', at);
    const named = CLASSES.get(letter.toLowerCase());
    if (named) return CLASSES.has(letter) ? named : without(PRINTABLE, named);
    if (CONTROLS.has(letter)) return only(CONTROLS.get(letter)!);
    if (!/[a-z\d]/i.test(letter)) return only(letter.codePointAt(0)!);
    throw this.refusal(`the escape \\${letter}`, at, 'list the characters, as in [a-z]');
  }
}

export function parseRegex(gen: Element, text = gen.required('value')): { pattern: Pattern; groups: number } {
  const parser = new Parser(gen, text);
  const pattern = parser.alternatives(0);
  if (parser.at < parser.text.length) throw parser.error('this ) closes nothing; write \\) for the sign itself');
  return { pattern, groups: parser.groups.length };
}

/** Whether the pattern, or a part of it at any depth, is of this kind. */
export function contains(pattern: Pattern, kind: Pattern['kind']): boolean {
  const parts = 'parts' in pattern ? pattern.parts : 'part' in pattern ? [pattern.part] : [];
  return pattern.kind === kind || parts.some((part) => contains(part, kind));
}
