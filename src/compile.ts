// Generated code reads and writes a row's properties at the speed of code written for that schema.

const MAX_CACHED = 256;
const cache = new Map<string, unknown>();
let isAllowed = true;

/** A property name as source text. It is always a string literal, so it can never be code. */
export function literal(name: string): string {
  return JSON.stringify(name);
}

/** The function with this source, or undefined where a policy forbids making one. */
export function compile<Compiled>(parameters: string, body: string): Compiled | undefined {
  const key = `${parameters}\n${body}`;
  if (isAllowed && !cache.has(key)) {
    if (cache.size === MAX_CACHED) cache.clear();
    try {
      cache.set(key, new Function(parameters, `"use strict";${body}`));
    } catch (error) {
      if (!(error instanceof EvalError)) throw error;
      isAllowed = false;
    }
  }
  return cache.get(key) as Compiled | undefined;
}

/** Sets an own property, even one named `__proto__`. */
export function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
