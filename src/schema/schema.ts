import { brand } from '../base/brand.js';
import { InlayError } from '../base/errors.js';
import { printable, show } from '../base/show.js';
import { VERSION } from '../base/version.js';
import { inField, MAX_NESTING, parseSchema, parseType } from './parse.js';
import { printSchema, printType } from './print.js';
import type { KnownTypes } from './row-type.js';
import { type StructType, structOf, type Type } from './types.js';

/** A type in the notation, an object for a struct, or an array of one type for a list. */
export type TypeInput = string | SchemaObject | readonly [TypeInput];
export interface SchemaObject {
  readonly [name: string]: TypeInput;
}
export type SchemaInput = SchemaObject | string | Schema;

export interface SchemaField {
  readonly name: string;
  /** In the type notation. */
  readonly type: string;
}

/** @internal What notations.ts adds. Only the browser's entry for reading leaves it out. */
export interface Notations {
  parseMessage(text: string): StructType;
  printMessage(type: StructType): string;
  fromJsonSchema(input: unknown, options: { types?: SchemaInput }): StructType;
}

let added: Notations | undefined;

/** @internal */
export function setNotations(given: Notations): void {
  added = given;
}

function notations(): Notations {
  if (added) return added;
  throw new InlayError('unsupported', 'for this notation, import Schema from "inlay" or index.js');
}

/** The names and types of a table's columns. */
export class Schema {
  /** @internal A bundler renames the class. */
  static readonly name = 'Schema';
  static {
    brand(Schema, `Schema@${VERSION}`);
  }
  readonly fields: readonly SchemaField[];
  readonly #struct: StructType;

  /** @internal */
  constructor(struct: StructType) {
    this.#struct = struct;
    this.fields = struct.fields.map(({ name, type }) => ({ name, type: printType(type) }));
  }

  static from<const S extends SchemaInput>(input: S & NoInfer<KnownTypes<S>>): Schema {
    return input instanceof Schema ? input : new Schema(resolveSchema(input));
  }

  /** From a JSON Schema of one row, or a validator that offers one, such as zod's. `types` overrules it for some fields. */
  static fromJsonSchema<const T extends SchemaInput | undefined = SchemaInput | undefined>(
    schema: object,
    options: { types?: T & NoInfer<KnownTypes<T>> } = {},
  ): Schema {
    return new Schema(notations().fromJsonSchema(schema, options));
  }

  /** Parquet's own `message` text, with the levels of each leaf. Any `schema` option accepts it. */
  toMessage(): string {
    return notations().printMessage(this.#struct);
  }

  /** @internal */
  get struct(): StructType {
    return this.#struct;
  }

  /** Text that any `schema` option accepts. */
  toString(): string {
    return printSchema(this.#struct);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return `Schema ${this.toString().split('\n').map(printable).join('\n')}`;
  }
}

/** @internal The type of a row, from any form that users give a schema in. */
export function resolveSchema(input: SchemaInput): StructType {
  if (input instanceof Schema) return input.struct;
  if (typeof input === 'string')
    return /^\s*message\s[^:{]*\{/i.test(input) ? notations().parseMessage(input) : parseSchema(input);
  const type = resolveType(input, -1);
  if (type.kind !== 'struct')
    throw new InlayError('invalid-schema', `a schema is an object or text, not ${show(input)}`);
  return type;
}

function resolveType(input: unknown, depth: number): Type {
  if (typeof input === 'string') return parseType(input, depth);
  if (input instanceof Schema) return input.struct;
  if (depth > MAX_NESTING)
    throw new InlayError('invalid-schema', `a type is nested more than ${MAX_NESTING} levels deep`);
  if (Array.isArray(input) && input.length === 1) {
    return { kind: 'list', nullable: false, element: resolveType(input[0], depth + 1) };
  }
  if (Object.prototype.toString.call(input) !== '[object Object]') {
    throw new InlayError('invalid-schema', `${show(input)} is not a type: write one as text, such as "int64"`);
  }
  const entries = Object.entries(input as object);
  return structOf(entries.map(([name, child]) => ({ name, type: inField(name, () => resolveType(child, depth + 1)) })));
}
