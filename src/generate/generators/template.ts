// Built-in data: identifiers, names and places.
import { type LeafType, STRING } from '../../schema/types.js';
import { show } from '../../show.js';
import { didYouMean } from '../../suggest.js';
import { choiceOf, fixed } from '../cells/cells.js';
import { joinPieces } from '../cells/combine.js';
import { type Element, suggest } from '../config/element.js';
import type { Context, Generator, Producer } from '../producer.js';
import { Random } from '../run/random.js';
import { WORD_LISTS } from '../word-lists.js';
import { birthWindow, drawsFrom, formatted } from './date.js';
import { uniformly } from './draw.js';
import { atRandom, picking } from './options.js';

const UUID: LeafType = { kind: 'uuid', nullable: false };
const PATHS = ['common.id.uuid', 'person.b_day', ...WORD_LISTS.keys()];
/** Set aside by RFC 2606, so that no mail can reach anyone. */
const DOMAINS = ['@example.com', '@example.net', '@example.org'];

/** Reads no attribute for good, so it may be asked before the config is checked. */
export function templateOf(gen: Element, locale: string): { path: string; locale: string } {
  const value = gen.attributes.get('value')?.value.trim() ?? '';
  const [, prefix, rest] = /^([a-z]{2,3}(?:[-_][\w-]+)?)\.(.*)$/s.exec(value) ?? [];
  const path = PATHS.includes(rest) ? rest : value;
  const asked = path === rest ? prefix : (gen.attributes.get('local')?.value ?? locale);
  return { path, locale: WORD_LISTS.get(path)?.locale ?? asked };
}

function uuids({ key, scope }: Context): Producer {
  const random = new Random(key);
  const cells: Producer['cells'] = (batch) => {
    const { ids, length } = scope.slots(batch);
    const words = new Int32Array(length * 4);
    for (let slot = 0; slot < length; slot++) {
      words[slot * 4] = random.at(ids[slot]).word();
      // The version is 4, and the variant is that of RFC 9562.
      words[slot * 4 + 1] = (random.word() & ~0xf00000) | 0x400000;
      words[slot * 4 + 2] = (random.word() & ~0xc0) | 0x80;
      words[slot * 4 + 3] = random.word();
    }
    return { kind: 'uuids', length, bytes: new Uint8Array(words.buffer) };
  };
  return { cells, type: UUID };
}

function emails(names: string[], context: Context): Producer {
  const partOf = (purpose: string): Context => ({ ...context, key: `${context.key}\n${purpose}` });
  const [first, last] = ['first', 'last'].map((purpose) => atRandom(names.length, partOf(purpose)));
  const numbers = uniformly(partOf('number'), 1, 9999);
  const domains = atRandom(DOMAINS.length, partOf('domain'));
  const cells: Producer['cells'] = (batch) => {
    const pieces = [choiceOf(names, first(batch)), '.', choiceOf(names, last(batch)), fixed(numbers(batch))];
    return joinPieces(context.scope.slots(batch).length, [...pieces, choiceOf(DOMAINS, domains(batch))]);
  };
  return { cells, type: STRING };
}

export const template: Generator = {
  attributes: ['value', 'local', 'format', 'youngest', 'oldest', 'precision'],
  compile(gen, context) {
    gen.required('value');
    gen.text('local');
    const { recipe } = context;
    const { path, locale } = templateOf(gen, recipe.locale);
    if (!PATHS.includes(path)) {
      const advice = path.endsWith('location.city') ? 'did you mean "usa.geo.city"?' : suggest(path, PATHS).slice(2);
      throw gen.refusal(`the template path ${show(path)}`, 'value', 0, advice);
    }
    if (path === 'common.id.uuid') return uuids(context);
    if (path === 'person.b_day') return formatted(drawsFrom(birthWindow(gen, recipe.now), gen, context), gen, locale);
    const list = recipe.wordLists[`${locale} ${path}`];
    if (!Array.isArray(list)) {
      const problem = list.isKnown ? `the locale ${show(locale)} has no` : `unknown locale ${show(locale)} for`;
      const advice = (!list.isKnown && didYouMean(locale, list.locales)) || `; use one of ${list.locales.join(', ')}`;
      throw gen.error(`${problem} ${path}${advice}`, gen.has('local') ? 'local' : 'value', 0);
    }
    return path === 'common.internet.email' ? emails(list, context) : picking(list, atRandom(list.length, context));
  },
};
