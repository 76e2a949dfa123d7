// Prints the type notation.
import { lazyPattern } from '../base/lazy-pattern.js';
import { shreddingOf } from './shredding.js';
import { entryTypes, type Field, type StructType, type Type } from './types.js';

/** Edge interpolations of a geography, by their number in the format. */
export const EDGE_ALGORITHMS = ['spherical', 'vincenty', 'thomas', 'andoyer', 'karney'];

const FLOAT_NAMES = { 16: 'float16', 32: 'float', 64: 'double' };

/** A duration prints as the int64 that stores it, unless `withUnits` is set. */
export function printType(type: Type, withUnits = false): string {
  const text = printRequired(type, withUnits);
  if (!type.nullable || type.kind === 'null') return text;
  return /^(\[\]|\{\}.)/.test(text) ? `(${text})|null` : `${text}|null`;
}

/** The type without its own `|null`. */
export function printRequired(type: Type, withUnits = false): string {
  switch (type.kind) {
    case 'int':
      if (withUnits && type.duration) return `duration(${type.duration})`;
      return `${type.signed ? '' : 'u'}int${type.bits}`;
    case 'float':
      return FLOAT_NAMES[type.bits];
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'bytes':
      return type.size === undefined ? 'bytes' : `bytes(${type.size})`;
    case 'time':
      return `time(${type.unit})`;
    case 'timestamp':
      if (type.local) return `timestamp(${type.unit},local)`;
      return type.unit === 'ms' ? 'timestamp' : `timestamp(${type.unit})`;
    case 'geometry':
    case 'geography': {
      const parameters = [
        type.crs !== undefined && JSON.stringify(type.crs),
        type.algorithm && EDGE_ALGORITHMS[type.algorithm],
      ];
      return parameters.some(Boolean) ? `${type.kind}(${parameters.filter(Boolean).join(',')})` : type.kind;
    }
    case 'variant': {
      const by = shreddingOf(type);
      return by.kind === 'variant' ? 'variant' : `variant(${printType(by)})`;
    }
    case 'list':
      return `[]${printType(type.element, withUnits)}`;
    case 'map': {
      const [key, value] = entryTypes(type).map((part) => printType(part, withUnits));
      return key === 'string' ? `{}${value}` : `map(${key}, ${value})`;
    }
    case 'struct':
      return type.fields.length === 0
        ? '{}'
        : `{ ${type.fields.map((field) => printField(field, withUnits)).join(', ')} }`;
    default:
      return type.kind;
  }
}

const bareName = /* @__PURE__ */ lazyPattern('^[\\p{L}_][\\p{L}\\p{N}_]*$', 'u');

function printField({ name, type }: Field, withUnits: boolean): string {
  return `${bareName(name).test(name) ? name : JSON.stringify(name)}: ${printType(type, withUnits)}`;
}

/** A whole schema, one column a line. */
export function printSchema({ fields }: StructType, withUnits = false): string {
  return fields.length === 0 ? '{}' : `{\n${fields.map((field) => `  ${printField(field, withUnits)}`).join(',\n')}\n}`;
}
