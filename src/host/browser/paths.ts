// A browser has no disk, so a config and its files are given as text.
import { InlayError } from '../../base/errors.js';

export function resolveBeside(_config: string | undefined, path: string | URL): string {
  return String(path);
}

export async function readLocalFile(file: string): Promise<Uint8Array> {
  throw new InlayError('unsupported', "there are no files here; pass a config's text, and its files in `files`", {
    file,
  });
}

export function isSameFile(a: string, b: string): boolean {
  return a === b;
}
