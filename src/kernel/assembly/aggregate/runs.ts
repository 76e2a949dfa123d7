// The kernels that work row by row take a block of rows at a time. Where a whole block is in one group, as in sorted data
// or without any keys, they work on its values side by side and visit the group once.

/** Whether a block of 32-bit numbers are all the same. @inline */
export function isOneRun(groups: usize): bool {
  const first = v128.load32_splat(groups);
  const front = v128.or(v128.xor(v128.load(groups), first), v128.xor(v128.load(groups, 16), first));
  const back = v128.or(v128.xor(v128.load(groups, 32), first), v128.xor(v128.load(groups, 48), first));
  return !v128.any_true(v128.or(front, back));
}
