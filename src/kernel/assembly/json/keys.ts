// Groups the members of objects by key.
import { TOKEN_BYTES } from './token';

/** A group is 16 bytes: its first key's token, its number of members, the last slot that had it, and the next group. */
const GROUP_SHIFT = 4;

/** @inline */
function isSameText(a: usize, b: usize): bool {
  const size = load<u32>(a, 4);
  if (size !== load<u32>(b, 4)) return false;
  if (size > 16) return memory.compare(load<u32>(a), load<u32>(b), size) === 0;
  const differences = i8x16.bitmask(i8x16.ne(v128.load(load<u32>(a)), v128.load(load<u32>(b))));
  return (differences & ((1 << size) - 1)) === 0;
}

function hashOf(key: usize, seed: u32): u32 {
  const start = load<u32>(key);
  for (let at = start; at < start + load<u32>(key, 4); at++) seed = rotl<u32>((seed ^ load<u8>(at)) * 0x9e3779b1, 13);
  return seed * 0x85ebca6b;
}

/**
 * Finds the group of each member, with a zeroed table of 2^bits entries. Most objects have their keys in one order,
 * so the group that followed last time is tried first.
 * Returns the number of groups, or the complement of a member whose key its object already has.
 */
export function groupKeys(
  members: usize,
  offsets: usize,
  count: u32,
  table: usize,
  bits: u32,
  seed: u32,
  groups: usize,
  groupOf: usize,
): i32 {
  let total = 0;
  let previous: usize = 0;
  let member: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    for (const end = load<u32>(offsets + (slot << 2), 4); member < end; member++) {
      const key = load<u32>(members + (member << 2)) - TOKEN_BYTES;
      let group = previous === 0 ? 0 : load<u32>(previous, 12);
      if (group === 0 || !isSameText(load<u32>(group), key)) {
        let place = hashOf(key, seed) >> (32 - bits);
        group = load<u32>(table + (place << 2));
        while (group !== 0 && !isSameText(load<u32>(group), key)) {
          place = (place + 1) & ((1 << bits) - 1);
          group = load<u32>(table + (place << 2));
        }
        if (group === 0) {
          group = groups + (total++ << GROUP_SHIFT);
          v128.store(group, i32x4(key, 0, -1, 0));
          store<u32>(table + (place << 2), group);
        }
        if (previous !== 0) store<u32>(previous, group, 12);
      }
      if (load<u32>(group, 8) === slot) return ~member;
      store<u32>(group, load<u32>(group, 4) + 1, 4);
      store<u32>(group, slot, 8);
      store<u32>(groupOf + (member << 2), group);
      previous = group;
    }
  }
  return total;
}

/**
 * Deals members out to the list that each group now names in place of its last slot, unless that is 0.
 * If `isAligned` a member goes to the slot of its object, and otherwise to the next free one.
 */
export function dealMembers(members: usize, offsets: usize, count: u32, groupOf: usize, isAligned: bool): void {
  let member: u32 = 0;
  for (let slot: u32 = 0; slot < count; slot++) {
    for (const end = load<u32>(offsets + (slot << 2), 4); member < end; member++) {
      const group = load<u32>(groupOf + (member << 2));
      const list = load<u32>(group, 8);
      if (list === 0) continue;
      store<u32>(isAligned ? list + (slot << 2) : list, load<u32>(members + (member << 2)));
      if (!isAligned) store<u32>(group, list + 4, 8);
    }
  }
}
