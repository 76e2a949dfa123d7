import { closest, distance } from 'fastest-levenshtein';
import { InlayError } from './errors.js';

/** The end of a message that names the nearest of `choices`, or nothing if none is near. */
export function didYouMean(given: string, choices: readonly string[]): string {
  if (choices.length === 0 || given.length > 200) return '';
  const lower = choices.map((choice) => choice.toLowerCase());
  const wanted = given.toLowerCase();
  const nearest = closest(wanted, lower);
  const edits = distance(wanted, nearest);
  // Any two short names are a few edits apart, so some of the shorter one must be left.
  if (edits > Math.max(2, given.length / 3) || edits >= Math.max(2, Math.min(wanted.length, nearest.length))) return '';
  return `; did you mean ${JSON.stringify(choices[lower.indexOf(nearest)])}?`;
}

export function noSuchColumn(name: string, names: readonly string[], file?: string): InlayError {
  const reason = `no column ${JSON.stringify(name)}${didYouMean(name, names)}`;
  return new InlayError('invalid-option', reason, { file, kind: 'no-column' });
}
