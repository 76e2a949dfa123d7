// Finds columns and nested fields by name, and cuts a table down to some of them.
import { InlayError } from '../errors.js';
import { heap, withScratch } from '../kernel/memory.js';
import { childName, type Field, type StructType, type Type } from '../schema/types.js';
import { show } from '../show.js';
import { noSuchColumn } from '../suggest.js';
import { validFlags, validityOfFlags } from './scratch.js';
import { makeVector, type Vector } from './vector.js';

/** A column, or a nested field as `['user', 'age']` or `'user.age'`. */
export type FieldName = string | readonly string[];
/** Which field to take of each struct on the way. Lists are passed through. */
type Path = number[];

function fieldsOf(type: Type): Field[] {
  return type.kind === 'list' ? fieldsOf(type.element) : type.kind === 'struct' ? type.fields : [];
}

function pathsNamed(type: Type, name: FieldName): Path[] {
  return fieldsOf(type).flatMap((field, i): Path[] => {
    const isStart = typeof name === 'string' ? `${name}.`.startsWith(`${field.name}.`) : name[0] === field.name;
    if (!isStart) return [];
    const own = typeof name === 'string' ? field.name.length : 1;
    if (name.length === own) return [[i]];
    return pathsNamed(field.type, name.slice(typeof name === 'string' ? own + 1 : own)).map((path) => [i, ...path]);
  });
}

function allNames(type: Type, parent?: string): string[] {
  return fieldsOf(type).flatMap(({ name, type }) => [
    childName(parent, name),
    ...allNames(type, childName(parent, name)),
  ]);
}

export function pathOf(type: StructType, name: FieldName): Path {
  if (typeof name !== 'string' && !(Array.isArray(name) && name.every((part) => typeof part === 'string'))) {
    throw new InlayError('invalid-option', `a column is named by text, or by an array of text, not ${show(name)}`);
  }
  const paths = pathsNamed(type, name);
  if (paths.length === 0) throw noSuchColumn(typeof name === 'string' ? name : name.join('.'), allNames(type));
  const path = paths.length === 1 ? paths[0] : paths.find((found) => found.length === 1);
  if (!path) throw new InlayError('invalid-option', `${show(name)} names several fields; give its parts as an array`);
  return path;
}

export interface Cut<T extends Type = Type> {
  type: T;
  cut(vector: Vector): Vector;
}

/** Keeps these fields, in the order of their first mention, inside their parents. */
export function keepPaths(type: Type, paths: Path[]): Cut {
  if (paths.some((path) => path.length === 0)) return { type, cut: (vector) => vector };
  if (type.kind === 'list') {
    const element = keepPaths(type.element, paths);
    return {
      type: { ...type, element: element.type },
      cut: (vector) => ({ ...vector, children: [element.cut(vector.children[0])] }),
    };
  }
  const { fields } = type as StructType;
  const below = new Map<number, Path[]>(paths.map(([index]) => [index, []]));
  for (const [index, ...rest] of paths) below.get(index)!.push(rest);
  const kept = [...below].map(([index, rest]) => ({ index, ...keepPaths(fields[index].type, rest) }));
  return {
    type: { ...(type as StructType), fields: kept.map(({ index, type }) => ({ ...fields[index], type })) },
    cut: (vector) => ({ ...vector, children: kept.map(({ index, cut }) => cut(vector.children[index])) }),
  };
}

/** `child`, and null too wherever `parent` is. */
export function withNullsOf(parent: Vector, child: Vector): Vector {
  if (parent.nullCount === 0 || child.nullCount === child.length) return child;
  const nulls = withScratch(() => {
    const [outer, inner] = [validFlags(parent), validFlags(child)];
    for (let i = 0; i < child.length; i++) heap[inner + i] &= heap[outer + i];
    return validityOfFlags(inner, child.length);
  });
  return makeVector(child.length, { ...child, ...nulls });
}

/** One field without the structs around it. It is null where one of them is, and stays inside any lists. */
export function liftPath(type: Type, path: Path, name?: string): Cut & { name: string } {
  if (path.length === 0) return { name: name!, type, cut: (vector) => vector };
  if (type.kind === 'list') {
    const element = liftPath(type.element, path, name);
    return {
      name: element.name,
      type: { ...type, element: element.type },
      cut: (vector) => ({ ...vector, children: [element.cut(vector.children[0])] }),
    };
  }
  const field = fieldsOf(type)[path[0]];
  const inner = liftPath(field.type, path.slice(1), childName(name, field.name));
  return {
    name: inner.name,
    type: type.nullable ? { ...inner.type, nullable: true } : inner.type,
    cut: (vector) => withNullsOf(vector, inner.cut(vector.children[path[0]])),
  };
}
