// Seeded random schemas and rows. The rows are in the form that reading gives, so they are their own expected values.
import { Timestamp } from '../../dist/node/index.js';

export class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1) || 1;
    for (let i = 0; i < 4; i++) this.next();
  }

  /** From 0 up to 1, by xorshift. */
  next() {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return (this.state >>> 0) / 2 ** 32;
  }

  /** Both ends included. */
  int(least, most) {
    return least + Math.floor(this.next() * (most - least + 1));
  }

  chance(share) {
    return this.next() < share;
  }

  pick(choices) {
    return choices[this.int(0, choices.length - 1)];
  }

  array(length, make) {
    return Array.from({ length }, (_, i) => make(i));
  }

  bytes(length) {
    return new Uint8Array(length).map(() => this.int(0, 255));
  }

  /** Both ends included, and likely; so are numbers of every width. */
  bigint(least, most) {
    if (this.chance(0.1)) return this.pick([least, most]);
    const size = most - least + 1n;
    let value = 0n;
    for (let left = size; left > 0n; left >>= 32n) value = (value << 32n) | BigInt(this.int(0, 2 ** 32 - 1));
    return (least + (value % size)) >> BigInt(this.chance(0.5) ? this.int(0, 64) : 0);
  }
}

const PIECES = ['a', 'b', 'Z', 'order ', '0', ' ', '"', ',', '\n', '\0', 'é', 'ß', '語', '\uffff', '😀', '.\ufeff'];
const PLACES = { ms: 3, us: 6, ns: 9 };

function text(random) {
  const pieces = random.chance(0.5) ? PIECES : PIECES.slice(0, 6);
  return random.array(random.int(0, random.chance(0.03) ? 90 : 6), () => random.pick(pieces)).join('');
}

function float(random, bits) {
  if (random.chance(0.1)) return random.pick([0, -0, Number.NaN, Infinity, -Infinity]);
  if (bits === 16) return random.int(-2047, 2047) * 2 ** random.int(-24, 5);
  const value = (random.next() - 0.5) * 10 ** random.int(-30, 30);
  return bits === 32 ? Math.fround(value) : value;
}

function decimal(random, precision, scale) {
  const most = 10n ** BigInt(precision) - 1n;
  const value = random.bigint(-most, most);
  const digits = String(value < 0n ? -value : value).padStart(scale + 1, '0');
  return `${value < 0n ? '-' : ''}${scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits}`;
}

function time(random, unit) {
  const fraction = String(random.int(0, 10 ** PLACES[unit] - 1)).padStart(PLACES[unit], '0');
  return `${new Date(random.int(0, 86_399) * 1000).toISOString().slice(11, 19)}.${fraction}`;
}

/** Within the years 1698 to 2242, which every reader holds in every unit. */
function timestamp(random, unit) {
  const tick = 10n ** BigInt(9 - PLACES[unit]);
  const most = 8_600_000_000_000_000_000n / tick;
  const value = new Timestamp(random.bigint(-most, most) * tick);
  return value.nanoseconds === 0 ? new Date(value.getTime()) : value;
}

