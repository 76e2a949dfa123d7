// The two delta layouts of byte arrays. Each gives views: an address, then a length.
import { copyLoosely } from '../shared/copy';

export function viewsOfLengths(at: usize, size: u32, lengths: usize, count: u32, views: usize): bool {
  for (let i: u32 = 0; i < count; i++) {
    const length = load<u32>(lengths + (i << 2));
    if (length > size) return false;
    store<u32>(views + (i << 3), at);
    store<u32>(views + (i << 3), length, 4);
    at += length;
    size -= length;
  }
  return true;
}

/** The bytes of all values once prefixes are added, or -1 if one is impossible or not of the `fixed` length. */
export function prefixedSize(prefixes: usize, suffixes: usize, count: u32, fixed: u32): f64 {
  let total: u64 = 0;
  let previous: u64 = 0;
  for (let i: u32 = 0; i < count; i++) {
    const prefix = <u64>load<u32>(prefixes + (i << 2));
    if (prefix > previous) return -1;
    previous = prefix + <u64>load<u32>(suffixes + (i << 3), 4);
    if (fixed > 0 && previous !== <u64>fixed) return -1;
    total += previous;
  }
  return <f64>total;
}

/** Writes the whole values at `target`, and points the views of their suffixes at them. */
export function addPrefixes(prefixes: usize, views: usize, count: u32, target: usize): void {
  let previous = target;
  for (let i: u32 = 0; i < count; i++) {
    const prefix = load<u32>(prefixes + (i << 2));
    const view = views + (i << 3);
    const length = prefix + load<u32>(view, 4);
    if (prefix <= 16) v128.store(target, v128.load(previous));
    else memory.copy(target, previous, prefix);
    copyLoosely(target + prefix, load<u32>(view), length - prefix);
    store<u32>(view, target);
    store<u32>(view, length, 4);
    previous = target;
    target += length;
  }
}
