// Runs in the page: times one library's calls, as harness/child.js does in Node.
import { digestRows } from '../data/digest.js';
import { wantsAnotherCall } from '../harness/repeat.js';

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

globalThis.measure = async (library, budget) => {
  const bytes = await (await fetch('file')).arrayBuffer();
  const loadStart = performance.now();
  const read = await READERS[library]();
  const measured = { times: [], loadTime: performance.now() - loadStart };
  async function call() {
    const start = performance.now();
    const rows = await read(bytes);
    measured.times.push(performance.now() - start);
    measured.memory ??= performance.memory.usedJSHeapSize;
    measured.digest ??= digestRows(rows);
  }
  do {
    gc();
    await call();
  } while (wantsAnotherCall(measured.times, budget, true));
  // A page cannot see its CPU time.
  return { ...measured, cpuTimes: measured.times };
};
