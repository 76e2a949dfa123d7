// The "features" of Hugging Face's datasets library. They alone say that a column holds images, or what its class
// labels are called, so what still fits is kept, and the other columns get the plain feature for their type.

import { isObject, type Json } from '../../base/json.js';
import { printRequired } from '../print.js';
import { type Field, isLeaf, type LeafType, type StructType, structOf, type Type } from '../types.js';

/** The dtypes that can stand for a type, the plainest first, where they are not just Inlay's name for it. */
function dtypesOf(type: LeafType): string[] {
  const name = printRequired(type);
  switch (type.kind) {
    case 'null':
    case 'bool':
    case 'int':
      return [type.kind === 'int' && type.duration ? `duration[${type.duration}]` : name];
    case 'float':
      return [`float${type.bits}`, name];
    case 'string':
      return ['string', 'large_string', 'string_view'];
    case 'bytes':
      return type.size ? [] : ['binary', 'large_binary', 'binary_view'];
    case 'date':
      return ['date32', 'date64'];
    case 'decimal':
      return [type.precision <= 38 ? 128 : 256, 256].map((bits) => `decimal${bits}(${type.precision}, ${type.scale})`);
    case 'time':
      return type.unit === 'ms' ? ['time32[ms]', 'time32[s]'] : [`time64[${type.unit}]`];
    case 'timestamp': {
      const units = type.unit === 'ms' ? ['ms', 's'] : [type.unit];
      return units.map((unit) => `timestamp[${unit}${type.local ? '' : ', tz=UTC'}]`);
    }
    default:
      return [];
  }
}

function leafFor(was: Json, type: LeafType): Json | undefined {
  if (was._type === 'ClassLabel' && type.kind === 'int') return was;
  const dtypes = dtypesOf(type);
  // Parquet keeps instants, so a timestamp in any zone is stored like one in UTC.
  if (was._type === 'Value' && dtypes.includes(String(was.dtype).replace(/tz=[^\]]*/, 'tz=UTC'))) return was;
  return dtypes.length > 0 ? { dtype: dtypes[0], _type: 'Value' } : undefined;
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

const printFields = (fields: Field[]): string => String(fields.map(({ name, type }) => `${name} ${type.kind}`).sort());

/** Whether a feature with a meaning of its own is stored as this type. */
function storesSpecial(was: Json, type: Type): boolean {
  const fields = type.kind === 'struct' ? type.fields : [];
  if (/^(Image|Audio|Video|Pdf|Nifti)$/.test(String(was._type)))
    return printFields(fields) === 'bytes bytes,path string';
  if (was._type === 'Translation' && Array.isArray(was.languages))
    return printFields(fields) === String(was.languages.map((language) => `${language} string`).sort());
  if (was._type === 'TranslationVariableLanguages') return printFields(fields) === 'language list,translation list';
  if (/^Array\dD$/.test(String(was._type))) {
    let [inner, depth] = [type, 0];
    for (; inner.kind === 'list'; depth++) inner = inner.element;
    return was._type === `Array${depth}D` && isLeaf(inner) && dtypesOf(inner).includes(String(was.dtype));
  }
  // A Sequence of a dictionary is stored as a dictionary of lists.
  if (was._type !== 'Sequence' || fields.length === 0) return false;
  const elements = fields.flatMap(({ name, type: list }) =>
    list.kind === 'list' ? [{ name, type: list.element }] : [],
  );
  return elements.length === fields.length && isSame(featureFor(was.feature, structOf(elements)), was.feature);
}

/** Undefined where the library has no feature for a part of `type`. */
function featureFor(described: unknown, type: Type): unknown {
  const was = isObject(described) ? described : {};
  if (storesSpecial(was, type)) return was;
  if (isLeaf(type)) return leafFor(was, type);
  if (type.kind === 'list') {
    const isNamedList = /^(Sequence|List|LargeList)$/.test(String(was._type));
    const feature = featureFor(Array.isArray(described) ? described[0] : was.feature, type.element);
    const isPlainStruct = isObject(feature) && !feature._type;
    return feature && (isNamedList && !(isPlainStruct && was._type === 'Sequence') ? { ...was, feature } : [feature]);
  }
  if (type.kind !== 'struct') return undefined;
  const entries = type.fields.map(({ name, type: own }) => [
    name,
    featureFor(Object.hasOwn(was, name) && was[name], own),
  ]);
  return entries.every(([, feature]) => feature) ? Object.fromEntries(entries) : undefined;
}

/**
 * Everything else under the key, such as the fingerprint of the library's cache, describes the old file's rows and is
 * dropped.
 */
export function huggingFaceFor({ info }: Json, type: StructType): Json | undefined {
  const features = isObject(info) && isObject(info.features) && featureFor(info.features, type);
  return features ? { info: { features } } : undefined;
}
