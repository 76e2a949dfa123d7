import { aggregateJobs } from '../aggregates.js';
import * as jobs from '../jobs.js';
import { sortJobs } from '../sorts.js';

const target = { title: 'Whole process, all jobs', mean: 1.5, worst: 1 };
const on = (job, shapes, moreShapes, more) => ({ ...job, shapes, moreShapes, target, ...more });
const throughLibrary = { via: 'library' };

// hyparquet starts sooner without its compressors, and then runs slower, so it races both ways.
const readRows = {
  ...jobs.readRows,
  contenders: {
    ...jobs.contenders('readRows', ['inlay', 'duckdb', 'polars', 'hyparquet']),
    ...jobs.contenders('readRows', ['hyparquet-alone'], { shapes: ['small'] }),
  },
  // Prose has few rows for its size, so its whole file is read.
  input: (shape, context) => (shape === 'prose' ? jobs.readInput : jobs.rowInput)(shape, context),
};

export default {
  name: 'once',
  title: 'Run once',
  jobs: [
    on(jobs.readColumns, ['mixed', 'prose', 'wide'], ['doubles', 'flights', 'nested', 'walks', 'small']),
    on(readRows, ['mixed', 'prose', 'small'], ['flights', 'nested', 'doubles', 'wide']),
    on(jobs.filter, ['mixed'], ['large'], throughLibrary),
    on(jobs.count, ['mixed'], ['small', 'large']),
    on(jobs.rewriteSnappy, ['zstd'], ['prose'], throughLibrary),
    on(jobs.rewriteZstd, ['mixed', 'wide', 'small'], ['doubles', 'flights', 'nested', 'walks']),
    on(jobs.partition, ['flights']),
    on(jobs.merge, ['mixed'], ['nested'], throughLibrary),
    on(jobs.fromCsv, ['mixed'], ['prose', 'walks', 'small']),
    on(jobs.fromCsvGz, ['mixed']),
    on(jobs.fromJsonl, ['nested'], ['mixed']),
    on(jobs.fromJsonlGz, ['nested']),
    on(jobs.toCsv, ['mixed'], ['prose', 'walks', 'small']),
    on(jobs.toCsvGz, ['mixed']),
    on(jobs.toJsonl, ['nested'], ['mixed']),
    on(jobs.toJsonlGz, ['nested']),
    on(jobs.fromFeather, ['mixed'], ['nested']),
    on(jobs.toFeather, ['mixed'], ['nested']),
    on(jobs.generate, ['sensors'], ['orders', 'clinic']),
    on(jobs.verify, ['mixed'], ['prose', 'nested', 'wide']),
    ...aggregateJobs({ title: 'Whole process, aggregates', mean: 1.25 }),
    ...sortJobs({ title: 'Whole process, sorting', mean: 1.25 }),
  ],
};
