// Text that matches a finite regular expression.
import { STRING } from '../../../schema/types.js';
import type { Element } from '../config/element.js';
import type { Generator } from '../context.js';
import { parseRegex } from './regex-parse.js';
import { patternProducer, patternText } from './spelling.js';
import { settleChoices } from './weighted-choices.js';

export const DEFAULT_REGEX_LENGTH = 32;
const MAX_LENGTH = 1_000_000;
/** Repeats of nothing make no text, but still take time. */
const STEPS_PER_CHARACTER = 200;

export const regexMaxLength = (element: Element): number | undefined =>
  element.integer('regex_max_length', 1, MAX_LENGTH);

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
    const settled = settleChoices(gen, pattern, context);
    if (settled.pickers.length === 0) return patternProducer(context, pattern, groups);
    return { cells: patternText(context, settled.pattern, groups, settled.pickers), type: STRING };
  },
};
