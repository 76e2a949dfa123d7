// Node's import() remembers a failure for the life of the process, even a temporary one such as a lack of file
// descriptors. Its require() does not, and loads the same modules. So the build for Node sends every import() through
// this file.

type Require = NodeJS.Require;

const SLOW_LOAD_MS = 2;

let ownRequire: Require | null | undefined;

/**
 * A require() that loads modules of this same copy of Inlay, or null. Under a bundler or a test runner, the installed
 * files would be a second copy, with another kernel memory. So it checks that inlay-load.js exports this very function.
 */
export function findOwnRequire(): Require | null {
  if (ownRequire !== undefined) return ownRequire;
  try {
    const require = process.getBuiltinModule('node:module').createRequire(import.meta.url);
    return (ownRequire = require('./inlay-load.js').loadFeature === loadFeature ? require : null);
  } catch (error) {
    throwIfPassing(error);
    return (ownRequire = null);
  }
}

function throwIfPassing(error: unknown): void {
  if ((error as NodeJS.ErrnoException).syscall && (error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
}

/** The file that `import()` would load, where a package has another for `require()`. */
const pathOfPackage = (name: string): string =>
  process.getBuiltinModule('node:url').fileURLToPath(import.meta.resolve(name));

/** `importModule` is `() => import('specifier')`, which bundlers can follow. Only its text has the built file's name. */
export async function loadFeature<Module>(importModule: () => Promise<Module>): Promise<Module> {
  const require = findOwnRequire();
  try {
    if (require) {
      const specifier = /["'](.+)["']/.exec(String(importModule))![1];
      const start = Date.now();
      const loaded = require(specifier.startsWith('.') ? specifier : pathOfPackage(specifier));
      // A call loads several features in a row, which together would hold up the event loop.
      if (Date.now() - start >= SLOW_LOAD_MS) await new Promise((resolve) => setImmediate(resolve));
      return loaded[Symbol.toStringTag] === 'Module' ? loaded : ({ default: loaded } as Module);
    }
  } catch (error) {
    // require() also refuses a module that an import() is still loading. A fault in the module itself recurs below.
    throwIfPassing(error);
  }
  return importModule();
}
