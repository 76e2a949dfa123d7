// Generated code reads and writes a row's properties at the speed of code written for that schema.
import { allowsCompiling, makeFunction, VALUES_BEFORE_COMPILING } from '#host/code';

const MAX_CACHED = 256;
const cache = new Map<string, unknown>();
let isAllowed: boolean | undefined;
let plainValues = 0;

const isTimeToCompile = (): boolean => plainValues >= VALUES_BEFORE_COMPILING;

/** Counts values that are about to be made, so that a large read need not make its first ones the plain way. */
export function expectValues(count: number): void {
  if (count >= VALUES_BEFORE_COMPILING) plainValues += count;
}

/** A property name as source text. It is always a string literal, so it can never be code. */
export function literal(name: string): string {
  return JSON.stringify(name);
}

/** A function's body; or a short text that determines it, and a function that writes it out if it is not yet known. */
type Body = string | [key: string, write: () => string];

/** The function with this source, or undefined where a policy forbids making one or it is too early to ask. */
export function compile<Compiled>(parameters: string, body: Body): Compiled | undefined {
  const [name, write] = typeof body === 'string' ? [body, () => body] : body;
  const key = `${parameters}\n${name}`;
  if (isTimeToCompile() && (isAllowed ??= allowsCompiling()) && !cache.has(key)) {
    if (cache.size === MAX_CACHED) cache.clear();
    try {
      cache.set(key, makeFunction(parameters, `"use strict";${write()}`));
    } catch (error) {
      if (!(error instanceof EvalError)) throw error;
      isAllowed = false;
    }
  }
  return cache.get(key) as Compiled | undefined;
}

/** Returns a function that runs `plain` until the host allows compiling, and the compiled source from then on. */
export function compiledOr<Args extends unknown[]>(
  parameters: string,
  body: Body,
  plain: (...args: Args) => void,
  valuesIn: (...args: Args) => number,
): (...args: Args) => void {
  const choose = (): typeof plain | undefined => (isTimeToCompile() ? (compile(parameters, body) ?? plain) : undefined);
  let chosen = choose();
  return (
    chosen ??
    ((...args) => {
      plainValues += valuesIn(...args);
      ((chosen ??= choose()) ?? plain)(...args);
    })
  );
}

/** Sets an own property, even one named `__proto__`. */
export function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
