// The peers of the csv-in suite, as a command: node csv-in.js NAME INPUT [OUTPUT].
import { createReadStream, readFileSync } from 'node:fs';

const [name, input, output] = process.argv.slice(2);
const quote = (path) => `'${path.replaceAll("'", "''")}'`;

/** The types that udsv's strings are given, since it finds them from the first rows alone. */
const integer = ['INT64', BigInt];
const double = ['DOUBLE', Number];
const instant = ['TIMESTAMP', (text) => new Date(text)];
const TYPES = {
  id: integer,
  customer: integer,
  ordered: instant,
  shipped: instant,
  quantity: integer,
  price: double,
  discount: double,
  gift: ['BOOLEAN', (text) => text === 'true'],
};

async function splitWithUdsv() {
  const { inferSchema, initParser } = await import('udsv');
  const text = readFileSync(input, 'utf8');
  const schema = inferSchema(text);
  return { names: schema.cols.map((column) => column.name), columns: initParser(schema).stringCols(text) };
}

const PEERS = {
  async duckdb() {
    const { DuckDBConnection } = await import('@duckdb/node-api');
    await (await DuckDBConnection.create()).run(`COPY (FROM ${quote(input)}) TO ${quote(output)}`);
  },
  async 'udsv-hyparquet'() {
    const [{ parquetWriteFile }, { snappyCompressor }] = await Promise.all([
      import('hyparquet-writer'),
      import('hysnappy'),
    ]);
    const { names, columns } = await splitWithUdsv();
    const columnData = names.map((name, i) => {
      const [type, parse] = TYPES[name] ?? ['STRING', String];
      return { name, type, data: columns[i].map((text) => (text === '' ? null : parse(text))) };
    });
    parquetWriteFile({
      filename: output,
      columnData,
      compressors: { SNAPPY: snappyCompressor() },
      rowGroupSize: 100_000,
    });
  },
  async 'udsv-split'() {
    const { inferSchema, initParser } = await import('udsv');
    let parser;
    let rows = 0;
    for await (const text of createReadStream(input, 'utf8')) {
      parser ??= initParser(inferSchema(text));
      parser.chunk(text, parser.stringArrs, () => void rows++);
    }
    parser.end();
    console.log(rows);
  },
  async 'csv-parse-split'() {
    const { parse } = await import('csv-parse');
    let rows = 0;
    createReadStream(input)
      .pipe(parse({ from: 2 }))
      .on('data', () => rows++)
      .on('end', () => console.log(rows));
  },
};

await PEERS[name]();
