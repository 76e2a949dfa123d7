// The paths that a `template` can name, and those that a <gen> does.
import { show } from '../../base/show.js';
import { type Element, suggest } from './config/element.js';
import { RULES } from './identifiers/rules.js';
import { WORD_LISTS } from './word-lists.js';

export const PATHS = ['common.id.uuid', 'person.b_day', 'date.range', ...WORD_LISTS.keys(), ...RULES.keys()];

export interface Template {
  path: string;
  locale: string;
  /** The text that the path has in place of each `${{...}}`. */
  keys: string[];
}

/** The plain text of a <gen>'s `value`, with the name in each `${{...}}` at the odd places. */
export const piecesOf = (gen: Element): string[] => (gen.text('value')?.trim() ?? '').split(/\$\{\{(.*?)\}\}/);

/** What stands in `path` between the `literals`, if it fits them. */
function keysIn(path: string, [first, ...literals]: string[]): string[] | undefined {
  if (!path.startsWith(first)) return undefined;
  const keys: string[] = [];
  let at = first.length;
  for (const [index, literal] of literals.entries()) {
    const end = index === literals.length - 1 ? path.length - literal.length : path.indexOf(literal, at + 1);
    if (end <= at || !path.startsWith(literal, end)) return undefined;
    keys.push(path.slice(at, end));
    at = end + literal.length;
  }
  return at === path.length ? keys : undefined;
}

/** One, unless the path inserts a source. It may be asked before the config is checked. */
export function templatesOf(gen: Element, runLocale: string): Template[] {
  const [first, ...others] = piecesOf(gen).filter((_, index) => index % 2 === 0);
  const matches = (start: string, asked: string): Template[] =>
    PATHS.flatMap((path) => {
      const keys = keysIn(path, [start, ...others]);
      return keys ? [{ path, keys, locale: WORD_LISTS.get(path)?.locale ?? asked }] : [];
    });
  const plain = matches(first, gen.text('local') ?? runLocale);
  const [, prefix, rest] = /^([a-z]{2,3}(?:[-_][\w-]+)?)\.(.*)$/s.exec(first) ?? [];
  return plain.length > 0 || !prefix ? plain : matches(rest, prefix);
}

/** Paths with the same last word come first, then a near spelling, then those in the same place. */
export function neighboursOf(path: string): string {
  const leafOf = (text: string): string => text.split('.').at(-1)!.replaceAll('_', '').toLowerCase();
  const [first] = path.split('.');
  // A country's path is never answered with another country's.
  const isKnownRoot = PATHS.some((other) => other.startsWith(`${first}.`));
  const elsewhere = first === 'location' ? 'usa.' : isKnownRoot ? `${first}.` : '';
  const namesakes = PATHS.filter((other) => leafOf(other) === leafOf(path));
  const [near] = [path.slice(0, path.lastIndexOf('.') + 1), `${first}.`, elsewhere]
    .map((start) => namesakes.filter((other) => other.startsWith(start)))
    .filter(({ length }) => length > 0 && length <= 3);
  if (near) return `did you mean ${near.map((other) => show(other)).join(' or ')}?`;
  const siblings = PATHS.filter((other) => other.startsWith(path.slice(0, path.lastIndexOf('.') + 1)));
  return suggest(path, siblings.length > 0 ? siblings : PATHS).slice(2);
}
