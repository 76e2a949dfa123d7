// Finds the Parquet types for the values that a JSON Schema allows.

import { InlayError } from '../base/errors.js';
import { isObject } from '../base/json.js';
import { DEFAULT_LIMITS } from '../base/limits.js';
import { show } from '../base/show.js';
import { MAX_NESTING, parseType } from './parse.js';
import { withTypes } from './paths.js';
import { childName, mapOf, NULL, orNull, STRING, type StructType, structOf, type Type } from './types.js';

/** The keywords that bear on a type. */
interface Keywords {
  type?: string | string[];
  nullable?: boolean;
  enum?: unknown[];
  const?: unknown;
  format?: string;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: number;
  exclusiveMaximum?: number;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  additionalProperties?: JsonSchema;
  patternProperties?: Record<string, JsonSchema>;
  items?: JsonSchema | JsonSchema[];
  prefixItems?: JsonSchema[];
  $ref?: string;
  allOf?: JsonSchema[];
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
}
type JsonSchema = Keywords | boolean;
/** One kind of value that a schema allows, with its references and combinations resolved. Without a type, it is any value. */
type Choice = Keywords & { type?: string };

/** JSON has neither Dates nor bigints, so zod describes them only through its `override` option. */
function describeForZod(context: { zodSchema: { _zod: { def: Keywords } }; jsonSchema: Keywords }): void {
  const { type, format } = context.zodSchema._zod.def;
  if (type === 'date') Object.assign(context.jsonSchema, { type: 'string', format: 'date-time' });
  if (type === 'bigint') Object.assign(context.jsonSchema, { type: 'integer', format });
}

/** Validators offer their schema through the Standard JSON Schema interface. Rows are what a validator puts out. */
function documentOf(input: unknown): unknown {
  const standard = Object(input)['~standard'];
  // Some validators, such as TypeBox's, are a JSON Schema themselves.
  if (!standard || Object.hasOwn(input as object, '$schema')) return input;
  const { vendor, jsonSchema } = standard;
  if (!jsonSchema) {
    if (isObject(input) && isObject(input.properties)) return input;
    throw new InlayError('invalid-schema', `this ${vendor} validator offers no JSON Schema; convert it to one first`);
  }
  const libraryOptions = vendor === 'zod' ? { unrepresentable: 'any', override: describeForZod } : undefined;
  return jsonSchema.output({ target: 'draft-2020-12', libraryOptions });
}

function choiceOfValue(value: unknown): Choice {
  if (Number.isInteger(value)) return { type: 'integer', minimum: value as number, maximum: value as number };
  return { type: value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value };
}

/** What a schema's own keywords allow. */
function ownChoices(schema: Keywords): Choice[] {
  const implied = schema.properties ? 'object' : schema.items ? 'array' : undefined;
  const typed = [schema.type ?? implied].flat().map((type) => ({ ...schema, type }));
  const values = 'const' in schema ? [schema.const] : schema.enum;
  if (!values) return typed;
  // An enumeration of text is a string even where it names a format.
  const listed = values.map(choiceOfValue);
  return typed.flatMap(({ type }) => listed.flatMap((value) => intersect({ type }, value)));
}

/** The values that both allow, as one choice or none. */
function intersect(a: Choice, b: Choice): Choice[] {
  const areNumbers = [a, b].every(({ type }) => type === 'integer' || type === 'number');
  if (a.type && b.type && a.type !== b.type && !areNumbers) return [];
  const properties = new Map(Object.entries(a.properties ?? {}));
  for (const [name, schema] of Object.entries(b.properties ?? {}))
    properties.set(name, properties.has(name) ? { allOf: [properties.get(name)!, schema] } : schema);
  const type = areNumbers && a.type !== b.type ? 'integer' : (a.type ?? b.type);
  const required = [a.required, b.required].flatMap((names) => (Array.isArray(names) ? names : []));
  return [{ ...a, ...b, type, required, properties: Object.fromEntries(properties) }];
}

/** Not every generator escapes a `%` in a reference. */
function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function integerType(choices: Choice[]): string {
  const lowest = (choice: Choice): number => choice.minimum ?? choice.exclusiveMinimum ?? -Infinity;
  const highest = (choice: Choice): number => choice.maximum ?? choice.exclusiveMaximum ?? Infinity;
  const isSmall = (one: Choice): boolean =>
    one.format === 'int32' || (lowest(one) >= -(2 ** 31) && highest(one) < 2 ** 31);
  if (choices.every(isSmall)) return 'int32';
  return choices.every(({ format }) => format === 'uint64') ? 'uint64' : 'int64';
}

const TEXT_FORMATS = new Map([
  ['date-time', 'timestamp'],
  ['date', 'date'],
  ['uuid', 'uuid'],
]);

/** References and combinations can make a short document stand for any number of schemas. */
const MOST_STEPS = 2 * DEFAULT_LIMITS.columns;

class Translator {
  private steps = 0;
  /** The schemas of the fields and elements around the current one. */
  private readonly enclosing: JsonSchema[][] = [];

  constructor(
    private readonly document: unknown,
    /** The caller gives the types of these fields. */
    private readonly given: Set<string>,
  ) {}

  private count(steps: number): void {
    if ((this.steps += steps) > MOST_STEPS)
      throw new InlayError('limit', `the JSON Schema expands to over ${MOST_STEPS} schemas`);
  }

