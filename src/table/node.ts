/** A module of the package, loaded at once. Undefined where a bundler has moved the files. */
export function requireBeside(path: string): unknown {
  try {
    return process.getBuiltinModule('node:module').createRequire(import.meta.url)(path);
  } catch {
    return undefined;
  }
}
