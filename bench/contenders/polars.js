import { digest, digestRows, RowSink } from '../data/digest.js';
import { plainRows } from './plain-rows.js';
import { loadPolars } from './polars-package.js';
import { zipRows } from './zip-rows.js';

const pl = loadPolars();
const STREAM_BATCH_ROWS = 4096;
const WIDE_COLUMNS = 100;

const isDecimal = (type) => type.variant === 'Decimal';

/** It gives JavaScript no decimals, only their doubles. */
function withDoubles(frame) {
  const decimals = frame.getColumns().filter((series) => isDecimal(series.dtype));
  return decimals.length > 0 ? frame.withColumns(...decimals.map((series) => series.cast(pl.Float64))) : frame;
}

/** toObject is twice as fast as toRecords on a narrow frame, and far slower on a wide one. */
function records(frame) {
  if (frame.width > WIDE_COLUMNS) return frame.toRecords();
  const columns = withDoubles(frame).toObject();
  return zipRows(Object.keys(columns), Object.values(columns));
}

/** Twice as fast as readRecords, which also loses dates, decimals and lists of structs. */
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
    save(pl.DataFrame(Object.entries(schema).map(([name, type]) => toSeries(rows, name, type))), output);
  },
});
