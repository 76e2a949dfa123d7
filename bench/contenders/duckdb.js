import {
  DuckDBConnection,
  DuckDBDataChunkWriter,
  JSDuckDBValueConverter,
  JSToDuckDBValueConverter,
} from '@duckdb/node-api';
import { digestBatches, digestRows, RowSink } from '../data/digest.js';
import { plainRows } from './plain-rows.js';
import { zipRows } from './zip-rows.js';

const connection = await DuckDBConnection.create();

const quote = (path) => `'${path.replaceAll("'", "''")}'`;
const select = (file, columns = ['*']) => `SELECT ${columns.join(', ')} FROM read_parquet(${quote(file)})`;
const save = (output) => connection.run(`COPY data TO ${quote(output)} (FORMAT parquet, COMPRESSION snappy)`);

/** Faster than getRowObjectsJS. */
async function objects(sql) {
  const result = await connection.run(sql);
  const columns = await result.getColumnsJS();
  return columns.length > 0 ? zipRows(result.columnNames(), columns) : [];
}

export const readColumns = ({ file, columns }) => ({
  async run() {
    const result = await connection.run(select(file, columns));
    return { result, chunks: await result.fetchAllChunks() };
  },
  digest({ result, chunks }) {
    const names = result.columnNames();
    const rowAt = (chunk, index) =>
      Object.fromEntries(chunk.convertRowValues(index, JSDuckDBValueConverter).map((value, at) => [names[at], value]));
    return digestBatches(chunks, (chunk) => chunk.rowCount, rowAt);
  },
  afterEach: ({ result }) => result.closeSync(),
});

export const readRows = ({ file }) => ({ run: () => objects(select(file)), digest: digestRows });

export const streamRows = ({ file, rows }) => ({
  async run() {
    const sink = new RowSink(rows);
    const result = await connection.stream(select(file));
    const names = result.columnNames();
    for await (const chunk of result) sink.addAll(zipRows(names, chunk.convertColumns(JSDuckDBValueConverter)));
    return sink;
  },
  digest: (sink) => sink.digest(),
});

export const filterRows = ({ file, where }) => ({
  run: () => objects(`${select(file)} WHERE ${where}`),
  digest: digestRows,
});

export const readSchema = ({ file }) => ({
  // Preparing a query binds its columns' names and types, sooner than parquet_schema lists them.
  run: () => connection.prepare(select(file)),
  digest: (statement) => Array.from({ length: statement.columnCount }, (_, index) => statement.columnName(index)),
  afterEach: (statement) => statement.destroySync(),
});

export const writeColumns = ({ file, output }) => ({
  prepare: () => connection.run(`CREATE TABLE data AS ${select(file)}`),
  run: () => save(output),
});

export const writeRows = ({ file, output }) => ({
  prepare: () => plainRows(file),
  async beforeEach(rows) {
    await connection.run(`CREATE OR REPLACE TABLE data AS ${select(file)} LIMIT 0`);
    return rows;
  },
  async run(rows) {
    const names = Object.keys(rows[0]);
    const appender = await connection.createAppender('data');
    const writer = DuckDBDataChunkWriter.forAppender(appender, { converter: JSToDuckDBValueConverter });
    for (const row of rows) writer.appendRow(names.map((name) => row[name] ?? null));
    writer.flush();
    appender.closeSync();
    await save(output);
  },
});
