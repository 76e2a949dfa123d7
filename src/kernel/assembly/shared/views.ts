import { copyLoosely } from './copy';

/** Copies bytes to `at`, and returns where they end. @inline */
export function append(at: usize, source: usize, size: u32): usize {
  copyLoosely(at, source, size);
  return at + size;
}

/** @inline */
export function storeView(views: usize, index: u32, start: usize, end: usize): void {
  store<u32>(views + (index << 3), start);
  store<u32>(views + (index << 3), end - start, 4);
}