  private resolve(reference: string, column?: string): JsonSchema {
    const keys = /^#(\/|$)/.test(reference) ? reference.split('/').slice(1) : undefined;
    const found = keys?.reduce<unknown>((node, escaped) => {
      const name = percentDecoded(escaped).replaceAll('~1', '/').replaceAll('~0', '~');
      return Object.hasOwn(Object(node), name) ? Object(node)[name] : undefined;
    }, this.document);
    if (found !== undefined) return found as JsonSchema;
    const reason = `$ref ${show(reference)} points to nothing in this JSON Schema; name this column in types`;
    throw new InlayError('invalid-schema', reason, { column });
  }

  private choicesOf(schema: JsonSchema, column: string | undefined, depth = 0): Choice[] {
    if (typeof schema === 'boolean') return schema ? [{}] : [];
    const refuse = (reason: string): InlayError => new InlayError('invalid-schema', reason, { column });
    if (!isObject(schema as unknown)) throw refuse(`${show(schema)} is not a JSON Schema`);
    if (depth > MAX_NESTING) throw refuse('its $ref leads back to itself');
    for (const keyword of ['allOf', 'anyOf', 'oneOf', 'enum', 'prefixItems'] as const)
      if (!Array.isArray(schema[keyword] ?? [])) throw refuse(`${keyword} must be an array`);
    const { $ref, allOf = [], anyOf, oneOf } = schema;
    const all = $ref === undefined ? allOf : [this.resolve(String($ref), column), ...allOf];
    let choices = ownChoices(schema);
    this.count(1);
    for (const either of [...all.map((one) => [one]), anyOf, oneOf]) {
      const others = either?.flatMap((one) => this.choicesOf(one, column, depth + 1));
      if (!others) continue;
      this.count(choices.length * others.length);
      choices = choices.flatMap((choice) => others.flatMap((other) => intersect(choice, other)));
    }
    // OpenAPI 3.0 has a keyword for null.
    return schema.nullable ? [...choices, { type: 'null' }] : choices;
  }

  /** The type for the values of any of the schemas. */
  typeOf(schemas: JsonSchema[], column?: string): Type {
    if (column !== undefined && this.given.has(column)) return NULL;
    const choices = schemas.flatMap((schema) => this.choicesOf(schema, column));
    const values = choices.filter(({ type }) => type !== 'null');
    if (values.length === 0) return NULL;
    const isRecursive = this.enclosing.some(
      (outer) => outer.length === schemas.length && outer.every((one, i) => one === schemas[i]),
    );
    if (isRecursive || this.enclosing.length > MAX_NESTING / 2) return orNull(parseType('variant'));
    this.enclosing.push(schemas);
    const type = this.typeOfValues(values, column);
    this.enclosing.pop();
    return values.length < choices.length ? orNull(type) : type;
  }

  private typeOfValues(choices: Choice[], column?: string): Type {
    const kinds = new Set(choices.map(({ type }) => type));
    if (kinds.has('number')) kinds.delete('integer');
    const [kind] = kinds.size === 1 ? kinds : [];
    switch (kind) {
      // In a column of JSON, the string '1' would be taken for the number.
      case undefined:
        return { ...parseType('variant'), nullable: kinds.has(undefined) };
      case 'boolean':
        return parseType('bool');
      case 'number':
        return parseType('double');
      case 'integer':
        return parseType(integerType(choices));
      case 'string': {
        const [{ format = '' }] = choices;
        return parseType((choices.every((one) => one.format === format) && TEXT_FORMATS.get(format)) || 'string');
      }
      case 'array': {
        const items = choices.flatMap(({ prefixItems, items = !prefixItems }) => [prefixItems ?? [], items].flat());
        return { kind: 'list', nullable: false, element: this.typeOf(items, column) };
      }
      case 'object':
        return this.objectType(choices, column);
      default:
        throw new InlayError('invalid-schema', `${show(kind)} is not a type of JSON Schema`, { column });
    }
  }

  /** Several choices make one struct, in which a field that not all require may be null. */
  private objectType(choices: Choice[], column?: string): Type {
    const fields = new Map<string, { schemas: JsonSchema[]; timesRequired: number }>();
    for (const { properties, required } of choices) {
      const needed = new Set(Array.isArray(required) ? required : []);
      for (const [name, schema] of Object.entries(properties ?? {})) {
        if (!fields.has(name)) fields.set(name, { schemas: [], timesRequired: 0 });
        fields.get(name)!.schemas.push(schema);
        fields.get(name)!.timesRequired += Number(needed.has(name));
      }
    }
    if (fields.size > 0) {
      return structOf(
        [...fields].map(([name, { schemas, timesRequired }]) => {
          const type = this.typeOf(schemas, childName(column, name));
          return { name, type: timesRequired < choices.length ? orNull(type) : type };
        }),
      );
    }
    const values = choices.flatMap(({ patternProperties, additionalProperties = !patternProperties }) => [
      ...Object.values(patternProperties ?? {}),
      additionalProperties,
    ]);
    const value = this.typeOf(values, childName(column, 'value'));
    return value.kind === 'variant' ? parseType('json') : mapOf(STRING, value);
  }
}

export function fromJsonSchema(input: unknown, types: StructType): StructType {
  const document = documentOf(input);
  const type = new Translator(document, new Set(types.fields.map(({ name }) => name))).typeOf([document as JsonSchema]);
  if (type.kind === 'struct') return withTypes(structOf(type.fields), types);
  throw new InlayError('invalid-schema', 'the JSON Schema must describe one row: an object with properties');
}
