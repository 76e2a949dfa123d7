// Describes a Thrift structure once, for reading, for writing and for its TypeScript type.

import { compile } from '../base/compile.js';
import { corrupt } from '../base/errors.js';
import { emptied, keepSpecimen } from '../base/v8-tuning.js';
import { type FieldIds, pickFields, routesTo } from './picked-fields.js';
import { ThriftReader, Wire } from './thrift-reader.js';
import type { Writable } from './thrift-writer.js';

export interface ThriftType<T> extends Writable<T>, FieldIds {
  read(reader: ThriftReader): T;
}
export type ValueOf<S> = S extends ThriftType<infer T> ? T : never;

export function decode<T>(shape: ThriftType<T>, bytes: Uint8Array): T {
  return shape.read(new ThriftReader(bytes));
}

const integer = (wire: number): ThriftType<number> => ({
  wire,
  read: (reader) => reader.integer(),
  write: (writer, value) => writer.integer(value),
});
export const i16 = integer(Wire.i16);
export const i32 = integer(Wire.i32);
export const i64 = integer(Wire.i64);

export const i8: ThriftType<number> = {
  wire: Wire.byte,
  read: (reader) => (reader.byte() << 24) >> 24,
  write: (writer, value) => writer.byte(value),
};

/** As a list's element. As a field, its value is in the field's header. */
export const bool: ThriftType<boolean> = {
  wire: Wire.true,
  read: (reader) => reader.byte() === Wire.true,
  write: (writer, value) => writer.byte(value ? Wire.true : Wire.false),
};

export const double: ThriftType<number> = {
  wire: Wire.double,
  read: (reader) => new DataView(reader.bytes.buffer, reader.bytes.byteOffset).getFloat64(reader.advance(8), true),
  write: (writer, value) => writer.raw(new Uint8Array(Float64Array.of(value).buffer)),
};

/** Reads as a view of the input. */
export const binary: ThriftType<Uint8Array> = {
  wire: Wire.binary,
  read: (reader) => reader.binary(),
  write: (writer, value) => writer.binary(value),
};

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
export const text: ThriftType<string> = {
  wire: Wire.binary,
  read: (reader) => decoder.decode(reader.binary()),
  write: (writer, value) => writer.text(value),
};

export function list<T>(element: ThriftType<T>): ThriftType<T[]> {
  return {
    wire: Wire.list,
    read(reader) {
      const length = reader.listLength(reader.byte());
      // An array that grows takes room for 17, and a wide footer has thousands of short lists.
      const values = new Array<T>(Math.min(length, 16));
      for (let i = 0; i < length; i++) values[i] = element.read(reader);
      return values;
    },
    write: (writer, values) => writer.list(element, values),
  };
}

/** Marks a field that decoding does not need. A reader with `isBrief` skips it, and gives `absent`. */
export function detail<T>(shape: ThriftType<T>, absent?: T): ThriftType<T> {
  const read = (reader: ThriftReader): T => {
    if (!reader.isBrief) return shape.read(reader);
    reader.skip(shape.wire);
    return absent!;
  };
  return { ...shape, read };
}

/** A list whose elements may be decoded on demand. An array fits this interface too. */
export interface LazyList<T> extends Iterable<T> {
  readonly length: number;
  /** With `isBrief`, details may be left out. */
  at(index: number, isBrief?: boolean): T | undefined;
  /** For a long list, the picked fields of each structure in turn: NaN where absent, and Infinity where no integer. */
  readonly picked?: Float64Array;
}

/** JavaScript skips a shorter list in less time than the kernel takes to compile. */
const LONG_LIST = 64;
/** A list with fewer bytes than this for each structure holds no real ones, and its picked fields would take many times its size. */
const LEAST_STRUCT_BYTES = 16;

class EncodedList<T> implements LazyList<T> {
  readonly length: number;
  readonly picked: Float64Array | undefined;
  private readonly bytes: Uint8Array;
  private readonly start: number;
  private readonly offsets: ArrayLike<number>;

  constructor(
    private readonly element: ThriftType<T>,
    reader: ThriftReader,
    routes?: () => Int8Array,
  ) {
    const length = reader.listLength(reader.byte());
    const start = reader.at;
    const isLong = length >= LONG_LIST && length * LEAST_STRUCT_BYTES <= reader.end - start;
    // A browser may not have fetched the kernel yet.
    const found = routes && isLong ? pickFields?.(reader, length, routes()) : undefined;
    const offsets: number[] = [];
    for (let i = 0; !found && i < length; i++) {
      offsets.push(reader.at - start);
      reader.skip(Wire.struct);
    }
    this.bytes = reader.bytes;
    this.length = length;
    this.start = start;
    this.offsets = found?.offsets ?? offsets;
    this.picked = found?.numbers;
  }

  at(index: number, isBrief?: boolean): T | undefined {
    if (index >= this.length) return undefined;
    return this.element.read(new ThriftReader(this.bytes, this.start + this.offsets[index], undefined, isBrief));
  }

  *[Symbol.iterator](): Iterator<T> {
    for (let i = 0; i < this.length; i++) yield this.at(i)!;
  }
}

/**
 * A list of structures, each decoded anew whenever it is asked for. `picks` names integer fields to extract beforehand.
 */
