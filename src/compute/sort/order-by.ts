// The `orderBy` option, resolved against the columns of a type.

import { InlayError } from '../../base/errors.js';
import { isObject } from '../../base/json.js';
import { aBoolean, type Check, expecting, optionsOf } from '../../base/options.js';
import { type ColumnPath, resolvePath } from '../../schema/paths.js';
import { printRequired } from '../../schema/print.js';
import { isList, type StructType, type Type } from '../../schema/types.js';
import { extractField } from '../../vector/fields.js';
import { hasOrder } from '../compare/order.js';

/** A column's name alone means ascending, with nulls last. */
export type SortKey<Name = string> =
  Name | { column: Name | readonly string[]; descending?: boolean; nullsFirst?: boolean };

/** One key, or several: each settles the ties of those before it. */
export type OrderBy<Name = string> = SortKey<Name> | readonly SortKey<Name>[];

/** A key that names a column with an order. It is plain data, so it can cross to a worker. */
export interface SortField {
  path: string[];
  type: Type;
  descending: boolean;
  nullsFirst: boolean;
}

const aName = /* @__PURE__ */ expecting(
  "a column's name",
  (value) => typeof value === 'string' || Array.isArray(value),
);
const aKey = /* @__PURE__ */ expecting(
  "a column's name or { column, descending, nullsFirst }, or an array of those",
  (value) => typeof value === 'string' || isObject(value),
);

/** Checks the form of `orderBy` or `sortedBy`. */
export const someSortKeys: Check = (keys, name) => {
  for (const key of [keys].flat()) {
    aKey(key, name);
    if (typeof key === 'string') continue;
    optionsOf({ column: aName, descending: aBoolean, nullsFirst: aBoolean })(key, name);
    aName((key as { column: unknown }).column, `${name}.column`);
  }
};

export interface FullSortKey {
  column: ColumnPath;
  descending: boolean;
  nullsFirst: boolean;
}

export function keyOfField({ path, descending, nullsFirst }: SortField): FullSortKey {
  return { column: path, descending, nullsFirst };
}

export function spelledOut(orderBy: OrderBy): FullSortKey[] {
  return ([orderBy].flat() as SortKey[]).map((key) => {
    const { column, descending = false, nullsFirst = false } = typeof key === 'string' ? { column: key } : key;
    return { column, descending, nullsFirst };
  });
}

/** Throws for a name that is not a column, or for a column without an order. `use` is for that message. */
export function sortFieldsOf(root: StructType, orderBy: OrderBy, file?: string, use = 'sort'): SortField[] {
  someSortKeys(orderBy, 'orderBy');
  return spelledOut(orderBy).map(({ column, descending, nullsFirst }) => {
    const path = resolvePath(root, column, file);
    const { type } = extractField(root, path);
    if (hasOrder(type)) return { path, type, descending, nullsFirst };
    const name = path.join('.');
    const what = isList(type) ? 'a list or map' : type.kind === 'struct' ? 'a struct' : printRequired(type);
    const field = type.kind === 'struct' && type.fields.find((inner) => hasOrder(inner.type));
    const hint = field ? `; name one of its fields, such as ${JSON.stringify(`${name}.${field.name}`)}` : '';
    throw new InlayError('invalid-option', `cannot ${use} by it, as ${what} has no order${hint}`, {
      file,
      column: name,
    });
  });
}
