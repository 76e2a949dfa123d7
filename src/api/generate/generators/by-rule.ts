// Draws an identifier from its rule.
import { generateKernel } from '../../../kernel/generated/generate.js';
import { alloc, heap } from '../../../kernel/memory.js';
import { STRING } from '../../../schema/types.js';
import { type Text, viewWords } from '../cells/cells.js';
import type { Element } from '../config/element.js';
import type { Context } from '../context.js';
import type { Check } from '../identifiers/check-digits.js';
import type { Rule } from '../identifiers/rules.js';
import type { Producer } from '../producer.js';
import { parseRegex } from './regex-parse.js';
import { patternProducer, patternText } from './spelling.js';

const PART = /<([a-z]+)([=~])([^>]*)>/g;

export const parametersOf = ([pattern]: Rule): string[] => [...pattern.matchAll(PART)].map(([, name]) => name);

/** Nothing may follow the loop, or Node 20 drops its optimized code at the end of each batch. */
function checkRows(rows: Int32Array, views: Uint32Array, checks: Check[], values: Uint8Array): void {
  const own = new Int32Array(values.buffer);
  for (let view = 0, row = 0; view < views.length; view += 2, row += own.length) {
    const length = views[view + 1];
    for (let i = 0; i * 4 < length; i++) own[i] = rows[row + i];
    for (let i = 0; i < checks.length; i++) checks[i](values, length);
    for (let i = 0; i * 4 < length; i++) rows[row + i] = own[i];
  }
}

/** The cells are new, so their views may change. `values` has room for any of them, and is a multiple of 16 long. */
function applyChecks(cells: Text, checks: Check[], values: Uint8Array): void {
  const { views, length } = cells;
  const rows = alloc(length * values.length);
  generateKernel().valuesOfCodes(views, length, values.length, rows);
  checkRows(new Int32Array(heap.buffer, rows, (length * values.length) / 4), viewWords(cells), checks, values);
  generateKernel().codesOfValues(views, length, values.length, rows);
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
  if (checks.length === 0) return patternProducer(context, pattern);
  const spell = patternText(context, pattern);
  const values = new Uint8Array(Math.ceil(pattern.longest / 16) * 16);
  const cells: Producer['cells'] = (batch) => {
    const text = spell(batch);
    applyChecks(text, checks, values);
    return text;
  };
  return { cells, type: STRING };
}
