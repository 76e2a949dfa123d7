import * as inlay from 'inlay';
import { digest, digestRows, RowSink } from '../data/digest.js';

function digestTable(table) {
  const columns = table.schema.fields.map(({ name }) => [name, table.column(name)]);
  return digest(table.numRows, (index) =>
    Object.fromEntries(columns.map(([name, column]) => [name, column.get(index)])),
  );
}

export const readColumns = ({ file, columns, threads }) => ({
  run: () => inlay.readTable(file, { columns, jobs: threads }),
  digest: digestTable,
});

export const readRows = ({ file, threads }) => ({
  run: () => inlay.readRows(file, { jobs: threads }),
  digest: digestRows,
});

export const streamRows = ({ file, rows, threads }) => ({
  async run() {
    const sink = new RowSink(rows);
    const dataset = await inlay.open(file);
    for await (const batch of dataset.batches({ jobs: threads })) for (const row of batch) sink.add(row);
    await dataset.close();
    return sink;
  },
  digest: (sink) => sink.digest(),
});

export const filterRows = ({ file, filter: { column, operator, value }, threads }) => ({
  run: () => inlay.readRows(file, { where: { [column]: { [operator]: value } }, jobs: threads }),
  digest: digestRows,
});

export const readSchema = ({ file }) => ({
  run: () => inlay.readSchema(file),
  digest: (schema) => schema.fields.map((field) => field.name),
});

export const writeColumns = ({ file, output, threads }) => ({
  prepare: () => inlay.readTable(file, { jobs: threads }),
  run: (table) => inlay.write(output, table, { jobs: threads }),
});

export const writeRows = ({ file, output, threads }) => ({
  prepare: async () => ({
    rows: await (await import('./plain-rows.js')).plainRows(file),
    schema: await inlay.readSchema(file),
  }),
  run: ({ rows, schema }) => inlay.write(output, rows, { schema, jobs: threads }),
});
