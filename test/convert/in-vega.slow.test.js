import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { DuckDBConnection } from '@duckdb/node-api';
import { read } from './in-support.js';

const FOLDER = 'node_modules/vega-datasets/data';
const connection = await DuckDBConnection.create();

/** A value in a form that both readers can give. */
function plain(value, type) {
  if (value instanceof Date) return /^date/.test(type) ? value.toISOString().slice(0, 10) : value.getTime();
  if (typeof value === 'object' && value !== null)
    return JSON.stringify(value, (_, inner) => (typeof inner === 'bigint' ? Number(inner) : inner));
  return typeof value === 'bigint' ? Number(value) : value;
}

/** JavaScript's own reading of a date in any of these files' forms, taken as UTC. */
const parseDate = (text) => new Date(/Z$|^\d{4}-..-..$/.test(text) ? text : `${text}${/\dT\d/.test(text) ? '' : ' '}Z`);

/** Whether a value that was read says the same as the one in the JSON. */
function says(found, written) {
  if (found === null || found === undefined) return written === null || written === undefined;
  if (found instanceof Date) return found.getTime() === parseDate(written).getTime();
  if (found !== written && /^\d{4}-..-..$/.test(found)) return found === plain(parseDate(written), 'date');
  if (typeof found === 'string')
    return found === written || JSON.stringify(JSON.parse(found)) === JSON.stringify(written);
  if (typeof found !== 'object') return plain(found) === written;
  return Object.keys({ ...found, ...written }).every((key) => says(found[key], written[key]));
}

for (const name of readdirSync(FOLDER)) {
  const [format, source] = [name.split('.').pop(), `${FOLDER}/${name}`];
  if (format === 'json') {
    test(`${name} keeps its values`, async () => {
      const { rows, types } = await read({ source }, format);
      const records = [JSON.parse(readFileSync(source, 'utf8'))].flat();
      const isWrapped = typeof records[0] !== 'object';
      assert.equal(rows.length, records.length);
      const wrong = rows.findIndex((row, i) => !says(isWrapped ? row.value : row, records[i]));
      assert.equal(wrong, -1, JSON.stringify([types, records[wrong]]).slice(0, 1000));
    });
  }
  if (format.endsWith('sv') || (format === 'json' && /^\s*\[\s*\{/.test(readFileSync(source, 'utf8')))) {
    test(`${name} agrees with DuckDB`, async () => {
      const { table } = await read({ source }, format);
      const result = await connection.run(`FROM read_${format === 'json' ? 'json' : 'csv'}($1, sample_size = -1)`, [
        source,
      ]);
      const columns = await result.getColumnsJS();
      assert.deepEqual(
        table.schema.fields.map(({ name }) => name),
        result.columnNames(),
      );
      for (const [i, { name, type }] of table.schema.fields.entries()) {
        const found = table.column(name).toArray();
        const context = `${name}: ${type} against ${result.columnType(i)}`;
        assert.equal(found.length, columns[i].length);
        // DuckDB leaves some forms of date as text.
        const isDate = (value) => typeof value === 'string' && /^(date|timestamp)/.test(type);
        const expected = columns[i].map((value) => (isDate(value) ? parseDate(value) : value));
        const wrong = found.findIndex((value, row) => plain(value, type) !== plain(expected[row], type));
        assert.equal(wrong, -1, `${context}: ${found[wrong]} against ${columns[i][wrong]}`);
      }
    });
  }
}
