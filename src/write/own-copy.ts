// Copies just the part of their buffers that vectors use, into one buffer that nothing else shares.

import { bytesOf } from '../bytes.js';
import type { Step } from '../schema/columns.js';
import { childTypes, isList, type Type } from '../schema/types.js';
import { sliceVector, spanOf } from '../table/reshape.js';
import { makeVector, type TypedArray, type Vector } from '../table/vector.js';

type Draft = { -readonly [Part in keyof Vector]: Vector[Part] };
type ArrayClass = new (buffer: ArrayBuffer, byteOffset: number, length: number) => never;

const PARTS = ['validity', 'values', 'offsets'] as const;
const NOTHING = makeVector(0);
const aligned = (size: number): number => size + (-size & 7);

export class VectorCopier {
  private readonly drafts: Draft[] = [];
  private readonly dictionaries = new Map<Vector, Vector>();

  /** The copy is whole after `finish`. With the `steps` from this vector to a leaf, all other leaves are left out. */
  add(type: Type, vector: Vector, steps?: readonly Step[]): Vector {
    const draft: Draft = makeVector(vector.length, vector);
    const { dictionary, offsets } = vector;
    const [start, end] = offsets ? spanOf(vector) : [0, vector.length];
    if (dictionary) {
      if (!this.dictionaries.has(dictionary)) this.dictionaries.set(dictionary, this.add(type, dictionary));
      draft.dictionary = this.dictionaries.get(dictionary)!;
    } else if (offsets && !isList(type)) draft.values = vector.values.subarray(start, end);
    draft.children = childTypes(type).map((child, i) =>
      steps && steps[1].child !== i
        ? NOTHING
        : this.add(child, sliceVector(child, vector.children[i], start, end), steps?.slice(1)),
    );
    this.drafts.push(draft);
    return draft;
  }

  finish(): ArrayBuffer {
    let size = 0;
    for (const draft of this.drafts) for (const part of PARTS) size += aligned(draft[part]?.byteLength ?? 0);
    const bytes = new Uint8Array(size);
    let at = 0;
    for (const draft of this.drafts) {
      for (const part of PARTS) {
        const view: TypedArray | null = draft[part];
        if (!view) continue;
        bytes.set(bytesOf(view), at);
        const Class = (view instanceof Uint8Array ? Uint8Array : view.constructor) as ArrayClass;
        draft[part] = new Class(bytes.buffer, at, view.length);
        at += aligned(view.byteLength);
      }
      if (draft.offsets?.[0]) startAtZero(draft.offsets);
    }
    return bytes.buffer;
  }
}

function startAtZero(offsets: Int32Array): void {
  const first = offsets[0];
  for (let i = 0; i < offsets.length; i++) offsets[i] -= first;
}

export function ownCopy(type: Type, vector: Vector): Vector {
  const copier = new VectorCopier();
  const copy = copier.add(type, vector);
  copier.finish();
  return copy;
}

const disposables = new WeakSet<Vector>();

/** Marks a vector whose buffers nothing else holds, so that the file that takes it whole may free them after use. */
export function disposable(vector: Vector): Vector {
  disposables.add(vector);
  return vector;
}

export const isDisposable = (vector: Vector): boolean => disposables.has(vector);
