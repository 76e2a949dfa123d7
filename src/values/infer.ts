// Finds the types that hold JavaScript values without loss.

import { InlayError } from '../base/errors.js';
import { isBytes, isDate, isMap, isRecord, isTypedArray, tagOf } from '../base/js-kinds.js';
import { DEFAULT_LIMITS } from '../base/limits.js';
import { show } from '../base/show.js';
import { didYouMean } from '../base/suggest.js';
import { MAX_NESTING, parseType } from '../schema/parse.js';
import { resolveSchema, type SchemaInput } from '../schema/schema.js';
import { childName, mapOf, NULL, STRING, type StructType, structOf, type Type } from '../schema/types.js';
import { isDecimalObject, isTemporal, isTemporalInstant } from './foreign-values.js';
import { checkRowSize, LARGE_ROW_VALUES } from './row-size.js';
import { isTimestamp } from './timestamp.js';

type Clock = 'timestamp' | 'local timestamp' | 'date' | 'time';
type Kind = 'bool' | 'number' | 'bigint' | 'string' | 'bytes' | Clock | 'list' | 'map' | 'struct';

/** The state that all positions in the rows share. A position is a column, a nested field or a list's element. */
interface InferenceState {
  /** The given types that no position has used yet. */
  unused: Map<string, Type>;
  /** Counts the changes to a sample's type. */
  changes: number;
  /** A rough size of the values. */
  bytes: number;
  /** How many positions there are, at any depth. */
  positions: number;
  /** The row that is being inspected, and how many more elements it may show before its size is checked. */
  row: unknown;
  uncheckedElements: number;
}

/** Twice the leaf columns that a read accepts, since the structs and lists around them are positions too. */
const MOST_POSITIONS = 2 * DEFAULT_LIMITS.columns;
/** A new position takes about as much memory as this many elements of a list. */
const ELEMENTS_PER_POSITION = 64;

const FLOAT_WIDTHS: Record<string, number | undefined> = { Float32Array: 4, Float64Array: 8 };

/** What has been seen at one position in the rows. */
class Observed {
  private kind: Kind | undefined;
  /** Values that are not null, and those that are. */
  private count = 0;
  private nulls = 0;
  private needsDouble = false;
  /** The same as `count` while every value has come in a Float32Array. */
  private floats = 0;
  private needsUnsigned = false;
  private nanoseconds: 'ms' | 'us' | 'ns' = 'ms';
  private readonly children = new Map<string, Observed>();
  /** The keys of the last object, which the next one most likely repeats. */
  private readonly lastKeys: string[] = [];
  private readonly lastChildren: Observed[] = [];
  private readonly given: Type | undefined;
  /** The last type of a leaf. While it stays the same object, a builder knows that the column has not changed. */
  private leaf: [text: string, type: Type] | undefined;

  constructor(
    private readonly name: string | undefined,
    private readonly depth: number,
    private readonly state: InferenceState,
  ) {
    this.given = name === undefined ? undefined : state.unused.get(name);
    if (name !== undefined) state.unused.delete(name);
    state.changes++;
  }

  private child(key: string, name = childName(this.name, key)): Observed {
    let child = this.children.get(key);
    if (!child) {
      if (this.depth > MAX_NESTING) throw this.error(`the value is circular, or over ${MAX_NESTING} levels deep`);
      this.expect(ELEMENTS_PER_POSITION);
      if (++this.state.positions > MOST_POSITIONS) {
        throw new InlayError(
          'limit',
          `the rows have over ${MOST_POSITIONS} different fields; a Map or a map type holds any number of keys`,
        );
      }
      this.children.set(key, (child = new Observed(name, this.depth + 1, this.state)));
    }
    return child;
  }

  private error(reason: string): InlayError {
    return new InlayError('invalid-value', reason, { column: this.name });
  }

