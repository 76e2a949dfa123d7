// Checks the options that users pass, so that a typing mistake is an error and not a silent default.

import { InlayError, invalidOption } from './errors.js';
import { isObject } from './json.js';
import { show } from './show.js';
import { didYouMean } from './suggest.js';

/** Throws unless `value` suits the option `name`. It never sees undefined. */
export type Check = (value: unknown, name: string) => void;

export function expecting(wanted: string, fits: (value: unknown) => boolean): Check {
  return (value, name) => {
    if (!fits(value)) throw invalidOption(name, `must be ${wanted}, not ${show(value)}`);
  };
}

/** For an option that is checked where it is used. */
export const anything: Check = () => {};
export const aBoolean = expecting('true or false', (value) => typeof value === 'boolean');
export const aString = expecting('text', (value) => typeof value === 'string');
export const aFunction = expecting('a function', (value) => typeof value === 'function');
export const aSignal = expecting(
  'an AbortSignal',
  (value) => typeof (value as AbortSignal | null)?.aborted === 'boolean',
);
export const anArray = expecting('an array', Array.isArray);
export const anObject = expecting('an object', isObject);

export function wholeNumber(min: number, max = Infinity): Check {
  const wanted = max === Infinity ? `a whole number, ${min} or more` : `a whole number from ${min} to ${max}`;
  return expecting(
    wanted,
    (value) => typeof value === 'number' && Math.floor(value) === value && value >= min && value <= max,
  );
}

export function oneOf(...choices: readonly (string | number)[]): Check {
  return (value, name) => {
    if (choices.includes(value as string)) return;
    const hint = typeof value === 'string' ? didYouMean(value, choices.map(String)) : '';
    throw invalidOption(name, `must be one of ${choices.join(', ')}, not ${show(value)}${hint}`);
  };
}

/** An object with these options and no others. */
export function optionsOf(checks: Record<string, Check>): Check {
  return (options, name) => {
    anObject(options, name);
    const prefix = name === 'options' ? '' : `${name}.`;
    for (const [key, value] of Object.entries(options as object)) {
      if (!Object.hasOwn(checks, key)) {
        const hint = didYouMean(key, Object.keys(checks));
        throw new InlayError('invalid-option', `unknown option ${JSON.stringify(prefix + key)}${hint}`);
      }
      if (value !== undefined) checks[key](value, prefix + key);
    }
  };
}
