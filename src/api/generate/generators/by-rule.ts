// Draws an identifier from its rule.
import { heap } from '../../../kernel/memory.js';
import { STRING } from '../../../schema/types.js';
import { type Text, wordsOf } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import type { Check } from '../identifiers/check-digits.js';
import type { Rule } from '../identifiers/rules.js';
import type { Producer } from '../producer.js';
import { parseRegex } from './regex-parse.js';
import { spelled, spelling } from './spelling.js';

const PART = /<([a-z]+)([=~])([^>]*)>/g;
/** A character that is no digit or capital letter keeps its code, above the values of those. */
const VALUES = new Uint8Array(128).map((_, code) => {
  const character = String.fromCharCode(code);
  return /[0-9A-Z]/.test(character) ? Number.parseInt(character, 36) : 128 + code;
});
const CODES = new Uint8Array(256).map((_, value) => VALUES.indexOf(value));

export const parametersOf = ([pattern]: Rule): string[] => [...pattern.matchAll(PART)].map(([, name]) => name);

/** The cells are new, and ASCII, so they are changed where they lie. */
function applyChecks(cells: Text, checks: Check[], values: Uint8Array): void {
  const [words, bytes] = [wordsOf(cells), new Uint8Array(heap.buffer)];
  for (let slot = 0; slot < cells.length; slot++) {
    const start = words[slot * 2];
    const length = words[slot * 2 + 1];
    for (let i = 0; i < length; i++) values[i] = VALUES[bytes[start + i]];
    for (let i = 0; i < checks.length; i++) checks[i](values, length);
    for (let i = 0; i < length; i++) bytes[start + i] = CODES[values[i]];
  }
}

export function byRule([source, ...checks]: Rule, gen: Element, context: Context): Producer {
  const pinned = source.replace(PART, (_, name: string, kind: string, drawn: string) => {
    const given = gen.text(name);
    if (given === undefined) return drawn;
    const width = parseRegex(gen, drawn).pattern.longest;
    if (kind === '=' && !(/^\d+$/.test(given) && given.length === width)) throw gen.expected(name, `${width} digits`);
    return given.replace(/[^a-z\d]/giu, '\\$&');
  });
  const { pattern } = parseRegex(gen, pinned);
  if (checks.length === 0) return spelled(context, pattern);
  const spell = spelling(context, pattern);
  const values = new Uint8Array(pattern.longest);
  const cells: Producer['cells'] = (batch) => {
    const text = spell(batch);
    applyChecks(text, checks, values);
    return text;
  };
  return { cells, type: STRING };
}
