// Brings pieces together: types that differ only in what may be null, and vectors.
import { printRequired } from '../schema/print.js';
import { childTypes, isLeaf, isList, type StructType, type Type } from '../schema/types.js';
import { concatVectors } from './reshape.js';
import { VectorOverflow } from './scratch.js';
import { nullVector, type Vector } from './vector.js';

/** The type that holds the values of both, if they differ at most in where they allow nulls. */
export function unitedType(a: Type, b: Type): Type | undefined {
  if (a.kind === 'null' || b.kind === 'null') return { ...(a.kind === 'null' ? b : a), nullable: true };
  const nullable = a.nullable || b.nullable;
  if (a.kind !== b.kind) return undefined;
  if (isLeaf(a)) return printRequired(a) === printRequired(b) ? { ...a, nullable } : undefined;
  if (isList(a)) {
    const element = unitedType(a.element, childTypes(b)[0]);
    return element && { ...a, nullable, element };
  }
  const others = (b as StructType).fields;
  if (others.length !== a.fields.length) return undefined;
  const types = a.fields.map(({ name, type }, i) => name === others[i].name && unitedType(type, others[i].type));
  if (!types.every(Boolean)) return undefined;
  return { ...a, nullable, fields: a.fields.map((field, i) => ({ ...field, type: types[i] as Type })) };
}

/** A vector of the type `from`, laid out as `to`, which `unitedType` made from it. */
export function asUnited(from: Type, to: Type, vector: Vector): Vector {
  if (isLeaf(from)) return from.kind === to.kind ? vector : nullVector(to, vector.length);
  const targets = childTypes(to);
  return { ...vector, children: childTypes(from).map((child, i) => asUnited(child, targets[i], vector.children[i])) };
}

/** One vector, or several where offsets of 32 bits cannot span them all. */
export function joinVectors(type: Type, vectors: readonly Vector[]): Vector[] {
  try {
    return [concatVectors(type, vectors)];
  } catch (error) {
    if (!(error instanceof VectorOverflow)) throw error;
    const half = vectors.length >> 1;
    return [...joinVectors(type, vectors.slice(0, half)), ...joinVectors(type, vectors.slice(half))];
  }
}
