// Parses the type notation.

import { InlayError } from '../base/errors.js';
import { show } from '../base/show.js';
import { didYouMean } from '../base/suggest.js';
import { EDGE_ALGORITHMS, printRequired } from './print.js';
import { shredded } from './shred-type.js';
import { unshredded } from './shredding.js';
import {
  DURATION_UNITS,
  type Field,
  MAX_PRECISION,
  mapOf,
  NULL,
  type Scalar,
  STRING,
  type StructType,
  structOf,
  type TimeUnit,
  type Type,
} from './types.js';

/** Keeps every level of a column within a byte, whatever is nullable. */
export const MAX_NESTING = 64;

const TOKEN = /\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'{}[\]():,|]+|\S|$)/y;
const WORD = /^[^"'{}[\]():,|]/;

const SIMPLE = new Map<string, Scalar>([
  ...(['bool', 'string', 'enum', 'json', 'bson', 'uuid', 'date', 'interval', 'int96'] as const).map(
    (kind): [string, Scalar] => [kind, { kind }],
  ),
  ...([8, 16, 32, 64] as const).flatMap((bits): [string, Scalar][] => [
    [`int${bits}`, { kind: 'int', bits, signed: true }],
    [`uint${bits}`, { kind: 'int', bits, signed: false }],
  ]),
  ['float16', { kind: 'float', bits: 16 }],
  ['float', { kind: 'float', bits: 32 }],
  ['double', { kind: 'float', bits: 64 }],
]);
const OTHERS = ['decimal', 'bytes', 'time', 'timestamp', 'duration', 'geometry', 'geography', 'variant', 'map', 'null'];
/** What other systems call these types, for suggestions only. */
const KNOWN_AS = new Map(
  Object.entries({
    boolean: 'bool',
    int: 'int32',
    integer: 'int32',
    long: 'int64',
    bigint: 'int64',
    number: 'double',
    float32: 'float',
    float64: 'double',
    text: 'string',
    utf8: 'string',
    varchar: 'string',
    binary: 'bytes',
    datetime: 'timestamp',
  }),
);

class Parser {
  private token = '';
  private end = 0;

  constructor(private readonly text: string) {
    this.take();
  }

  private take(): string {
    const taken = this.token;
    TOKEN.lastIndex = this.end;
    this.token = TOKEN.exec(this.text)![1];
    this.end = TOKEN.lastIndex;
    return taken;
  }

  accept(token: string): boolean {
    if (this.token.toLowerCase() !== token) return false;
    this.take();
    return true;
  }

  expect(token: string, wanted = token === '' ? 'the end' : `"${token}"`): void {
    if (!this.accept(token)) throw this.unexpected(wanted);
  }

  private unexpected(wanted: string, advice = ''): InlayError {
    const found =
      this.token === '' ? 'the end' : `${show(this.token)} at character ${this.end - this.token.length + 1}`;
    return invalid(`expected ${wanted} but found ${found} of ${show(this.text)}${advice}`);
  }

  private word(wanted: string): string {
    if (WORD.test(this.token)) return this.take();
    if (this.token.length < 2) throw this.unexpected(wanted);
    if (this.token[0] === "'") return this.take().slice(1, -1);
    try {
      const word: string = JSON.parse(this.token);
      this.take();
      return word;
    } catch {
      throw this.unexpected('a name quoted as in JSON');
    }
  }

  /** Commas between fields may be left out, as when each has its own line. */
  fields(closer: string, depth: number): Field[] {
    const fields = new Map<string, Field>();
    while (!this.accept(closer)) {
      const name = this.word('a field name');
      if (WORD.test(this.token)) throw this.unexpected('":"', '; a name with spaces goes in double quotes');
      this.expect(':');
      if (fields.has(name)) throw invalid(`the field ${show(name)} is named twice`);
      fields.set(name, { name, type: inField(name, () => this.type(depth)) });
      this.accept(',');
    }
    return [...fields.values()];
  }

  type(depth: number): Type {
    if (depth > MAX_NESTING) throw invalid(`a type is nested more than ${MAX_NESTING} levels deep`);
    if (this.accept('[')) {
      this.expect(']');
      return { kind: 'list', nullable: false, element: this.type(depth + 1) };
    }
    let type: Type;
    if (this.accept('{')) {
      type = structOf(this.fields('}', depth + 1));
      if (type.fields.length === 0 && /^[^,|)}]/.test(this.token)) return mapOf(STRING, this.type(depth + 1));
    } else if (this.accept('(')) {
      type = this.type(depth + 0.5);
      this.expect(')');
    } else type = this.named(depth);
    if (!this.accept('|')) return type;
    this.expect('null');
    return { ...type, nullable: true };
  }

  private named(depth: number): Type {
    const name = this.word('a type').toLowerCase();
    if (name === 'null') return NULL;
    if (name === 'map') {
      this.expect('(');
      const key = this.type(depth + 1);
      this.expect(',');
      const value = this.type(depth + 1);
      this.expect(')');
      return mapOf(key, value);
    }
    if (name === 'variant') {
      if (!this.accept('(')) return unshredded();
      const by = this.type(depth + 1);
      this.expect(')');
      return shredded(by, (part) => invalid(`the format does not let a variant be shredded as ${printRequired(part)}`));
    }
    const parameters: string[] = [];
    if (this.accept('(')) {
      do parameters.push(this.word('a parameter'));
      while (this.accept(','));
      this.expect(')');
    }
    return { ...scalarNamed(name, parameters), nullable: false };
  }
}

