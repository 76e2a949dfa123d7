// Runs in the page, and times one call there.
import { digestRows } from '../data/digest.js';

const READERS = {
  inlay: async () => (await import('inlay')).readRows,
  async hyparquet() {
    const [{ parquetReadObjects }, { compressors }] = await Promise.all([
      import('hyparquet'),
      import('hyparquet-compressors'),
    ]);
    return (file) => parquetReadObjects({ file, compressors });
  },
};

/** A target that keeps nothing. */
const discard = () => new WritableStream();

const rewriting = (compression) => (inlay, file) => async () =>
  (await inlay.convert(file, discard(), { to: 'parquet', compression })).rows;

/** Each prepares a job on a file, untimed, and gives a function that does it and counts its rows. */
const LARGE_JOBS = {
  columns: (inlay, file) => async () => (await inlay.readTable(file)).numRows,
  stream: (inlay, file) => async () => {
    let count = 0;
    for await (const _ of (await inlay.open(file)).rows()) count++;
    return count;
  },
  aggregate: (inlay, file) => async () => {
    const groups = await (await inlay.open(file)).aggregate({ groupBy: 'customer', values: { n: { count: 'id' } } });
    return Number(groups.column('n').sum());
  },
  sort: (inlay, file) => async () => (await inlay.readTable(file, { orderBy: 'email' })).numRows,
  'to-zstd': rewriting('zstd'),
  'to-gzip': rewriting('gzip'),
  'to-brotli': rewriting('brotli'),
  'to-csv': (inlay, file) => async () => (await inlay.convert(file, discard(), { to: 'csv' })).rows,
  async 'from-csv'(inlay, file) {
    const parts = [];
    await inlay.convert(file, new WritableStream({ write: (part) => void parts.push(part.slice()) }), { to: 'csv' });
    const text = new Blob(parts);
    return async () => (await inlay.convert(text, discard(), { from: 'csv', to: 'parquet' })).rows;
  },
  async 'write-columns'(inlay, file) {
    const table = await inlay.readTable(file, { jobs: 1 });
    return async () => (await inlay.write(discard(), table)).rows;
  },
  async 'write-rows'(inlay, file) {
    const rows = await inlay.readRows(file, { jobs: 1 });
    return async () => (await inlay.write(discard(), rows)).rows;
  },
};

/** Also gives the longest wait of a timer that is always due. */
async function timed(run) {
  gc();
  const start = performance.now();
  let [last, stretch] = [start, 0];
  const tick = () => ([stretch, last] = [Math.max(stretch, performance.now() - last), performance.now()]);
  const timer = setInterval(tick);
  const result = await run();
  tick();
  clearInterval(timer);
  return { time: last - start, stretch, result };
}

let bytes;

globalThis.call = async ({ library, largeJob }) => {
  bytes ??= await (await fetch('file')).arrayBuffer();
  if (largeJob) {
    const { result, ...measured } = await timed(await LARGE_JOBS[largeJob](await import('inlay'), bytes));
    return { ...measured, digest: result };
  }
  const read = await READERS[library]();
  const { result, ...measured } = await timed(() => read(bytes));
  return { ...measured, digest: digestRows(result) };
};
