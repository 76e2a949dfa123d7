// Delta Lake and Iceberg tables: what their logs add to a scan, and how fast a long log is planned.
import { inPieces } from '../data/fixtures.js';
import { asDelta, asIceberg, DAYS, inMicroseconds, longDeltaLog, ROWS_IN_FILE } from '../data/tables.js';
import { megabytes } from '../harness/report.js';
import { checkCount, contenders, readInput, reading } from '../jobs.js';

const PLANNED_FILES = 100_000;
const PLANNING_LIMIT_BYTES = 500e6;
const OVER_FOLDER = { title: 'Plain folder over table', mean: 0.87, worst: 0.87 };

const tableInput = (asTable, share) => async (shape, context) => {
  const input = await readInput(shape, context, { share });
  const folder = await inMicroseconds(await inPieces(input.file, 8));
  return { ...input, folder, file: await asTable(folder) };
};

const besideFolder = (name, title, asTable) => ({
  ...reading(name, title, 'readColumns', ['inlay'], tableInput(asTable, 1)),
  note: 'Inlay races itself: the table, beside the same files as a plain folder.',
  contenders: { ...contenders('readColumns', ['inlay']), plain: { library: 'inlay', action: 'readFolderColumns' } },
  calls: 5,
  moreShapes: ['mixed'],
  target: OVER_FOLDER,
});

const icebergRows = {
  ...reading(
    'iceberg-rows',
    'An Iceberg table to row objects',
    'readRows',
    ['inlay', 'icebird'],
    tableInput(asIceberg, 0.3),
  ),
  moreShapes: ['mixed'],
  target: { title: 'Iceberg tables', mean: 3 },
};

const planDelta = {
  name: 'delta-plan',
  title: 'Find one partition in a Delta table of 100,000 files',
  note: "Inlay counts the partition's rows from the log, and deltalake lists its files. The memory of deltalake, which runs in Python, is not measured.",
  async input(shape, { scale }) {
    const filesInDay = Math.ceil((PLANNED_FILES * scale) / DAYS);
    return { file: await longDeltaLog(shape, filesInDay * DAYS), day: '2024-02-01', rows: filesInDay * ROWS_IN_FILE };
  },
  contenders: contenders('planTable', ['inlay', 'deltalake']),
  check: checkCount,
  moreShapes: ['checkpoint', 'commits'],
  target: { title: 'Planning a Delta table', mean: 1, worst: 1 },
};

function memoryCheck({ job, shape, results }) {
  const memory = job === planDelta.name && results.inlay?.memory;
  if (!memory) return [];
  const text = `${job}, ${shape}: the peak is ${megabytes(memory)} (target: under ${megabytes(PLANNING_LIMIT_BYTES)})`;
  return [{ text, met: memory < PLANNING_LIMIT_BYTES }];
}

export default {
  name: 'tables',
  title: 'Delta Lake and Iceberg, warm',
  isWarm: true,
  jobs: [
    icebergRows,
    besideFolder('iceberg-columns', 'An Iceberg table to columns', asIceberg),
    besideFolder('delta-columns', 'A Delta table to columns', asDelta),
    planDelta,
  ],
  checks: (races) => races.flatMap(memoryCheck),
};
