// Keeps what a footer says of a column from readers who have the footer but not the column's key.
import { expectBadInput } from '../../base/errors.js';
import { isObject, parseJsonObject } from '../../base/json.js';
import type { ColumnMetaData, SortingColumn } from '../../metadata/footer.js';

type KeyValues = Readonly<Record<string, string>>;

/** Only what a reader needs to pass over the chunk. */
export function bareMetadata(meta: ColumnMetaData): ColumnMetaData {
  const { physical, encodings, path, codec, numValues, uncompressedSize, compressedSize } = meta;
  const { dataPageOffset, dictionaryPageOffset } = meta;
  return {
    physical,
    encodings,
    path,
    codec,
    numValues,
    uncompressedSize,
    compressedSize,
    dataPageOffset,
    dictionaryPageOffset,
  };
}

/** The sorting columns before the first hidden one. */
export function openOrder(order: SortingColumn[] | undefined, isHidden: boolean[]): SortingColumn[] | undefined {
  const first = order?.findIndex(({ column }) => isHidden[column]) ?? -1;
  return first < 0 ? order : first > 0 ? order!.slice(0, first) : undefined;
}

/** Undefined for an entry that cannot be understood, and so may say anything. */
function geoWithout(text: string, isHidden: (column: string) => boolean): string | undefined {
  const geo = parseJsonObject(text);
  if (!isObject(geo?.columns)) return undefined;
  const hidden = Object.entries(geo.columns).flatMap(([name, column]) => (isHidden(name) ? [column] : []));
  if (!hidden.every(isObject)) return undefined;
  for (const column of hidden) Object.assign(column, { bbox: undefined, geometry_types: [] });
  try {
    return JSON.stringify(geo);
  } catch (error) {
    // It is nested past the stack's depth.
    expectBadInput(error);
    return undefined;
  }
}

/**
 * Without the boxes and kinds of hidden geometries, and without what Arrow and pandas said, unless it is `given`:
 * that counts categories, has the range of an index, and holds copies of other entries.
 */
export function openKeyValues(keyValues: KeyValues, hidden: string[], given: KeyValues = {}): KeyValues {
  if (hidden.length === 0) return keyValues;
  const geo = keyValues.geo && geoWithout(keyValues.geo, (column) => hidden.includes(column));
  const entries = Object.entries({ ...keyValues, geo, pandas: given.pandas, 'ARROW:schema': given['ARROW:schema'] });
  return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
}

/** For the rows of an encrypted file. A writer works out the boxes and kinds again, and Arrow's schema holds a copy of them. */
export function withoutExtents(keyValues: KeyValues): KeyValues {
  const { geo, 'ARROW:schema': _, ...others } = keyValues;
  if (geo === undefined) return keyValues;
  const bare = geoWithout(geo, () => true);
  return bare === undefined ? others : { ...others, geo: bare };
}
