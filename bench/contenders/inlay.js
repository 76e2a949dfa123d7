import { digest, digestRows, RowSink } from '../data/digest.js';

/** The runner names the build, which is another one for `--baseline`. */
const BUILD = process.env.INLAY_BUILD;
const inlay = await import(`${BUILD}/dist/node/index.js`);

function readOptions({ columns, filter, threads, geo, key }) {
  const where = filter && { [filter.column]: { [filter.operator]: filter.value } };
  return { columns, where, jobs: threads, geo, keys: key && (() => Buffer.from(key, 'hex')) };
}

const writeOptions = ({ threads, algorithm, key }) => ({
  jobs: threads,
  encryption: key && { footerKey: Buffer.from(key, 'hex'), algorithm },
});

function digestTable(table) {
  const columns = table.schema.fields.map(({ name }) => [name, table.column(name)]);
  return digest(table.numRows, (index) =>
    Object.fromEntries(columns.map(([name, column]) => [name, column.get(index)])),
  );
}

async function withDataset(file, action) {
  const dataset = await inlay.open(file);
  const result = await action(dataset);
  await dataset.close();
  return result;
}

/** With a `key` or `isRewritten`, the file that is read is Inlay's own copy, made beforehand. */
const reading = (read, digest) => (input) => ({
  async prepare() {
    if (!input.key && !input.isRewritten) return input.file;
    const copy = `${input.scratch}/copy-${process.pid}.parquet`;
    await inlay.write(copy, await inlay.readTable(input.file), writeOptions(input));
    return copy;
  },
  run: (file) => read(file, readOptions(input)),
  digest,
});

export const readColumns = reading(inlay.readTable, digestTable);

export const readFolderColumns = (input) => readColumns({ ...input, file: input.folder });

export const readRows = reading(inlay.readRows, digestRows);

const streaming = (consume) => (input) => ({
  run: () =>
    withDataset(input.file, async (dataset) => {
      const sink = new RowSink(input.rows);
      await consume(dataset, readOptions(input), sink);
      return sink;
    }),
  digest: (sink) => sink.digest(),
});

export const streamRows = streaming(async (dataset, options, sink) => {
  for await (const row of dataset.rows(options)) sink.add(row);
});

export const streamBatches = streaming(async (dataset, options, sink) => {
  for await (const batch of dataset.batches(options)) sink.addAll(batch);
});

export const readSchema = ({ file }) => ({
  run: () => inlay.readSchema(file),
  digest: (schema) => schema.fields.map((field) => field.name),
});

export const count = (input) => ({
  run: () => withDataset(input.file, (dataset) => dataset.count(readOptions(input))),
  digest: Number,
});

export const planTable = ({ file, day }) => ({
  run: () => withDataset(file, (dataset) => dataset.count({ where: { day } })),
  digest: Number,
});

export const verify = ({ file, threads }) => ({
  run: () => inlay.verify(file, { jobs: threads }),
  digest: ({ ok, rows, problems }) => (ok ? rows : problems[0].message),
});

export function convert(input) {
  const { where, jobs } = readOptions(input);
  const { file, output, compression, partitionBy } = input;
  return {
    run: () => inlay.convert(file, output, { where, jobs, compression, partitionBy: partitionBy && [partitionBy] }),
  };
}

export const writeColumns = (input) => ({
  prepare: () => inlay.readTable(input.file, { jobs: input.threads }),
  run: (table) => inlay.write(input.output, table, writeOptions(input)),
});

export const writeRows = (input) => ({
  prepare: async () => ({
    rows: await (await import('./plain-rows.js')).plainRows(input.file),
    schema: await inlay.readSchema(input.file),
  }),
  run: ({ rows, schema }) => inlay.write(input.output, rows, { schema, ...writeOptions(input) }),
});

/** Rows go from one file to another as objects, and none is kept. */
export const pipeRows = ({ file, output, threads }) => ({
  run: () =>
    withDataset(file, (dataset) =>
      inlay.write(output, dataset.rows({ jobs: threads }), { schema: dataset.schema, jobs: threads }),
    ),
});

export const aggregate = ({ file, options, threads }) => ({
  run: () => inlay.aggregate(file, { ...options, jobs: threads }),
  digest: digestTable,
});

export const describe = ({ file, threads }) => ({
  run: () => inlay.describe(file, { jobs: threads }),
  digest: (columns) => columns.map(({ count }) => count),
});

export const topTen = ({ file, column, threads }) => ({
  run: () => inlay.readRows(file, { orderBy: { column, descending: true }, limit: 10, jobs: threads }),
  digest: (rows) => rows.map((row) => Number(row[column])),
});

export const sortedRewrite = ({ file, output, keys, threads }) => ({
  run: () => inlay.convert(file, output, { orderBy: keys, jobs: threads }),
});

export async function generateCells({ seed, side, [side]: { config, rows } }) {
  const { generate } = await import(`${BUILD}/dist/node/generate.js`);
  return {
    prepare: () => generate(config, { seed, count: rows, jobs: 1 }),
    run: (data) => data.write(new WritableStream(), { format: 'parquet' }),
    digest: (written) => ({ side, rows: written.rows }),
  };
}
