// Logic on flags of 1 or 0. These run on to a multiple of 16.

export function andFlags(target: usize, other: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i += 16)
    v128.store(target + i, v128.and(v128.load(target + i), v128.load(other + i)));
}

export function orFlags(target: usize, other: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i += 16) v128.store(target + i, v128.or(v128.load(target + i), v128.load(other + i)));
}

export function invertFlags(target: usize, count: u32): void {
  for (let i: u32 = 0; i < count; i += 16) v128.store(target + i, v128.xor(v128.load(target + i), i8x16.splat(1)));
}

/** Whether some, or all, of each list's elements are flagged. `elements` starts at the first offset. */
export function matchLists(elements: usize, offsets: usize, count: u32, needsAll: bool, flags: usize): void {
  const base = elements - load<u32>(offsets);
  for (let i: u32 = 0; i < count; i++) {
    let at = base + load<u32>(offsets + (i << 2));
    const end = base + load<u32>(offsets + (i << 2), 4);
    while (at < end && load<u8>(at) === u8(needsAll)) at++;
    store<u8>(flags + i, u8(at < end) ^ u8(needsAll));
  }
}