  add(value: unknown): void {
    this.state.bytes += typeof value === 'string' ? value.length + 4 : 8;
    if (this.given) {
      if (ArrayBuffer.isView(value)) this.state.bytes += value.byteLength;
      return;
    }
    let kind: Kind;
    if (typeof value === 'number') {
      kind = 'number';
      if ((value | 0) !== value || Object.is(value, -0)) this.needsDouble = true;
    } else if (typeof value === 'string') kind = 'string';
    else if (typeof value === 'boolean') kind = 'bool';
    else if (typeof value === 'bigint') {
      kind = 'bigint';
      if (BigInt.asIntN(64, value) !== value && !this.needsUnsigned) {
        this.needsUnsigned = true;
        this.state.changes++;
      }
    } else if (value === null || value === undefined) {
      this.nulls++;
      return;
    } else kind = this.addObject(value);
    this.count++;
    if (kind !== this.kind) this.changeKind(kind, value);
  }

  private changeKind(kind: Kind, value: unknown): void {
    const isNumeric = (seen: Kind): boolean => seen === 'number' || seen === 'bigint';
    if (this.kind && !(isNumeric(kind) && isNumeric(this.kind))) {
      throw this.error(`${show(value)} is not of the same kind as the values before it (${this.kind})`);
    }
    if (this.kind !== 'bigint') this.state.changes++;
    this.kind = this.kind ? 'bigint' : kind;
  }

  private addObject(value: unknown): Kind {
    if (value instanceof Date) {
      if (isTimestamp(value)) this.addFinerDigits(value.nanoseconds);
      return 'timestamp';
    }
    if (Array.isArray(value)) return this.addElements(value);
    if (isRecord(value)) {
      let i = 0;
      for (const key in value) {
        if (this.lastKeys[i] !== key) [this.lastKeys[i], this.lastChildren[i]] = [key, this.child(key)];
        this.lastChildren[i++].add(value[key]);
      }
      return 'struct';
    }
    if (isBytes(value)) {
      this.state.bytes += value.length;
      return 'bytes';
    }
    if (isDate(value)) return 'timestamp';
    if (isTypedArray(value)) return this.addTypedArray(value);
    if (!isMap(value)) return this.addForeign(value);
    this.expect(value.size);
    for (const entry of value) {
      this.child('key').add(entry[0]);
      this.child('value').add(entry[1]);
    }
    return 'map';
  }

  private addForeign(value: unknown): Clock {
    if (isTemporal(value, 'PlainDate')) return 'date';
    if (isTemporalInstant(value)) {
      this.addFinerDigits(Number(value.epochNanoseconds % 1_000_000n));
      return 'timestamp';
    }
    if (isTemporal(value, 'PlainDateTime') || isTemporal(value, 'PlainTime')) {
      this.addFinerDigits(value.microsecond * 1000 + value.nanosecond);
      return isTemporal(value, 'PlainTime') ? 'time' : 'local timestamp';
    }
    const example = isDecimalObject(value) ? 'decimal(18,2)' : isTemporal(value, 'Duration') && 'duration(ms)';
    if (!example) throw this.error(`no type holds ${show(value)}`);
    throw this.error(`${show(value)} does not tell its column's type; name one in types, such as ${example}`);
  }

  /** `nanos` lie below the millisecond. */
  private addFinerDigits(nanos: number): void {
    if (nanos === 0 || this.nanoseconds === 'ns') return;
    const unit = nanos % 1000 === 0 ? 'us' : 'ns';
    if (unit !== this.nanoseconds) this.state.changes++;
    this.nanoseconds = unit;
  }

  /** An array of floats tells its type, whatever its values are. */
  private addTypedArray(values: ArrayLike<unknown>): Kind {
    const width = FLOAT_WIDTHS[tagOf(values)];
    if (!width) return this.addElements(values);
    this.expect(values.length);
    this.state.bytes += values.length * width;
    const element = this.child('', this.name);
    // An empty array counts as a value, so that it too tells the type.
    const count = Math.max(values.length, 1);
    if (element.kind !== 'number') element.changeKind('number', values[0] ?? 0);
    element.count += count;
    element.needsDouble = true;
    if (width === 8) element.noteWiderThanFloat();
    else if (element.floats + count === element.count) element.floats += count;
    return 'list';
  }

  private expect(elements: number): void {
    const { state } = this;
    if ((state.uncheckedElements -= elements) >= 0) return;
    checkRowSize(state.row);
    state.uncheckedElements = Infinity;
  }

