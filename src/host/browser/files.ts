// A browser has no files of its own: a path is a URL relative to the web page.
import { InlayError } from '../../base/errors.js';
import type { Processes, StorageOptions, Store } from '../../io/store.js';

export async function localStore(options: StorageOptions): Promise<Store> {
  const store = (await import('../../io/remote/http.js')).httpStore(options);
  const absolute = (path: string): string => new URL(path, globalThis.location?.href).href;
  return {
    absolute,
    open: (path, size) => store.open(absolute(path), size),
    join: (folder, path) => store.join(absolute(folder), path),
  };
}

export async function localProcesses(): Promise<Processes | undefined> {
  return undefined;
}

export async function ftpStore(): Promise<Store> {
  throw new InlayError('unsupported', 'FTP is not available in a browser');
}

export function readDescriptor(): never {
  throw new InlayError('unsupported', 'files are not available in a browser');
}

export const foldsNames = (_location: string): boolean => false;

export const localSize = (_location: unknown): number => 0;

export const sharesDescriptors: boolean = false;