function uuid(random) {
  const digits = Buffer.from(random.bytes(16)).toString('hex');
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function integer(bits, signed) {
  const [least, most] = signed ? [-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n] : [0n, 2n ** bits - 1n];
  const convert = bits === 64n ? BigInt : Number;
  return [`${signed ? '' : 'u'}int${bits}`, (random) => convert(random.bigint(least, most))];
}

/** A maker of values for each leaf type, by its printed notation. */
export const LEAVES = Object.fromEntries([
  ['bool', (random) => random.chance(0.5)],
  ...[8n, 16n, 32n, 64n].flatMap((bits) => [integer(bits, true), integer(bits, false)]),
  ['float16', (random) => float(random, 16)],
  ['float', (random) => float(random, 32)],
  ['double', (random) => float(random, 64)],
  ...[1, 9, 10, 18, 19, 38, 39, 76].map((precision) => {
    const scale = precision % 7;
    return [`decimal(${precision},${scale})`, (random) => decimal(random, precision, scale)];
  }),
  ['string', text],
  ['enum', (random) => random.pick(['RED', 'GREEN', 'BLUE'])],
  ['json', (random) => JSON.stringify(random.pick([random.int(0, 99), [true, null], { key: text(random) }]))],
  ['uuid', uuid],
  ['bytes', (random) => random.bytes(random.int(0, 20))],
  ...[1, 5, 16].map((size) => [`bytes(${size})`, (random) => random.bytes(size)]),
  ['bson', () => Uint8Array.of(5, 0, 0, 0, 0)],
  ['date', (random) => new Date(random.int(-719_162, 2_932_896) * 86_400_000).toISOString().slice(0, 10)],
  ...Object.keys(PLACES).flatMap((unit) => [
    [`time(${unit})`, (random) => time(random, unit)],
    [unit === 'ms' ? 'timestamp' : `timestamp(${unit})`, (random) => timestamp(random, unit)],
    [`timestamp(${unit},local)`, (random) => timestamp(random, unit)],
  ]),
  ['int96', (random) => timestamp(random, 'ns')],
  ['interval', (random) => ({ months: random.int(0, 999), days: random.int(0, 99), milliseconds: random.int(0, 8e7) })],
  ['null', () => null],
]);

/** The leaves whose values `duckRows` gives just as Inlay does. */
export const DUCKDB_LEAVES = Object.keys(LEAVES).filter(
  (name) => !/^(decimal\((39|76)|time\(ms|int96|bson)/.test(name),
);

const KEYS = ['string', 'int32', 'int64', 'date'];

function randomType(random, leaves, depth) {
  const nullable = random.chance(0.6);
  const kind = depth > 0 && random.chance(0.5) ? random.pick(['list', 'list', 'struct', 'struct', 'map']) : 'leaf';
  const inner = () => randomType(random, leaves, depth - 1);
  if (kind === 'list') return { kind, nullable, element: inner() };
  if (kind === 'map') return { kind, nullable, key: random.pick(KEYS), value: inner() };
  if (kind === 'struct') return { kind, nullable, fields: random.array(random.int(1, 3), (i) => [`f${i}`, inner()]) };
  return { kind, nullable, name: random.pick(random.chance(0.2) && leaves.includes('string') ? ['string'] : leaves) };
}

/**
 * A tree of `{ kind: 'struct', fields: [name, type][] }`, `{ kind: 'list', element }`, `{ kind: 'map', key, value }`
 * and `{ kind: 'leaf', name }`, each with `nullable`. `notationOf` makes it a `schema` option.
 */
export function randomSchema(random, { leaves = Object.keys(LEAVES), depth = 3, columns = random.int(1, 5) } = {}) {
  return {
    kind: 'struct',
    nullable: false,
    fields: random.array(columns, (i) => [`c${i}`, randomType(random, leaves, depth)]),
  };
}

export function notationOf(type) {
  const orNull = type.nullable && type.name !== 'null' ? '|null' : '';
  if (type.kind === 'leaf') return type.name + orNull;
  if (type.kind === 'list') return orNull ? `([]${notationOf(type.element)})|null` : `[]${notationOf(type.element)}`;
  if (type.kind === 'map') return `map(${type.key}, ${notationOf(type.value)})${orNull}`;
  return `{ ${type.fields.map(([name, inner]) => `${name}: ${notationOf(inner)}`).join(', ')} }${orNull}`;
}

/** Each place gets habits of its own: how often it is null, how few its values are, and how long their runs. */
function makerOf(random, type) {
  const nulls = type.nullable ? random.pick([0, 0.02, 0.3, 0.3, 0.9, 1]) : 0;
  const make = presentMakerOf(random, type);
  return () => (random.chance(nulls) ? null : make());
}

function presentMakerOf(random, type) {
  if (type.kind === 'struct') {
    const makers = type.fields.map(([name, inner]) => [name, makerOf(random, inner)]);
    return () => Object.fromEntries(makers.map(([name, make]) => [name, make()]));
  }
  if (type.kind === 'leaf') {
    const fresh = () => LEAVES[type.name](random);
    const few = random.array(random.pick([0, 0, 1, 3, 40]), fresh);
    const repeats = random.pick([0, 0, 0.9]);
    let last = fresh();
    return () => (random.chance(repeats) ? last : (last = few.length > 0 ? random.pick(few) : fresh()));
  }
  const length = () => random.int(0, random.chance(0.01) ? 20 : 3);
  const make = makerOf(random, type.element ?? type.value);
  if (type.kind === 'list') return () => random.array(length(), make);
  return () => {
    const entries = random.array(length(), () => [LEAVES[type.key](random), make()]);
    return type.key === 'string' ? Object.fromEntries(entries) : new Map(entries);
  };
}

export function randomRows(random, schema, count) {
  return random.array(count, makerOf(random, schema));
}

/** The path of every leaf, as `columns` takes it. */
export function leafPaths(type, path = []) {
  if (type.kind === 'leaf') return [path];
  if (type.kind === 'list') return leafPaths(type.element, path);
  if (type.kind === 'map') return leafPaths(type.value, [...path, 'value']);
  return type.fields.flatMap(([name, inner]) => leafPaths(inner, [...path, name]));
}

/** What is left of a value when only `paths` are read. */
export function project(value, type, paths) {
  if (value === null || paths.some((path) => path.length === 0)) return value;
  const below = (name) => paths.filter((path) => path[0] === name).map((path) => path.slice(1));
  if (type.kind === 'list') return value.map((element) => project(element, type.element, paths));
  if (type.kind === 'map') {
    const entry = ([key, inner]) => [key, project(inner, type.value, below('value'))];
    return value instanceof Map ? new Map([...value].map(entry)) : Object.fromEntries(Object.entries(value).map(entry));
  }
  const kept = type.fields.filter(([name]) => below(name).length > 0);
  return Object.fromEntries(kept.map(([name, inner]) => [name, project(value[name], inner, below(name))]));
}
