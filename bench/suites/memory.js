import { contenders } from '../contenders/index.js';
import { digest, RowSink } from '../data/digest.js';
import { SHAPES } from '../data/shapes.js';
import { megabytes, times } from '../harness/report.js';
import { checkOutput, fileInput } from '../jobs.js';

const LIMIT_BYTES = 300e6;
const GROWTH_LIMIT = 1.3;
const SCHEMA = { id: 'int64', sensor: 'string', level: 'int32', value: 'double' };
const SENSORS = Array.from({ length: 100 }, (_, index) => `sensor ${index}`);

function rowAt(index, seed) {
  const random = Math.imul(index + seed, 0x9e3779b1) >>> 8;
  return { id: BigInt(index), sensor: SENSORS[random % 100], level: random % 997, value: random / 100 };
}

function* generateRows(count, seed) {
  for (let index = 0; index < count; index++) yield rowAt(index, seed);
}

const jobs = [
  {
    name: 'stream-in',
    title: 'Streaming rows from a file',
    shapes: ['2M', '20M'],
    budgets: 0,
    input: fileInput,
    contenders: {
      async inlay({ file, rows, threads }) {
        const { open } = await import('inlay');
        async function run() {
          const sink = new RowSink(rows);
          for await (const row of (await open(file)).rows({ jobs: threads })) sink.add(row);
          return sink;
        }
        return { run, digest: (sink) => sink.digest() };
      },
    },
  },
  {
    name: 'batches-in',
    title: "Streaming Tables from a file, and making each one's rows",
    shapes: ['2M', '20M'],
    budgets: 0,
    input: fileInput,
    contenders: contenders('streamRows', ['inlay']),
  },
  {
    name: 'stream-out',
    title: 'Streaming rows to a file',
    shapes: ['2M', '20M'],
    budgets: 0,
    input(shape, { seed, scale, folder }) {
      const rows = Math.ceil(SHAPES[shape].rows * scale);
      return { rows, seed, output: `${folder}/output.parquet`, expected: digest(rows, (index) => rowAt(index, seed)) };
    },
    contenders: {
      async inlay({ rows, seed, output, threads }) {
        const { write } = await import('inlay');
        return { run: () => write(output, generateRows(rows, seed), { schema: SCHEMA, jobs: threads }) };
      },
    },
    check: checkOutput,
  },
];

export default {
  title: 'Flat memory',
  method:
    'Inlay streams rows of four columns with its default options, once in each process. The files read have row groups of a million rows.',
  jobs,
  checks: (find) =>
    jobs.flatMap(({ name, title }) => {
      const [small, large] = ['2M', '20M'].map((shape) => find(name, shape)?.results.inlay?.memory);
      if (!small || !large) return [];
      const text = `${title}: 20M rows peak at ${megabytes(large)}, ${times(large / small)} the peak for 2M (target: under ${megabytes(LIMIT_BYTES)} and ${GROWTH_LIMIT}x)`;
      return { text, met: large < LIMIT_BYTES && large <= small * GROWTH_LIMIT };
    }),
};