export function lazyList<T>(element: ThriftType<T>, picks?: readonly string[]): ThriftType<LazyList<T>> {
  let table: Int8Array | undefined;
  const routes = picks && (() => (table ??= routesTo(element, picks)));
  return {
    wire: Wire.list,
    read: (reader) => new EncodedList(element, reader, routes),
    write: (writer, values) => writer.list(element, [...values]),
  };
}

// biome-ignore lint/suspicious/noExplicitAny: a shape both takes and gives its value, so no other type covers them all
type Fields = Record<string, readonly [id: number, shape: ThriftType<any>]>;
type StructOf<Required extends Fields, Optional extends Fields> = {
  [Name in keyof Required]: ValueOf<Required[Name][1]>;
} & { [Name in keyof Optional]?: ValueOf<Optional[Name][1]> };

/** Integers of all widths have one form, and some writers name the wrong width. */
function accepts(shape: ThriftType<unknown>, wire: number): boolean {
  if (shape.wire >= Wire.i16 && shape.wire <= Wire.i64) return wire >= Wire.i16 && wire <= Wire.i64;
  return wire === shape.wire || (shape === bool && wire === Wire.false);
}

/** A structure that is read this often gets code of its own, which is three times as fast. */
const WORTH_COMPILING = 400;
/**
 * Each set of optional fields has its own hidden class, so one read in this many is kept alive (see base/v8-tuning.ts).
 */
const SPECIMEN_READS = 127;
const MOST_SPECIMENS = 16;
type CompiledReader = (reader: ThriftReader, shapes: ThriftType<unknown>[], lacks: (name: string) => Error) => unknown;

function compileReader(
  names: string[],
  shapes: ThriftType<unknown>[],
  required: string[],
  last?: number,
): CompiledReader | undefined {
  const cases = names.flatMap((name, id) => {
    const wires = Object.values(Wire).filter((wire) => accepts(shapes[id], wire));
    const value = shapes[id] === bool ? `wire === ${Wire.true}` : `shapes[${id}].read(reader)`;
    return `${wires.map((wire) => `case ${id * 16 + wire}:`).join('')} value.${name} = ${value}; break;`;
  });
  return compile(
    'reader, shapes, lacks',
    `const value = {${required.map((name) => `${name}: undefined`)}};
    for (let id = 0, header = reader.byte(); (header & 15) !== 0; header = reader.byte()) {
      id = header < 16 ? reader.integer() : id + (header >> 4);
      const wire = header & 15;
      switch (id * 16 + wire) { ${cases.join('')} default: reader.skip(wire); }
      if (id === ${last}) break;
    }
    ${required.map((name) => `if (value.${name} === undefined) throw lacks('${name}');`).join('')}
    return value;`,
  );
}

/**
 * A structure or a union. Fields that are unknown, or of another kind than expected, are skipped.
 * With `last`, reading stops after the field of that id.
 */
export function struct<Required extends Fields, Optional extends Fields = Record<never, never>>(
  title: string,
  required: Required,
  optional?: Optional,
  last?: number,
): ThriftType<StructOf<Required, Optional>> {
  const names: string[] = [];
  const shapes: ThriftType<unknown>[] = [];
  const fields = { ...required, ...optional };
  for (const [name, [id, shape]] of Object.entries<Fields[string]>(fields)) {
    names[id] = name;
    shapes[id] = shape;
  }
  const requiredNames = Object.keys(required);
  const lacks = (name: string): Error => corrupt(`${title} lacks its field ${name}`);
  const specimens = new Map<string, object>();
  let reads = 0;
  let readCompiled: CompiledReader | undefined;
  return {
    wire: Wire.struct,
    fields,
    read(reader) {
      reads++;
      if (readCompiled && reads % SPECIMEN_READS === 0) {
        const { at } = reader;
        const specimen = emptied(readCompiled(reader, shapes, lacks) as object);
        if (specimens.size === MOST_SPECIMENS) specimens.clear();
        specimens.set(Object.keys(specimen).join(), specimen);
        reader.at = at;
      }
      if (readCompiled) return readCompiled(reader, shapes, lacks) as StructOf<Required, Optional>;
      if (reads % WORTH_COMPILING === 0) readCompiled = compileReader(names, shapes, requiredNames, last);
      const value: Record<string, unknown> = {};
      for (let id = 0, header = reader.byte(); (header & 15) !== 0; header = reader.byte()) {
        id = header < 16 ? reader.integer() : id + (header >> 4);
        const wire = header & 15;
        const shape = shapes[id];
        if (shape === undefined || !accepts(shape, wire)) reader.skip(wire);
        else value[names[id]] = shape === bool ? wire === Wire.true : shape.read(reader);
        if (id === last) break;
      }
      for (const name of requiredNames) if (value[name] === undefined) throw lacks(name);
      return value as StructOf<Required, Optional>;
    },
    write: (writer, value) => writer.struct(names, shapes, value),
  };
}

export const empty = struct('a marker', {});

keepSpecimen(ThriftReader, () => new ThriftReader(new Uint8Array(0)));
keepSpecimen(EncodedList, () => new EncodedList(empty, new ThriftReader(Uint8Array.of(0))));
