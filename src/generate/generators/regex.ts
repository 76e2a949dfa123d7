// Text that matches a finite regular expression.
import { STRING } from '../../schema/types.js';
import type { Element } from '../config/element.js';
import type { Generator } from '../producer.js';
import type { Random } from '../run/random.js';
import { spelling } from './draw.js';
import { type Pattern, parseRegex, type Span } from './regex-parse.js';

export const DEFAULT_REGEX_LENGTH = 32;
const MAX_LENGTH = 1_000_000;
/** Repeats of nothing make no text, but still take time. */
const STEPS_PER_CHARACTER = 200;

export const regexMaxLength = (element: Element): number | undefined =>
  element.integer('regex_max_length', 1, MAX_LENGTH);

/** Writes UTF-8 at `at`, and returns where it ends. */
type Speller = (random: Random, bytes: Uint8Array, at: number) => number;

function writeCodePoint(bytes: Uint8Array, at: number, point: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  bytes[at++] = more === 0 ? point : (0xff80 >> more) | (point >> (6 * more));
  for (let left = more - 1; left >= 0; left--) bytes[at++] = 0x80 | ((point >> (6 * left)) & 0x3f);
  return at;
}

function setSpeller(spans: Span[], least: number, most: number): Speller {
  const size = spans.reduce((total, [low, high]) => total + high - low + 1, 0);
  const pointAt = (index: number): number => {
    let span = 0;
    for (; index > spans[span][1] - spans[span][0]; span++) index -= spans[span][1] - spans[span][0] + 1;
    return spans[span][0] + index;
  };
  const ascii = spans.at(-1)![1] < 0x80 ? new Uint8Array(size).map((_, index) => pointAt(index)) : undefined;
  return (random, bytes, at) => {
    for (let left = least === most ? least : least + random.below(most - least + 1); left > 0; left--) {
      const index = size === 1 ? 0 : random.below(size);
      if (ascii) bytes[at++] = ascii[index];
      else at = writeCodePoint(bytes, at, pointAt(index));
    }
    return at;
  };
}

/** `captures` holds where each group's text starts and ends. */
function spellerOf(pattern: Pattern, captures: Int32Array): Speller {
  switch (pattern.kind) {
    case 'set':
      return setSpeller(pattern.spans, 1, 1);
    case 'sequence':
    case 'either': {
      const parts = pattern.parts.map((part) => spellerOf(part, captures));
      if (parts.length === 1) return parts[0];
      if (pattern.kind === 'either') return (random, bytes, at) => parts[random.below(parts.length)](random, bytes, at);
      return (random, bytes, at) => {
        for (let i = 0; i < parts.length; i++) at = parts[i](random, bytes, at);
        return at;
      };
    }
    case 'repeat': {
      const { part, least, most } = pattern;
      if (part.kind === 'set') return setSpeller(part.spans, least, most);
      const spell = spellerOf(part, captures);
      return (random, bytes, at) => {
        for (let left = least + random.below(most - least + 1); left > 0; left--) at = spell(random, bytes, at);
        return at;
      };
    }
    case 'group': {
      const spell = spellerOf(pattern.part, captures);
      return (random, bytes, at) => {
        captures[pattern.index * 2] = at;
        return (captures[pattern.index * 2 + 1] = spell(random, bytes, at));
      };
    }
    case 'reference':
      return (_, bytes, at) => {
        for (let from = captures[pattern.index * 2]; from < captures[pattern.index * 2 + 1]; )
          bytes[at++] = bytes[from++];
        return at;
      };
  }
}

export const regex: Generator = {
  attributes: ['value', 'regex_max_length'],
  compile(gen, context) {
    const { pattern, groups } = parseRegex(gen);
    const limit = regexMaxLength(gen) ?? context.regexMaxLength;
    if (pattern.longest > limit) {
      const reason = `the regex can make ${pattern.longest} characters, and regex_max_length is ${limit}; shorten it, or raise that`;
      throw gen.error(reason, 'value', 0);
    }
    if (pattern.steps > STEPS_PER_CHARACTER * limit)
      throw gen.error('the regex repeats empty parts too often; remove them', 'value', 0);
    const captures = new Int32Array(groups * 2);
    const spell = spellerOf(pattern, captures);
    const cells = spelling(context, pattern.longest * 4, (random, bytes, at) => {
      for (let i = 0; i < captures.length; i++) captures[i] = 0;
      return spell(random, bytes, at);
    });
    return { cells, type: STRING };
  },
};
