// Seeded random filters, each in the object form, the text form and DuckDB's SQL, and as a plain function.
import assert from 'node:assert/strict';
import { open, readRows } from '../../dist/node/index.js';
import { assertSameRows, collect } from '../support/compare.js';
import { sqlText } from '../support/duckdb.js';
import { recordingSource } from '../support/sources.js';

const nanosOf = (date) => date.epochNanoseconds ?? BigInt(date.getTime()) * 1_000_000n;

/** Below 0, 0 or above 0; NaN if the values have no order between them. */
export function compare(name, a, b) {
  if (a instanceof Date) return Number(nanosOf(a) - nanosOf(b));
  if (name.startsWith('decimal')) return Number(BigInt(a.replace('.', '')) - BigInt(b.replace('.', '')));
  if (name === 'interval') return Number(JSON.stringify(a) !== JSON.stringify(b));
  if (typeof a === 'string' || a instanceof Uint8Array) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : a > b ? 1 : a === b ? 0 : Number.NaN;
}

function literal(name, value) {
  if (value instanceof Date) return sqlText(value.toISOString());
  if (value instanceof Uint8Array) return `x'${Buffer.from(value).toString('hex')}'`;
  if (name === 'interval') return sqlText(JSON.stringify(value));
  return typeof value === 'string' && !name.startsWith('decimal') ? sqlText(value) : String(value);
}

const ORDERS = {
  eq: ['=', (order) => order === 0],
  ne: ['<>', (order) => order !== 0],
  lt: ['<', (order) => order < 0],
  lte: ['<=', (order) => order <= 0],
  gt: ['>', (order) => order > 0],
  gte: ['>=', (order) => order >= 0],
};

// Null is SQL's unknown.
const any = (truths) => (truths.includes(true) ? true : truths.includes(null) ? null : false);
const not = (truth) => (truth === null ? null : !truth);

/** Applies `test` to what lies on a path. With `enters`, a list at its end stands for its elements. */
function along(type, value, path, test, enters) {
  if (type.kind === 'leaf' || (path.length === 0 && !enters)) return test(value);
  if (type.kind === 'struct') {
    const [, inner] = type.fields.find(([name]) => name === path[0]);
    return along(inner, value?.[path[0]] ?? null, path.slice(1), test, enters);
  }
  if (value === null) return null;
  if (type.kind === 'list') return any(value.map((element) => along(type.element, element, path, test, enters)));
  const values = value instanceof Map ? [...value.values()] : Object.values(value);
  return any(values.map((inner) => along(type.value, inner, path.slice(1), test, enters)));
}

function randomField(random, type, path = [], isFlat = true) {
  if (type.kind === 'leaf') return { path, name: type.name, isFlat };
  if (type.kind === 'list') return randomField(random, type.element, path, false);
  if (type.kind === 'map') return randomField(random, type.value, [...path, 'value'], false);
  const [name, inner] = random.pick(type.fields);
  return randomField(random, inner, [...path, name], isFlat);
}

function randomCondition(random, schema, rows) {
  const { path, name, isFlat } = randomField(random, schema);
  const column = path.join('.');
  const operands = [];
  for (let tries = 0; tries < 20 && operands.length < 4; tries++) {
    const { row } = random.pick(rows);
    const note = (value) =>
      value !== null && operands.push({ value, sql: `(select ${column} from t where row = ${row})` });
    along(schema, rows[row], path, note, true);
  }
  if (operands.length === 0 || random.chance(0.12)) {
    const outer = path.slice(0, random.int(1, path.length));
    const text = `${outer.join('.')} is null`;
    const test = (row) => along(schema, row, outer, (value) => value === null, false);
    return { where: { [outer.join('.')]: null }, text, sql: isFlat ? text : undefined, test };
  }
  const made = (condition, text, sql, test) => ({
    where: { [column]: condition },
    text,
    sql: isFlat ? sql : undefined,
    test: (row) => along(schema, row, path, (value) => (value === null ? null : test(value)), true),
  });
  // DuckDB's NaN equals itself and is above all else.
  const inSql = (operator, { sql }) => {
    const plain = `${column} ${ORDERS[operator][0]} ${sql}`;
    if (!/^(float|double)/.test(name)) return plain;
    return `(case when ${column} is null then null when isnan(${column}) or isnan(${sql}) then ${operator === 'ne'} else ${plain} end)`;
  };
  const [first] = operands;
  if (name === 'string' && random.chance(0.2)) {
    const start = [...first.value].slice(0, random.int(0, 3)).join('');
    const sql = `starts_with(hex(encode(${column})), '${Buffer.from(start).toString('hex').toUpperCase()}')`;
    return made({ startsWith: start }, `starts_with(${column}, ${sqlText(start)})`, sql, (value) =>
      value.startsWith(start),
    );
  }
  if (random.chance(0.25)) {
    const isIn = random.chance(0.7);
    const values = operands.map(({ value }) => value);
    return made(
      { [isIn ? 'in' : 'notIn']: values },
      `${column} ${isIn ? 'in' : 'not in'} (${values.map((value) => literal(name, value))})`,
      `${isIn ? '' : 'not '}(${operands.map((operand) => inSql('eq', operand)).join(' or ')})`,
      (value) => values.some((other) => compare(name, value, other) === 0) === isIn,
    );
  }
  const operator = random.pick(name === 'interval' ? ['eq', 'ne'] : ['eq', ...Object.keys(ORDERS)]);
  const [sign, holds] = ORDERS[operator];
  return made(
    { [operator]: first.value },
    `${column} ${sign} ${literal(name, first.value)}`,
    inSql(operator, first),
    (value) => holds(compare(name, value, first.value)),
  );
}

