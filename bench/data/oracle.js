// Says what a file holds, so that results can be checked. It runs in the runner, never beside a timed call.
import { plain, strideFor } from './digest.js';

let connection;

export async function query(sql, ...parameters) {
  if (!connection) {
    const { DuckDBConnection } = await import('@duckdb/node-api');
    connection = await DuckDBConnection.create();
  }
  return plain(await (await connection.run(sql, parameters)).getRowObjectsJS());
}

/** The digest of a Parquet file's rows; `columns` is a list of names and `where` is SQL. */
export async function digestFile(file, { columns = ['*'], where = 'true' } = {}) {
  const source = `SELECT ${columns.join(', ')} FROM read_parquet($1) WHERE ${where}`;
  const [{ rows }] = await query(`SELECT count(*) AS rows FROM (${source})`, file);
  const sample = await query(`FROM (${source}) QUALIFY (row_number() OVER () - 1) % ${strideFor(rows)} = 0`, file);
  return { rows, sample };
}
