import { milliseconds } from '../harness/report.js';
import { checkCount, checkDigest, readInput, rowInput } from '../jobs.js';

const LONGEST_STRETCH_MS = 50;
const SHAPES = ['mixed', 'flights', 'nested', 'prose', 'doubles', 'gzip', 'zstd', 'brotli'];
const LARGE_JOBS = {
  columns: 'Bytes to columns',
  stream: 'Bytes to row objects, by `rows()`',
  aggregate: 'Count the rows of 100,000 groups',
  sort: 'Sort by text',
  'to-zstd': 'Rewrite in zstd',
  'to-gzip': 'Rewrite in gzip',
  'to-brotli': 'Rewrite in brotli',
  'to-csv': 'To CSV',
  'from-csv': 'CSV to Parquet',
  'write-columns': 'Columns to a file',
  'write-rows': 'Row objects to a file',
};

const inPage = (input) => ({ library: 'browser', action: 'inPage', input });

const largeJob = ([name, title]) => ({
  name: `browser-${name}`,
  title,
  moreShapes: ['mixed'],
  turns: 3,
  input: readInput,
  contenders: {
    inlay: inPage({ largeJob: name, isFirst: true }),
    'inlay-alone': inPage({ largeJob: name, isFirst: true, hasWorkers: false }),
  },
  check: checkCount,
});

const checksOf = ({ job, shape, results }) =>
  Object.entries(results)
    .filter(([, { role, stretch }]) => role === 'inlay' && stretch)
    .map(([name, { stretch }]) => ({
      text: `${job} ${shape}, ${name}: the longest stretch is ${milliseconds(stretch)} (target: at most ${LONGEST_STRETCH_MS})`,
      met: stretch <= LONGEST_STRETCH_MS,
    }));

export default {
  name: 'browser',
  title: 'In a browser',
  isWarm: true,
  jobs: [
    {
      name: 'browser-rows',
      title: 'Bytes to row objects, all kept',
      note: "Headless Chromium reads a file that the page already holds. `inlay-csp` runs under a policy that forbids generated code. The page's memory and processor time are not measured.",
      moreShapes: SHAPES,
      target: { title: 'In a browser', mean: 2 },
      input: rowInput,
      contenders: {
        inlay: inPage({ library: 'inlay' }),
        'inlay-csp': inPage({ library: 'inlay', isStrict: true }),
        hyparquet: inPage({ library: 'hyparquet' }),
      },
      check: checkDigest,
    },
    {
      name: 'browser-first-rows',
      title: "Bytes to row objects, as a page's first call",
      note: "Each turn has a new page, which already holds the file and has imported the library. hyparquet's codecs are part of that import, where Inlay fetches its own during the call.",
      moreShapes: SHAPES,
      target: { title: "A page's first read", mean: 1.5, worst: 1.5 },
      input: rowInput,
      contenders: {
        inlay: inPage({ library: 'inlay', isFirst: true }),
        hyparquet: inPage({ library: 'hyparquet', isFirst: true }),
      },
      check: checkDigest,
    },
    ...Object.entries(LARGE_JOBS).map(largeJob),
  ],
  checks: (races) => races.flatMap(checksOf),
};
