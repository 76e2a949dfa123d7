import { digest, digestRows, RowSink } from '../data/digest.js';
import { plainRows } from './plain-rows.js';
import { loadPolars } from './polars-package.js';
import { zipRows } from './zip-rows.js';

const pl = loadPolars();
const STREAM_BATCH_ROWS = 16_384;
const FEW_ROWS = 1000;
const SIMPLE_TYPES = /^(Int|Float|String|Utf8)/;

const isDecimal = (type) => type.variant === 'Decimal';

/** It gives JavaScript no decimals, only their doubles. */
function withDoubles(frame) {
  if (!frame.dtypes.some(isDecimal)) return frame;
  const decimals = frame.getColumns().filter((series) => isDecimal(series.dtype));
  return frame.withColumns(...decimals.map((series) => series.cast(pl.Float64)));
}

/** toObject is twice as fast as toRecords once the rows outweigh its cost for each column. */
function records(frame) {
  if (frame.height < FEW_ROWS) return withDoubles(frame).toRecords();
  const columns = withDoubles(frame).toObject();
  return zipRows(Object.keys(columns), Object.values(columns));
}

/** On many rows, twice as fast as readRecords, which also loses dates, decimals and lists of structs. */
function toSeries(rows, name, type) {
  if (type.variant === 'List' || type.variant === 'Struct') {
    const json = Buffer.from(JSON.stringify(rows.map((row) => ({ [name]: row[name] ?? null }))));
    return pl.readJSON(json, { inferSchemaLength: 1000 }).getColumn(name).cast(type);
  }
  const isInt64 = type.variant === 'Int64';
  const values = rows.map((row) => (isInt64 && row[name] !== null ? Number(row[name]) : row[name]));
  return isDecimal(type) ? pl.Series(name, values, pl.Float64).cast(type) : pl.Series(name, values, type);
}

const save = (frame, output) => frame.writeParquet(output, { compression: 'snappy' });

export const readColumns = ({ file, columns }) => ({
  run: () => pl.readParquet(file, { columns }),
  // A frame of one row cannot give up its structs, so each sampled row comes with a neighbour.
  digest: (frame) => digest(frame.height, (index) => records(frame.slice(Math.max(0, index - 1), 2))[index ? 1 : 0]),
});

export const readRows = ({ file }) => ({ run: () => records(pl.readParquet(file)), digest: digestRows });

export const streamRows = ({ file, rows }) => ({
  run() {
    const sink = new RowSink(rows);
    // It has no batched reader for JavaScript: the columns are read whole, and only the objects are streamed.
    const frame = pl.readParquet(file);
    while (sink.count < frame.height) sink.addAll(records(frame.slice(sink.count, STREAM_BATCH_ROWS)));
    return sink;
  },
  digest: (sink) => sink.digest(),
});

export const filterRows = ({ file, filter: { column, operator, value } }) => ({
  run: () => records(pl.scanParquet(file).filter(pl.col(column)[operator](value)).collectSync()),
  digest: digestRows,
});

export const readSchema = ({ file }) => ({ run: () => pl.scanParquet(file).columns, digest: (names) => names });

export const writeColumns = ({ file, output }) => ({
  prepare: () => pl.readParquet(file),
  run: (frame) => save(frame, output),
});

export const writeRows = ({ file, output }) => ({
  prepare: async () => ({ rows: await plainRows(file), schema: pl.readParquet(file).schema }),
  run({ rows, schema }) {
    const fields = Object.entries(schema);
    const isShortAndSimple = rows.length < FEW_ROWS && fields.every(([, type]) => SIMPLE_TYPES.test(type.variant));
    const frame = isShortAndSimple
      ? pl.readRecords(rows, { schema })
      : pl.DataFrame(fields.map(([name, type]) => toSeries(rows, name, type)));
    save(frame, output);
  },
});
