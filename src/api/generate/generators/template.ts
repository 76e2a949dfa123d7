// Built-in data: identifiers, names and places.

import { show } from '../../../base/show.js';
import { didYouMean } from '../../../base/suggest.js';
import { type LeafType, STRING } from '../../../schema/types.js';
import { batchInts } from '../cells/arena.js';
import { asIndices, calculateAll, digitsAt } from '../cells/arithmetic.js';
import { type Cells, choiceOf, fixed, listsOf } from '../cells/cells.js';
import { concatenate, joinPieces } from '../cells/combine.js';
import { asChoice } from '../cells/convert.js';
import { CASES } from '../cells/filters.js';
import { type Element, suggest } from '../config/element.js';
import { alternatives, type Context, type Generator, partContext } from '../context.js';
import { RULES } from '../identifiers/rules.js';
import { parseInstant } from '../instant.js';
import { LIST_WEIGHTS } from '../own-lists.js';
import type { Producer } from '../producer.js';
import { type Batch, perBatch } from '../run/batch.js';
import { inShares } from '../run/shares.js';
import { neighboursOf, piecesOf, type Template, templatesOf } from '../template-paths.js';
import { byRule, parametersOf } from './by-rule.js';
import { birthWindow, drawnDates } from './date.js';
import { drawingUuids, uniformly } from './draw.js';
import { atRandom, optionProducer } from './options.js';

const UUID: LeafType = { kind: 'uuid', nullable: false };
const EMAIL_NUMBERS = 9999;
const EMAIL_PARAMETERS = ['user', 'domain'];
const PARAMETERS = [...new Set([...EMAIL_PARAMETERS, 'range', ...[...RULES.values()].flatMap(parametersOf)])];
/** Set aside by RFC 2606, so that no mail can reach anyone. */
const DOMAINS = ['@example.com', '@example.net', '@example.org'];

function checkParameters(gen: Element, path: string): void {
  const rule = RULES.get(path);
  const own = rule
    ? parametersOf(rule)
    : path === 'common.internet.email'
      ? EMAIL_PARAMETERS
      : path === 'date.range'
        ? ['range']
        : [];
  if (rule && gen.has('format')) throw gen.error(`format is for dates; shape ${path} with mask`, 'format');
  const stray = PARAMETERS.find((name) => gen.has(name) && !own.includes(name));
  if (stray) throw gen.error(`${path} has no parameter ${stray}${suggest(stray, own) || '; remove it'}`, stray);
}

/** The window of `date.range`, which has a spelling of its own. */
function dottedWindow(gen: Element): { start: number; end: number; hasTime: boolean } {
  const ends = /^\s*(\d{4}\.\d\d\.\d\d)\s*-\s*(\d{4}\.\d\d\.\d\d)\s*$/.exec(gen.required('range'))?.slice(1) ?? [];
  const [start, end] = ends.map((text) => parseInstant(text.replaceAll('.', '-')));
  if (start !== undefined && end !== undefined && start <= end) return { start, end, hasTime: false };
  throw gen.expected('range', 'two real dates, the earlier first, such as "2024.01.01 - 2024.12.31"');
}

function emails(names: string[], gen: Element, context: Context): Producer {
  const [first, last] = ['first', 'last'].map((purpose) => atRandom(names.length, partContext(context, purpose)));
  const numbers = uniformly(partContext(context, 'number'), 1, EMAIL_NUMBERS);
  const domains = atRandom(DOMAINS.length, partContext(context, 'domain'));
  const spell = (first: Int32Array, last: Int32Array, numbers: Float64Array, domains: Int32Array): Cells => {
    const user = gen.text('user') ?? [choiceOf(names, first), '.', choiceOf(names, last), fixed(numbers)];
    const domain = gen.has('domain') ? `@${gen.text('domain')}` : choiceOf(DOMAINS, domains);
    return joinPieces(first.length, [user, domain].flat());
  };
  // The user's part alone tells addresses apart.
  const at = (indices: Float64Array): Cells => {
    const digit = (unit: number, size: number): Int32Array => asIndices(digitsAt(indices, unit, size));
    const numbers = calculateAll('+', calculateAll('//', indices, names.length ** 2), 1) as Float64Array;
    return spell(digit(1, names.length), digit(names.length, names.length), numbers, digit(1, DOMAINS.length));
  };
  return {
    cells: (batch) => spell(first(batch), last(batch), numbers(batch), domains(batch)),
    type: STRING,
    domain: () => (gen.has('user') ? undefined : { size: names.length ** 2 * EMAIL_NUMBERS, at }),
  };
}

