// Lists, maps and structs as JavaScript values.
import { compiledOr, literal, setOwn } from '../../compile.js';
import { atOuterSlot, underField } from '../relocate.js';
import { isValid, makeVector, slotAt, type Vector } from '../vector.js';
import { type ValueReader, withNulls } from './reader.js';

type Columns = ArrayLike<unknown>[];
/** Makes `count` objects from columns, into `objects` from `at` on. */
export type ObjectMaker = (columns: Columns, count: number, objects: unknown[], at: number) => void;

/**
 * The runtime learns for each object literal whether its objects live long, and then allocates them accordingly.
 * So objects that are all `kept` come from another copy of the code than those that stream past.
 */
export function objectMaker(names: string[], kept: boolean): ObjectMaker {
  const properties = names.map((name, i) => `${name === '__proto__' ? `[${literal(name)}]` : literal(name)}:c${i}[i]`);
  const source = `// ${kept ? 'kept' : 'streamed'}
    ${names.map((_, i) => `const c${i} = columns[${i}];`).join('')}
    for (let i = 0; i < count; i++) objects[at + i] = {${properties}};`;
  return compiledOr('columns, count, objects, at', source, plainMaker(names), (_, count) => count * names.length);
}

/**
 * Copies an object that has every key, and fills it in. The first keys get a statement each,
 * because one that always sees the same key runs several times as fast as one that sees them all.
 */
function plainMaker(names: string[]): ObjectMaker {
  const [k0, k1, k2, k3, k4, k5, k6, k7] = names;
  const { length } = names;
  let template: Record<string, unknown>;
  return (columns, count, objects, at) => {
    // JSON gives a compact object, in which even `__proto__` is an own key.
    template ??= JSON.parse(`{${names.map((name) => `${literal(name)}:null`)}}`);
    const [c0, c1, c2, c3, c4, c5, c6, c7] = columns;
    for (let i = 0; i < count; i++) {
      const object = { ...template };
      if (length > 0) object[k0] = c0[i];
      if (length > 1) object[k1] = c1[i];
      if (length > 2) object[k2] = c2[i];
      if (length > 3) object[k3] = c3[i];
      if (length > 4) object[k4] = c4[i];
      if (length > 5) object[k5] = c5[i];
      if (length > 6) object[k6] = c6[i];
      if (length > 7) object[k7] = c7[i];
      for (let field = 8; field < length; field++) object[names[field]] = columns[field][i];
      objects[at + i] = object;
    }
  };
}

/** The values of each field of a struct. */
export function readFields(
  names: string[],
  readers: ValueReader[],
  struct: Vector,
  start: number,
  end: number,
): Columns {
  return readers.map((read, i) => {
    const child = struct.children[i];
    // A required field has only placeholders below a null struct, and they may be no value of its type.
    const { nullCount, validity } = child.nullCount === 0 ? struct : child;
    try {
      return read(
        nullCount === child.nullCount ? child : makeVector(child.length, { ...child, nullCount, validity }),
        start,
        end,
      );
    } catch (error) {
      throw underField(error, names[i]);
    }
  });
}

export function structReader(names: string[], readers: ValueReader[], kept: boolean): ValueReader {
  const makeObjects = objectMaker(names, kept);
  return (vector, start, end) => {
    const objects = new Array(end - start);
    makeObjects(readFields(names, readers, vector, start, end), end - start, objects, 0);
    return withNulls(objects, vector, start);
  };
}

function readElements<T>(
  list: Vector,
  start: number,
  end: number,
  read: (child: Vector, from: number, to: number) => T,
): T {
  const offsets = list.offsets!;
  try {
    return read(list.children[0], offsets[start], offsets[end]);
  } catch (error) {
    throw atOuterSlot(error, (element) => slotAt(offsets, element));
  }
}

export function listReader(readElement: ValueReader): ValueReader {
  return (vector, start, end) => {
    const offsets = vector.offsets!;
    const elements = readElements(vector, start, end, readElement);
    const lists = new Array(end - start);
    for (let slot = start, base = offsets[start]; slot < end; slot++) {
      const first = offsets[slot] - base;
      const length = offsets[slot + 1] - offsets[slot];
      if (!isValid(vector, slot)) lists[slot - start] = null;
      else if (Array.isArray(elements)) lists[slot - start] = elements.slice(first, first + length);
      else {
        const list = new Array(length);
        for (let i = 0; i < length; i++) list[i] = elements[first + i];
        lists[slot - start] = list;
      }
    }
    return lists;
  };
}

function toMap([keys, values]: Columns, from: number, to: number): Map<unknown, unknown> {
  const map = new Map();
  for (let i = from; i < to; i++) map.set(keys[i], values[i]);
  return map;
}

function toObject(entries: Columns, from: number, to: number): object {
  const [keys, values] = entries;
  const object = {};
  for (let i = from; i < to; i++) {
    // Only a Map can tell a null key from the text "null".
    if (keys[i] === null) return toMap(entries, from, to);
    setOwn(object, keys[i] as string, values[i]);
  }
  return object;
}

export function mapReader(readers: ValueReader[], hasTextKeys: boolean): ValueReader {
  const make = hasTextKeys ? toObject : toMap;
  return (vector, start, end) => {
    const offsets = vector.offsets!;
    const entries = readElements(vector, start, end, (child, from, to) =>
      readFields(['key', 'value'], readers, child, from, to),
    );
    const maps = new Array(end - start);
    for (let slot = start, base = offsets[start]; slot < end; slot++) {
      maps[slot - start] = isValid(vector, slot) ? make(entries, offsets[slot] - base, offsets[slot + 1] - base) : null;
    }
    return maps;
  };
}
