/** A browser loads no module synchronously. */
export function requireBeside(_path: string): unknown {
  return undefined;
}