/** Three sentences of five to twelve words. */
function paragraphs(words: string[], context: Context): Producer {
  const sentences = [0, 1, 2].map((sentence) => {
    const extras = atRandom(8, partContext(context, `length ${sentence}`));
    const lengths = perBatch((batch) => extras(batch).map((extra) => extra + 5));
    const picks = atRandom(words.length, partContext(context, sentence, context.scope.repeated(lengths)));
    return (batch: Batch): Cells => CASES.capitalize(listsOf(lengths(batch), choiceOf(words, picks(batch)), ' '));
  });
  const cells = (batch: Batch): Cells => {
    const [first, second, third] = sentences.map((sentence) => sentence(batch));
    return joinPieces(first.length, [first, '. ', second, '. ', third, '.']);
  };
  return { cells, type: STRING };
}

function compileTemplate({ path, locale }: Template, gen: Element, context: Context): Producer {
  const { recipe } = context;
  checkParameters(gen, path);
  if (RULES.has(path)) return byRule(RULES.get(path)!, gen, context);
  if (path === 'date.range') return drawnDates(dottedWindow(gen), gen, context, locale);
  if (path === 'common.id.uuid') return { cells: drawingUuids(context), type: UUID, neverRepeats: true };
  if (path === 'person.b_day') return drawnDates(birthWindow(gen, recipe.now), gen, context, locale);
  const list = recipe.wordLists[`${locale} ${path}`];
  if (!Array.isArray(list)) {
    const problem = list.isKnown ? `the locale ${show(locale)} has no` : `unknown locale ${show(locale)} for`;
    const advice = (!list.isKnown && didYouMean(locale, list.locales)) || `; use one of ${list.locales.join(', ')}`;
    throw gen.error(`${problem} ${path}${advice}`, gen.has('local') ? 'local' : 'value', 0);
  }
  if (path === 'common.internet.email') return emails(list, gen, context);
  if (path === 'text.paragraph') return paragraphs(list, context);
  const weights = LIST_WEIGHTS.get(path);
  return optionProducer(
    list,
    weights ? inShares(weights, context.key, context.scope) : atRandom(list.length, context),
    weights,
  );
}

/** Each row draws from the path that its cells of the named sources spell. Empty cells give an empty one. */
function keyed(templates: Template[], sources: string[], gen: Element, context: Context): Producer {
  const inputs = sources.map((name) => context.names.get(name.trim(), gen.offsetOf('value', 0), true));
  const known = templates.map(({ keys }) => keys.join('.'));
  const chosen = perBatch((batch) => {
    const pieces = inputs.flatMap((input) => ['.', input.cells(batch)]).slice(1);
    const { options, indices } = asChoice(concatenate(batch.length, pieces));
    const found = options.map((key) => known.indexOf(key));
    const { rows, length } = context.scope.slots(batch);
    const marks = batchInts(length);
    for (let slot = 0; slot < length; slot++) {
      marks[slot] = found[indices[rows[slot]]];
      const key = options[indices[rows[slot]]];
      if (marks[slot] >= 0 || key.split('.').includes('')) continue;
      const reason = `${gen.text('value')} has no list for ${show(key)}${suggest(key, known)}`;
      throw gen.errorInRow(batch.start + rows[slot], reason, 'value', 0);
    }
    return marks;
  });
  const parts = templates.map((template, index) => {
    const scope = context.scope.where(chosen, index);
    return { scope, producer: compileTemplate(template, gen, { ...context, scope }) };
  });
  return {
    cells: alternatives(context, parts),
    type: { ...STRING, nullable: inputs.some(({ type }) => type.nullable) },
  };
}

export const template: Generator = {
  attributes: ['value', 'format', 'youngest', 'oldest', 'precision', ...PARAMETERS],
  compile(gen, context) {
    const value = gen.required('value').trim();
    const templates = templatesOf(gen, context.recipe.locale);
    if (templates.length === 0) throw gen.refusal(`the template path ${show(value)}`, 'value', 0, neighboursOf(value));
    const sources = piecesOf(gen).filter((_, index) => index % 2 === 1);
    return sources.length > 0 ? keyed(templates, sources, gen, context) : compileTemplate(templates[0], gen, context);
  },
};
