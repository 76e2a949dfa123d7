// Names nested fields, and narrows a schema to some of them. A path passes through lists and maps unnamed.
import { InlayError } from '../base/errors.js';
import { show } from '../base/show.js';
import { noSuchColumn } from '../base/suggest.js';
import { childName, type Field, isList, type StructType, structOf, type Type } from './types.js';

/** A column's name, names joined by dots, or an array of names. */
export type ColumnPath = string | readonly string[];

/** The fields that a path can name next. */
export function fieldsOf(type: Type): Field[] {
  return isList(type) ? fieldsOf(type.element) : type.kind === 'struct' ? type.fields : [];
}

const byName = new WeakMap<Field[], Map<string, Field>>();

/** Uses a cached map, as thousands of columns may each be looked up among thousands. */
function fieldNamed(type: Type, name: string): Field | undefined {
  const fields = fieldsOf(type);
  if (!byName.has(fields)) byName.set(fields, new Map(fields.map((field) => [field.name, field])));
  return byName.get(fields)!.get(name);
}

export function dottedNames(type: Type, parent?: string): string[] {
  return fieldsOf(type).flatMap((field) => {
    const name = childName(parent, field.name);
    return [name, ...dottedNames(field.type, name)];
  });
}

function readingsOf(type: Type, dotted: string): string[][] {
  return fieldsOf(type).flatMap(({ name, type: child }) => {
    if (name === dotted) return [[name]];
    const isBelow = dotted[name.length] === '.' && dotted.startsWith(name);
    return isBelow ? readingsOf(child, dotted.slice(name.length + 1)).map((rest) => [name, ...rest]) : [];
  });
}

/** The field names along a path. A column's own name wins over any other reading of its dots. */
export function resolvePath(root: StructType, path: ColumnPath, file?: string): string[] {
  if (typeof path === 'string') {
    if (fieldNamed(root, path)) return [path];
    const readings = readingsOf(root, path);
    if (readings.length === 1) return readings[0];
    if (readings.length === 0) throw noSuchColumn(path, dottedNames(root), file);
    const choices = readings.map((reading) => JSON.stringify(reading)).join(' or ');
    throw new InlayError('invalid-option', `${show(path)} could be ${choices}; give the one you mean as an array`, {
      file,
    });
  }
  if (!Array.isArray(path) || path.length === 0 || path.some((name) => typeof name !== 'string')) {
    throw new InlayError('invalid-option', `a column is named by text or an array of names, not by ${show(path)}`);
  }
  let type: Type | undefined = root;
  for (const name of path) {
    type = fieldNamed(type, name)?.type;
    if (!type) throw noSuchColumn(path.join('.'), dottedNames(root), file);
  }
  return [...path];
}

/** Only the fields on resolved paths, in the order of the paths. A map keeps its keys and values. */
export function narrowed<T extends Type>(type: T, paths: readonly string[][]): T {
  if (paths.some((path) => path.length === 0)) return type;
  if (isList(type)) {
    if (type.kind === 'list') return { ...type, element: narrowed(type.element, paths) };
    const values = paths.filter(([name]) => name === 'value');
    return { ...type, element: narrowed(type.element, [['key'], ...(values.length > 0 ? values : [['value']])]) };
  }
  const rests = new Map<string, string[][]>();
  for (const [name, ...rest] of paths) rests.set(name, [...(rests.get(name) ?? []), rest]);
  const fields = [...rests].map(([name, below]) => ({
    ...fieldNamed(type, name)!,
    type: narrowed(fieldNamed(type, name)!.type, below),
  }));
  return { ...type, fields };
}

/** The type with some fields, named as `types` names them, given other types. Under `needsAll`, it must have each. */
export function withTypes(type: StructType, types: StructType, needsAll = true): StructType {
  if (types.fields.length === 0 && type.kind === 'struct' && !type.nullable) return type;
  const unused = new Map(types.fields.map((field) => [field.name, field.type]));
  const seen: string[] = [];
  function change(inner: Type, parent: string | undefined): Type {
    if (isList(inner)) return { ...inner, element: change(inner.element, parent) };
    if (inner.kind !== 'struct') return inner;
    const fields = inner.fields.map((field) => {
      const name = childName(parent, field.name);
      const given = unused.get(name);
      seen.push(name);
      unused.delete(name);
      return { ...field, type: given ?? change(field.type, name) };
    });
    return { ...inner, fields };
  }
  const { fields } = change(type, undefined) as StructType;
  if (needsAll) for (const name of unused.keys()) throw noSuchColumn(name, seen);
  return structOf(fields);
}

/** Whether a dotted name is that of the column, or of a field inside it. */
export const isWithin = (path: string, column: string): boolean => `${path}.`.startsWith(`${column}.`);
