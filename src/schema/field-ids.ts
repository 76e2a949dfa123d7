// Table formats know a column by its field id, so that it can be renamed without rewriting files. Giving a file's fields
// the table's names lets the rest of a scan match them by name.

import type { ColumnNode, FileSchema, Leaf } from './columns.js';
import { scalarEquals } from './equals.js';
import {
  childName,
  type Field,
  isLeaf,
  isList,
  isNumber,
  type LeafType,
  type StructType,
  type Type,
  UNIT_PLACES,
} from './types.js';

/** Finds the stored field that a table's field stands for. */
export type FieldMatcher = (wanted: Field, stored: readonly Field[]) => Field | undefined;

/** By name only where the file has no ids at that level. */
const byFieldId: FieldMatcher = ({ id, name }, stored) =>
  stored.some((field) => field.id !== undefined)
    ? stored.find((field) => field.id === id)
    : stored.find((field) => field.name === name);

/** A stored field that the table has dropped gets a name that no table can have, as another may have taken its own. */
const droppedName = (place: number): string => `\0${place}`;

/** Gives a function that restates a file's schema in the names of `table`. Files that share a schema still do. */
export function fieldMapping(table: StructType, match: FieldMatcher = byFieldId): (stored: FileSchema) => FileSchema {
  const known = new WeakMap<FileSchema, FileSchema>();
  return (stored) => {
    if (!known.has(stored)) {
      const leaves = [...stored.leaves];
      const root = renamed(stored.root, table, match, leaves);
      known.set(stored, { type: root.type as StructType, root, leaves });
    }
    return known.get(stored)!;
  };
}

/** Whether one type is plain bytes, and the other only gives those bytes a meaning. */
function holdsSameBytes(one: LeafType, other: LeafType): boolean {
  const [plain, { kind }] = one.kind === 'bytes' ? [one, other] : [other, one];
  if (plain.kind !== 'bytes') return false;
  return plain.size === undefined ? /^(string|geometry|geography)$/.test(kind) : plain.size === 16 && kind === 'uuid';
}

/** The table tells what a column means. Writers may leave out its annotation, or store it in another unit or width. */
function restated(own: LeafType, wanted: LeafType): LeafType {
  const { nullable } = own;
  if (own.kind !== wanted.kind && holdsSameBytes(own, wanted)) return { ...wanted, nullable };
  if (wanted.kind === 'timestamp') {
    if (own.kind === 'date' || own.kind === 'int96') return { ...own, promotedTo: wanted };
    if (own.kind !== 'timestamp') return own;
    const isFiner = UNIT_PLACES[own.unit] > UNIT_PLACES[wanted.unit];
    return { ...own, local: wanted.local, ...(isFiner && { promotedTo: wanted }) };
  }
  return isNumber(own) && own.kind === wanted.kind && !scalarEquals(own, wanted) ? { ...own, promotedTo: wanted } : own;
}

function renamed(
  node: ColumnNode,
  wanted: Type,
  match: FieldMatcher,
  leaves: Leaf[],
  name?: string,
  isEntry = false,
): ColumnNode {
  const { type, leaf } = node;
  if (leaf) {
    const own = isLeaf(wanted) ? restated(leaf.type, wanted) : leaf.type;
    return { ...node, type: own, leaf: (leaves[leaf.index] = { ...leaf, type: own, name: name! }) };
  }
  // Spark stores a variant without its annotation.
  if (type.kind === 'struct' && wanted.kind === 'variant') return { ...node, type: { ...type, kind: 'variant' } };
  if (isList(type) && isList(wanted)) {
    const element = renamed(node.children[0], wanted.element, match, leaves, name, type.kind === 'map');
    return { type: { ...type, element: element.type }, children: [element] };
  }
  if (type.kind !== 'struct' || wanted.kind !== 'struct') return node;
  // The key and the value of a map's entry are known by their places. A field of the null type reads nothing.
  const storedFor = (field: Field, place: number): Field | undefined =>
    isEntry ? type.fields[place] : field.type.kind === 'null' ? undefined : match(field, type.fields);
  const targets = new Map(wanted.fields.map((field, place) => [storedFor(field, place), field]));
  const children = type.fields.map((field, i) => {
    const target = targets.get(field);
    return target
      ? renamed(node.children[i], target.type, match, leaves, childName(name, target.name))
      : node.children[i];
  });
  const fields = type.fields.map((field, i) => ({
    ...field,
    name: targets.get(field)?.name ?? droppedName(i),
    type: children[i].type,
  }));
  return { type: { ...type, fields }, children };
}
