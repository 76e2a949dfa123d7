/** Copies in steps of 16 bytes, so it may touch up to 16 bytes past both blocks. @inline */
export function copyLoosely(target: usize, source: usize, size: usize): void {
  v128.store(target, v128.load(source));
  for (let at: usize = 16; at < size; at += 16) v128.store(target + at, v128.load(source + at));
}
