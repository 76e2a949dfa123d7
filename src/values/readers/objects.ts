// Structs as JavaScript objects: rows, and those within rows.
import { compile, compiledOr, literal } from '../../base/compile.js';
import type { Retention } from '../../base/v8-tuning.js';
import { underField } from '../../vector/relocate.js';
import { makeVector, type Vector } from '../../vector/vector.js';
import { type ValueReader, withNulls } from '../reader.js';
import { readBooleans, readNumbers } from './numbers.js';
import { entriesOf, readStrings } from './text.js';

/** Makes the objects of the slots from `start` to `end`, into `objects` from `at` on. */
export type ObjectMaker = (struct: Vector, start: number, end: number, objects: unknown[], at: number) => void;
/** The values of the field in that place. */
type FieldReader = (place: number) => ArrayLike<unknown>;
type Blank = () => Record<string, unknown>;
type Fill = (...args: [...Parameters<ObjectMaker>, read: FieldReader, entries: typeof entriesOf]) => void;

/** Code for more fields than this is too long for the runtime to optimise, so it does as little as it can. */
const MOST_DIRECT_FIELDS = 128;
/** V8 holds an object of more fields as a hash table, which a loop fills three times as fast as a literal. */
const MOST_LITERAL_FIELDS = 1020;

/**
 * Source text that prepares field `n`, gives its value, and loads its validity for 8 slots. The commonest kinds need no
 * array of their values.
 */
function sourceOf(reader: ValueReader | undefined, n: number): [setUp: string, value: string, bits?: string] {
  const buffers = `{values:v${n},validity:n${n}}=children[${n}]`;
  const bits = `const b${n}=n${n}===null?255:n${n}[byte];`;
  const ifValid = (value: string): string => `b${n}&bit?${value}:null`;
  if (reader === readNumbers) return [buffers, ifValid(`v${n}[slot]`), bits];
  if (reader === readBooleans) return [buffers, ifValid(`(v${n}[byte]&bit)>0`), bits];
  if (reader !== readStrings) return [`c${n}=read(${n})`, `c${n}[slot-start]`];
  return [
    `${buffers},e${n}=entries(children[${n}],end-start),c${n}=e${n}?null:read(${n})`,
    ifValid(`c${n}!==null?c${n}[slot-start]:e${n}[v${n}[slot]]`),
    bits,
  ];
}

/** The values are made before their object, which then needs no placeholders and no write barriers. */
function fillSource(names: string[], readers: ValueReader[], retention: Retention): string {
  const fields = readers.map((reader, n) => sourceOf(names.length > MOST_DIRECT_FIELDS ? undefined : reader, n));
  return `/*${retention}*/const {children}=struct;${fields.map(([setUp]) => `const ${setUp};`).join('')}
for(let slot=start|0;slot<end;){const byte=slot>>3;${fields.map(([, , bits]) => bits).join('')}
for(let bit=1<<(slot&7);bit<256&&slot<end;bit<<=1,slot++){${fields.map(([, value], n) => `const x${n}=${value};`).join('')}
objects[at++]={${names.map((name, n) => `${literal(name)}:x${n}`)}}}}`;
}

function literalFill(names: string[], readers: ValueReader[], retention: Retention): Fill {
  const kinds = readers.map((reader) => [readNumbers, readBooleans, readStrings].indexOf(reader));
  return compiledOr<Parameters<Fill>>(
    'struct,start,end,objects,at,read,entries',
    [JSON.stringify([retention, kinds, names]), () => fillSource(names, readers, retention)],
    plainFill(names),
    (_, start, end) => (end - start) * names.length,
  );
}

const nullsOf = (names: string[]): string => `{${names.map((name) => `${literal(name)}:null`)}}`;

function fillFor(names: string[], readers: ValueReader[], retention: Retention): Fill {
  // In a literal this key must be computed, and V8 then adds the later keys one by one, in quadratic time.
  if (names.includes('__proto__')) return plainFill(names);
  if (names.length <= MOST_LITERAL_FIELDS) return literalFill(names, readers, retention);
  return plainFill(names, compile('', `return ${nullsOf(names)}`));
}

export function objectMaker(names: string[], readers: ValueReader[], retention: Retention): ObjectMaker {
  const fill = fillFor(names, readers, retention);
  return (struct, start, end, objects, at) =>
    fill(struct, start, end, objects, at, (n) => readField(names[n], readers[n], struct, n, start, end), entriesOf);
}

/** The first keys get a statement each: one that always sees the same key runs several times as fast. */
function fillByName(
  names: string[],
  blank: Blank,
  columns: ArrayLike<unknown>[],
  count: number,
  objects: unknown[],
  at: number,
): void {
  const [k0, k1, k2, k3, k4, k5, k6, k7] = names;
  const [c0, c1, c2, c3, c4, c5, c6, c7] = columns;
  const { length } = names;
  for (let i = 0; i < count; i++) {
    const object = blank();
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
}

/** Copies an object that has every key, or gets one from `blank`, and fills it in. */
function plainFill(names: string[], blank?: Blank): Fill {
  let template: Record<string, unknown>;
  // JSON gives a compact object, in which even `__proto__` is an own key.
  const copy: Blank = () => ({ ...(template ??= JSON.parse(nullsOf(names))) });
  return (_, start, end, objects, at, read) =>
    fillByName(
      names,
      blank ?? copy,
      names.map((_, place) => read(place)),
      end - start,
      objects,
      at,
    );
}

export function readField(
  name: string,
  read: ValueReader,
  struct: Vector,
  place: number,
  start: number,
  end: number,
): ArrayLike<unknown> {
  const child = struct.children[place];
  // A required field has only placeholders below a null struct, and they may be no value of its type.
  const { nullCount, validity } = child.nullCount === 0 ? struct : child;
  try {
    return read(
      nullCount === child.nullCount ? child : makeVector(child.length, { ...child, nullCount, validity }),
      start,
      end,
    );
  } catch (error) {
    throw underField(error, name);
  }
}

export function structReader(names: string[], readers: ValueReader[], retention: Retention): ValueReader {
  const makeObjects = objectMaker(names, readers, retention);
  return (vector, start, end) => {
    const objects = new Array(end - start);
    makeObjects(vector, start, end, objects, 0);
    return withNulls(objects, vector, start);
  };
}
