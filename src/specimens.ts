const specimens = new Map<unknown, object>();

/**
 * Keeps one instance of a class, which should hold no data. When a thorough collection finds none, as in an idle
 * server, V8 forgets the class's shape, and throws away all the code that it had optimised for it.
 */
export function keepSpecimen<T extends object>(Class: new (...args: never) => T, make: () => T): void {
  if (!specimens.has(Class)) specimens.set(Class, make());
}
