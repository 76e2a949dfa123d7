// Tests a vector's values against a set of keys, in a kernel.

import { bytesOf } from '../../base/bytes.js';
import { filterKernel } from '../../kernel/generated/filter.js';
import { addressOf, alloc, copyIn, type Pointer } from '../../kernel/memory.js';
import { floatsOf } from '../../vector/float16.js';
import { flagsOfBits, gather, viewsOf } from '../../vector/scratch.js';
import { makeVector, type Vector, widthOf } from '../../vector/vector.js';
import { asInt96, bytesOfCounts, bytesOfKey, keyKindOf } from './keys.js';
import type { ValueTest } from './predicate.js';

/** A long list of operands is laid out once, not for each vector. */
const laidOut = new WeakMap<ValueTest, Vector>();

function layOut({ type, set: { edges } }: ValueTest): Partial<Vector> {
  const kind = keyKindOf(type);
  if (kind === 'float') return { values: Float64Array.from(edges as number[]) };
  if (kind === 'count') {
    const counts = edges as bigint[];
    return { values: bytesOfCounts(type.kind === 'int96' ? counts.map(asInt96) : counts, Math.max(widthOf(type), 8)) };
  }
  const offsets = new Int32Array(edges.length + 1);
  for (const [i, edge] of edges.entries()) offsets[i + 1] = offsets[i] + (edge as string).length;
  return { values: bytesOfKey(edges.join('')), offsets };
}

/** A flag of 1 or 0 for each slot, null ones included. Call it inside `withScratch`. */
export function matchValues(test: ValueTest, vector: Vector): Pointer {
  const { type, set, matchesNaN } = test;
  const { length, dictionary, values } = vector;
  if (dictionary && (dictionary.length <= length || widthOf(type) > 0))
    return gather(matchValues(test, dictionary), 1, addressOf(values), length);
  let edges = laidOut.get(test);
  if (!edges) laidOut.set(test, (edges = makeVector(set.edges.length, layOut(test))));
  const flags = alloc(length);
  const target = [edges.offsets ? viewsOf(edges) : copyIn(edges.values), edges.length, set.startsIn, flags] as const;
  const kernel = filterKernel();
  const width = widthOf(type);
  const fixed = (): Pointer => addressOf(bytesOf(values).subarray(0, length * width));
  if (type.kind === 'bool') {
    kernel.matchIntegers(flagsOfBits(values as Uint8Array, 0, length), 1, false, length, ...target);
  } else if (type.kind === 'float') {
    kernel.matchFloats(addressOf(floatsOf(vector) as Float64Array), Math.max(width, 4), matchesNaN, length, ...target);
  } else if (edges.offsets) kernel.matchBytes(width > 0 ? fixed() : viewsOf(vector), width, length, ...target);
  else if (width > 8) kernel.matchWide(fixed(), width, length, ...target);
  else kernel.matchIntegers(fixed(), width, type.kind !== 'int' || type.signed, length, ...target);
  return flags;
}
