/** The size of the file that `location` names, or 0 if it names none. */
export function localSize(location: unknown): number {
  try {
    return process.getBuiltinModule('node:fs').statSync(location as string, { throwIfNoEntry: false })?.size ?? 0;
  } catch {
    // Whatever opens it later reports the cause.
    return 0;
  }
}
