/**
 * The upper half of a module's 128 KiB region, for tables made at run time; its static data must stay below.
 * Unlike `memory.data`, it adds nothing to the module's size.
 */
export const WORKSPACE: usize = (ASC_MEMORY_BASE & ~0xffff) + 0x10000;
