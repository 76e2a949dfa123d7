// Single values as a footer or an index stores them: plain, and without a length.

import { concatBytes } from '../../base/bytes.js';
import { expectBadInput } from '../../base/errors.js';
import { columnsKernel } from '../../kernel/generated/columns.js';
import { alloc, copyIn, type Pointer, withScratch } from '../../kernel/memory.js';
import { Physical } from '../../metadata/constants.js';
import { type Leaf, physicalWidth, VIEW_BYTES } from '../../schema/columns.js';
import type { Vector } from '../../vector/vector.js';
import { convertValues } from './convert.js';
import { ColumnOutput } from './output.js';

/** An int8 of -1 that is stored as 255 reads as -1, but its writer ordered it as 255, so it is no bound. */
function isZeroExtended({ type }: Leaf, bytes: Uint8Array): boolean {
  if (type.kind !== 'int' || !type.signed || type.bits >= 32) return false;
  return new DataView(bytes.buffer, bytes.byteOffset).getInt32(0, true) >= 2 ** (type.bits - 1);
}

/** A vector of the leaf's type, or undefined if any of the values cannot be one of it. */
export function storedValues(leaf: Leaf, stored: readonly Uint8Array[]): Vector | undefined {
  const count = stored.length;
  const hasViews = leaf.physical === Physical.bytes;
  if (!hasViews && stored.some((bytes) => bytes.length !== physicalWidth(leaf))) return undefined;
  if (stored.some((bytes) => isZeroExtended(leaf, bytes))) return undefined;
  return withScratch(() => {
    let values = copyIn(concatBytes(stored));
    if (hasViews) {
      const offsets = new Int32Array(count + 1);
      for (const [i, bytes] of stored.entries()) offsets[i + 1] = offsets[i] + bytes.length;
      const text = values;
      values = alloc(count * VIEW_BYTES);
      columnsKernel().viewsOfOffsets(text, copyIn(offsets), count, values);
    }
    try {
      values = convertValues(leaf, values, count);
    } catch (error) {
      return void expectBadInput(error);
    }
    return vectorOfValues(leaf, values, count);
  });
}

/** `values` are converted ones, none of them null. */
export function vectorOfValues(leaf: Leaf, values: Pointer, count: number): Vector {
  const step = { nullable: false, isList: false, child: 0, rep: 0, slotDef: 0, def: 0 };
  const flat = { ...leaf, steps: [step], maxDef: 0, maxRep: 0 };
  const output = new ColumnOutput(flat, 0, { rows: count, entries: count, text: 0 }, false);
  output.append({ count, reps: 0, defs: 0 }, values, count);
  return output.finish()[0];
}
