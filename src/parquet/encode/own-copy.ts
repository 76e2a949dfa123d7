// Copies just the part of their buffers that vectors use, into one buffer that nothing else shares.

import { allocateUnset } from '#host/bytes';
import type { Step } from '../../schema/columns.js';
import { childTypes, isList, type Type } from '../../schema/types.js';
import { spanOf, usesLittleOfDictionary, withoutDictionary } from '../../vector/flatten.js';
import { sliceVector } from '../../vector/reshape.js';
import { type ArrayClass, makeVector, NO_BYTES, type TypedArray, type Vector } from '../../vector/vector.js';

type Draft = { -readonly [Part in keyof Vector]: Vector[Part] };
const NOTHING = makeVector(0);
const aligned = (size: number): number => size + (-size & 7);

/** Vectors that are being copied. Until `finishCopies`, they still view their sources. */
export interface Copies {
  readonly drafts: Draft[];
  readonly dictionaries: Map<Vector, Vector>;
  /** Dictionaries that earlier copies hold whole. A vector that uses little of one of those is copied without it. */
  readonly copiedBefore: WeakSet<Vector> | undefined;
  /** Buffers that go along with the copy, so that what lies in them needs no copying. */
  readonly moved: Set<ArrayBufferLike>;
  size: number;
}

export function startCopies({
  copiedBefore,
  moved,
}: {
  copiedBefore?: WeakSet<Vector>;
  moved?: readonly ArrayBufferLike[];
} = {}): Copies {
  return { drafts: [], dictionaries: new Map(), copiedBefore, moved: new Set(moved), size: 0 };
}

/** Offsets that start above 0 are copied, since they must change. */
const staysInPlace = ({ moved }: Copies, draft: Draft, view: TypedArray): boolean =>
  moved.has(view.buffer) && !(view === draft.offsets && view[0] > 0);

/** A dictionary of up to this many bytes is copied each time, so that every row group has all of a few categories. */
const SMALL_DICTIONARY_BYTES = 512;

function isBetterFlat({ copiedBefore }: Copies, vector: Vector): boolean {
  const { dictionary } = vector;
  if (!dictionary || !copiedBefore?.has(dictionary)) return false;
  const [start, end] = spanOf(dictionary);
  return end - start + dictionary.offsets!.byteLength > SMALL_DICTIONARY_BYTES && usesLittleOfDictionary(vector);
}

/** Given `steps`, the path from this vector to one leaf, it copies only that leaf. */
export function addCopy(copies: Copies, type: Type, vector: Vector, steps?: readonly Step[]): Vector {
  if (isBetterFlat(copies, vector)) return addCopy(copies, type, withoutDictionary(vector));
  const draft: Draft = makeVector(vector.length, vector);
  const { length, dictionary, offsets, validity } = vector;
  const [start, end] = offsets ? spanOf(vector) : [0, length];
  if (dictionary) {
    copies.copiedBefore?.add(dictionary);
    if (!copies.dictionaries.has(dictionary)) copies.dictionaries.set(dictionary, addCopy(copies, type, dictionary));
    draft.dictionary = copies.dictionaries.get(dictionary)!;
  } else if (offsets && !isList(type)) draft.values = vector.values.subarray(start, end);
  if (vector.children.length > 0) {
    draft.children = childTypes(type).map((child, i) =>
      steps && steps[1].child !== i
        ? NOTHING
        : addCopy(copies, child, sliceVector(child, vector.children[i], start, end), steps?.slice(1)),
    );
  }
  for (const view of [validity, draft.values, offsets])
    if (view && !staysInPlace(copies, draft, view)) copies.size += aligned(view.byteLength);
  copies.drafts.push(draft);
  return draft;
}

export function finishCopies(copies: Copies): ArrayBuffer {
  const buffer = allocateUnset(copies.size).buffer as ArrayBuffer;
  let at = 0;
  const copyOf = <View extends TypedArray>(draft: Draft, view: View): View => {
    const Class = (view instanceof Uint8Array ? Uint8Array : view.constructor) as ArrayClass;
    // An empty view does not keep its buffer from being freed, and could then be neither read nor sent.
    if (view.length === 0) return new Class(NO_BYTES.buffer, 0, 0) as View;
    if (staysInPlace(copies, draft, view)) return view;
    const copy = new Class(buffer, at, view.length);
    copy.set(view as never);
    at += aligned(view.byteLength);
    return copy as View;
  };
  for (const draft of copies.drafts) {
    draft.validity &&= copyOf(draft, draft.validity);
    draft.values = copyOf(draft, draft.values);
    draft.offsets &&= copyOf(draft, draft.offsets);
    if (draft.offsets?.[0]) startAtZero(draft.offsets);
  }
  return buffer;
}

function startAtZero(offsets: Int32Array): void {
  const first = offsets[0];
  for (let i = 0; i < offsets.length; i++) offsets[i] -= first;
}

/** The first copy of a dictionary is whole, since its order and its unused entries are those of pandas' categories. */
export function ownCopy(type: Type, vector: Vector, copiedBefore?: WeakSet<Vector>): Vector {
  const copies = startCopies({ copiedBefore });
  const copy = addCopy(copies, type, vector);
  finishCopies(copies);
  return copy;
}
