import { versions } from '../contenders/index.js';
import { manyFilesInput } from '../data/many-files.js';

const reading = (name, sourceOf) => async (input) =>
  (await import(`../contenders/${name}.js`)).readRows({ ...input, file: sourceOf(input) });

const job = (rows) => ({
  name: `files-of-${rows}`,
  title: `1,000 files of ${rows} rows to row objects`,
  shapes: ['mixed'],
  input: (shape, context) => manyFilesInput(shape, context, { name: `of-${rows}`, count: 1000, share: rows / 1000 }),
  contenders: {
    inlay: reading('inlay', ({ folder }) => folder),
    duckdb: reading('duckdb', ({ folder }) => `${folder}/*.parquet`),
  },
  targets: [{ ratio: 2 }],
});

export default {
  title: 'Many files',
  method: "One local folder, on all cores. Every call lists the folder and reads each file's footer anew.",
  versions: () => versions(['duckdb']),
  jobs: [job(10), job(100), job(500)],
};