  private addElements(values: ArrayLike<unknown>): Kind {
    this.expect(values.length);
    const element = this.child('', this.name);
    for (let i = 0; i < values.length; i++) element.add(values[i]);
    element.noteWiderThanFloat();
    return 'list';
  }

  /** Once other numbers have joined those of Float32Arrays, the type is no longer `float`. */
  private noteWiderThanFloat(): void {
    if (this.floats === 0 || this.floats === this.count) return;
    this.floats = 0;
    this.state.changes++;
  }

  /** `slots` is how many values there would be if no key were missing. A sample may lack what comes later. */
  type(isSample: boolean, slots = 0): Type {
    if (this.given) return this.given;
    const nullable = isSample || this.nulls > 0 || this.count < slots;
    const inner = (key: string): Type => this.child(key).type(isSample);
    const named = (text: string): Type => {
      if (this.leaf?.[0] !== text || this.leaf[1].nullable !== nullable)
        this.leaf = [text, { ...parseType(text), nullable, ...(isSample && text === 'float' && { isExact: true }) }];
      return this.leaf[1];
    };
    switch (this.kind) {
      case undefined:
        return NULL;
      case 'number':
        if (this.floats === this.count) return named('float');
        return named(isSample || this.needsDouble ? 'double' : 'int32');
      case 'bigint':
        return named(this.needsUnsigned ? 'uint64' : 'int64');
      case 'timestamp':
      case 'time':
        return named(`${this.kind}(${this.nanoseconds})`);
      case 'local timestamp':
        return named(`timestamp(${this.nanoseconds},local)`);
      case 'list':
        return { kind: 'list', nullable, element: inner('') };
      case 'map':
        return mapOf(
          this.child('key').count ? { ...inner('key'), nullable: false } : named('int32'),
          inner('value'),
          nullable,
        );
      case 'struct': {
        // Parquet has no empty struct, but an empty map reads back as an empty object too.
        if (this.children.size === 0 && this.name !== undefined) return mapOf(STRING, NULL, nullable);
        const fields = [...this.children].map(([name, child]) => ({ name, type: child.type(isSample, this.count) }));
        return structOf(fields, nullable);
      }
      default:
        return named(this.kind);
    }
  }
}

export interface InferOptions {
  /** Types for some columns, or for nested fields by their dotted names. */
  types?: SchemaInput;
  /** More rows follow: numbers become double, and everything nullable. */
  isSample?: boolean;
}

/** Takes rows one at a time, and keeps none. */
export class Inference {
  rows = 0;
  readonly state: InferenceState;
  private readonly root: Observed;
  private readonly isSample: boolean;

  constructor({ types = {}, isSample = false }: InferOptions = {}) {
    const unused = new Map(resolveSchema(types).fields.map(({ name, type }) => [name, type]));
    this.state = { unused, changes: 0, bytes: 0, positions: 0, row: undefined, uncheckedElements: 0 };
    this.root = new Observed(undefined, 0, this.state);
    this.isSample = isSample;
  }

  add(row: unknown): void {
    this.rows++;
    try {
      if (!isRecord(row)) throw new InlayError('invalid-value', `a row must be an object, not ${show(row)}`);
      this.state.row = row;
      this.state.uncheckedElements = LARGE_ROW_VALUES;
      this.root.add(row);
    } catch (error) {
      if (!(error instanceof InlayError)) throw error;
      throw new InlayError(error.code, error.reason, { column: error.column, row: this.rows });
    }
  }

  /** The type of the rows so far. */
  seen(): StructType {
    return this.rows === 0 ? structOf([]) : (this.root.type(this.isSample) as StructType);
  }

  /** The same, with the given types that no row has. */
  finish(): StructType {
    const { fields } = this.seen();
    for (const [name, type] of this.state.unused) {
      if (this.rows > 0 && !type.nullable) {
        const hint = didYouMean(
          name,
          fields.map((field) => field.name),
        );
        throw new InlayError('invalid-option', `types names ${show(name)}, which no row has${hint}`);
      }
      fields.push({ name, type });
    }
    return structOf(fields);
  }
}

export function inferSchema(rows: Iterable<unknown>, options?: InferOptions): StructType {
  const inference = new Inference(options);
  for (const row of rows) inference.add(row);
  return inference.finish();
}
