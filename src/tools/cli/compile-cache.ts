// Has Node keep the command's compiled code for the next run, in a folder that no other user can write to.
import { existsSync, mkdirSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';

const WRITABLE_BY_ALL = 0o002;

function isPrivate(folder: string): boolean {
  const { uid, mode } = statSync(folder);
  // Windows has neither user ids nor these bits.
  return !process.getuid || (uid === process.getuid() && (mode & WRITABLE_BY_ALL) === 0);
}

/** Node would make the folder and all its parents by itself, but it hangs where it cannot, such as under /proc. */
function ensurePrivate(folder: string): boolean {
  try {
    if (!existsSync(folder) && isPrivate(dirname(folder))) mkdirSync(folder, 0o700);
    return isPrivate(folder);
  } catch {
    // The command works as well without a cache.
    return false;
  }
}

export function keepCompiledCode(): void {
  const { env } = process;
  const { enableCompileCache } = process.getBuiltinModule('node:module') as { enableCompileCache?(to: string): void };
  if (!enableCompileCache || env.NODE_COMPILE_CACHE || env.NODE_DISABLE_COMPILE_CACHE) return;
  const caches = env.XDG_CACHE_HOME || env.LOCALAPPDATA || (env.HOME && join(env.HOME, '.cache'));
  if (!caches || !isAbsolute(caches)) return;
  const folder = join(caches, 'inlay');
  if (!ensurePrivate(caches) || !ensurePrivate(folder)) return;
  // Workers learn the place from the variable.
  env.NODE_COMPILE_CACHE = folder;
  enableCompileCache(folder);
}
