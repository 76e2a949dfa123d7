/**
 * The part of a module's 128 KiB region that its static data leaves free, for tables made at run time.
 * Unlike `memory.data`, it adds nothing to the module's size. @inline
 */
export function workspace(): usize {
  return (__heap_base + 63) & ~63;
}
