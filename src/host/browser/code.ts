// Generating code, and loading it without waiting.

export * from '../shared/code.js';

/**
 * A Content Security Policy in a header can be found only by violating it, which the browser reports. A small job is
 * not worth that.
 */
export const VALUES_BEFORE_COMPILING: number = 200_000;

/** Whether the policies that the page itself states let code be generated. */
export function allowsCompiling(): boolean {
  const metas = globalThis.document?.querySelectorAll<HTMLMetaElement>('meta[http-equiv=content-security-policy i]');
  return [...(metas ?? [])].every(
    ({ content }) => !/(script|default)-src/i.test(content) || /'unsafe-eval'/i.test(content),
  );
}

/** A browser loads no module synchronously. */
export function requireBeside(_path: string): unknown {
  return undefined;
}