function scalarNamed(name: string, parameters: string[]): Scalar {
  const misuse = (usage: string): InlayError =>
    invalid(`${show(parameters.length > 0 ? `${name}(${parameters})` : name)} is not a type: write ${usage}`);
  const numbers = parameters.map((parameter) => (/^\d+$/.test(parameter) ? Number(parameter) : Number.NaN));
  const simple = SIMPLE.get(name);
  if (simple) {
    if (parameters.length > 0) throw misuse(name);
    return simple;
  }
  switch (name) {
    case 'decimal': {
      const [precision, scale = 0] = numbers;
      if (numbers.length <= 2 && precision >= 1 && precision <= MAX_PRECISION && scale <= precision) {
        return { kind: name, precision, scale };
      }
      throw misuse(`decimal(p,s), with p digits in all, from 1 to ${MAX_PRECISION}, and s of them after the point`);
    }
    case 'bytes':
      if (numbers.length === 0) return { kind: name };
      if (numbers.length === 1 && numbers[0] >= 1 && numbers[0] < 2 ** 31) return { kind: name, size: numbers[0] };
      throw misuse('bytes, or bytes(n) with n of 1 or more');
    case 'time':
    case 'timestamp': {
      const zone = name === 'time' ? /^(ms|us|ns)?$/ : /^(ms|us|ns)?(?:(?:^|,)(local|utc))?$/;
      const match = zone.exec(parameters.join().toLowerCase());
      if (match)
        return { kind: name, unit: (match[1] ?? 'ms') as TimeUnit, local: name === 'time' || match[2] === 'local' };
      throw misuse(`${name}(ms), ${name}(us) or ${name}(ns)${name === 'time' ? '' : ', with ",local" for no zone'}`);
    }
    case 'duration': {
      const duration = DURATION_UNITS.find((unit) => unit === parameters.join().toLowerCase());
      if (duration) return { kind: 'int', bits: 64, signed: true, duration };
      throw misuse('duration(s), duration(ms), duration(us) or duration(ns)');
    }
    case 'geometry':
    case 'geography': {
      const algorithm = name === 'geography' ? EDGE_ALGORITHMS.indexOf(parameters.at(-1)!) : -1;
      const [crs, ...extra] = algorithm < 0 ? parameters : parameters.slice(0, -1);
      if (extra.length > 0) throw misuse(name === 'geometry' ? 'geometry("CRS")' : 'geography("CRS", spherical)');
      return { kind: name, ...(crs !== undefined && { crs }), ...(algorithm > 0 && { algorithm }) };
    }
  }
  const known = KNOWN_AS.get(name);
  throw invalid(`unknown type ${show(name)}${didYouMean(known ?? name, [...SIMPLE.keys(), ...OTHERS])}`);
}

function invalid(reason: string): InlayError {
  return new InlayError('invalid-schema', reason);
}

/** Names the field in any error from `work`. */
export function inField<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof InlayError)) throw error;
    throw new InlayError(error.code, error.reason, { column: error.column ? `${name}.${error.column}` : name });
  }
}

export function parseType(text: string, depth = 0): Type {
  const parser = new Parser(text);
  const type = parser.type(depth);
  parser.expect('');
  return type;
}

/** The outer braces may be left out. */
export function parseSchema(text: string): StructType {
  const parser = new Parser(text);
  const fields = parser.fields(parser.accept('{') ? '}' : '', 0);
  parser.expect('');
  return structOf(fields);
}