/** Each of `rows` has its own number as `row`. `sql` is for a table `t` of them, and absent for a test below a list. */
export function randomFilter(random, schema, rows, depth = 2) {
  if (depth === 0 || random.chance(0.4)) return randomCondition(random, schema, rows);
  const kind = random.pick(['AND', 'OR', 'NOT']);
  const parts = random.array(kind === 'NOT' ? 1 : random.int(2, 3), () =>
    randomFilter(random, schema, rows, depth - 1),
  );
  const spelt = (form) =>
    parts.every((part) => part[form])
      ? (kind === 'NOT' ? 'NOT ' : '') + parts.map((part) => `(${part[form]})`).join(` ${kind} `)
      : undefined;
  return {
    where: { [kind]: kind === 'NOT' ? parts[0].where : parts.map((part) => part.where) },
    text: spelt('text'),
    sql: spelt('sql'),
    test(row) {
      const truths = parts.map((part) => part.test(row));
      return kind === 'OR' ? any(truths) : not(any(kind === 'AND' ? truths.map(not) : truths));
    },
  };
}

/** Sorts by the first flat column half of the time, and adds the column `row`. */
export function numbered(random, schema, rows) {
  const [column, { name } = {}] = schema.fields.find(([, type]) => type.kind === 'leaf') ?? [];
  const isLast = (value) => value === null || Number.isNaN(value);
  const order = ({ [column]: a }, { [column]: b }) =>
    isLast(a) || isLast(b) ? isLast(a) - isLast(b) : compare(name, a, b);
  const ordered = name && random.chance(0.5) ? rows.toSorted(order) : rows;
  return {
    schema: { ...schema, fields: [...schema.fields, ['row', { kind: 'leaf', name: 'int32', nullable: false }]] },
    rows: ordered.map((values, row) => ({ ...values, row })),
  };
}

/** Every way of asking gives `expected`. Returns the explanation. */
export async function assertFilters(random, source, { where, text }, expected, context) {
  const label = `${context}: ${text}`;
  const dataset = await open(source instanceof Uint8Array && random.chance(0.5) ? recordingSource(source) : source);
  try {
    assertSameRows(await collect(dataset.rows({ where })), expected, label);
    assertSameRows(
      await readRows(source, { where: text, skipping: false }),
      expected,
      `${label}, as text without skipping`,
    );
    assertSameRows((await dataset.table()).filter(where).toRows(), expected, `${label}, on a Table`);
    assert.equal(await dataset.count({ where }), expected.length, label);
    const [offset, limit] = [random.int(0, expected.length), random.int(0, 40)];
    const some = (await dataset.table({ where: text, offset, limit, columns: ['row'] })).toRows();
    const wanted = expected.slice(offset, offset + limit).map(({ row }) => ({ row }));
    assertSameRows(some, wanted, `${label}, offset ${offset}, limit ${limit}`);
    const explanation = await dataset.explain({ where });
    assert.ok(explanation.rows.read >= expected.length, label);
    return explanation;
  } finally {
    await dataset.close();
  }
}

export const reasonsIn = ({ details }) => details.flatMap((file) => file.groups.map((group) => group.skippedBy));
