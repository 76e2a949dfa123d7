// A writer or reader in a process of its own, for commit.test.js. Its argument is JSON.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { callbackify, promisify } from 'node:util';

const { job, folder, storage, ...settings } = JSON.parse(process.argv[2]);
const { open, readRows, readTable, write } = await import('inlay');
const { partitionBy, rowsOf } = await import('../dataset/commit-support.js');

/** Writes, and kills itself at the step numbered `stop`. A step is the moment before or after a change of the store. */
async function die({ rows, mode, stop }) {
  let steps = 0;
  const step = () => ++steps === stop && process.kill(process.pid, 'SIGKILL');
  const stepped =
    (change) =>
    async (...args) => {
      step();
      return change(...args).finally(step);
    };
  if (storage) storage.fetch = (url, init) => (init.method === 'GET' ? fetch : stepped(fetch))(url, init);
  else {
    for (const name of ['open', 'rename', 'unlink', 'rmdir']) fs.promises[name] = stepped(fs.promises[name]);
    for (const name of ['link', 'rename', 'unlink']) fs[name] = callbackify(stepped(promisify(fs[name])));
    const { mkdirSync } = fs;
    fs.mkdirSync = (...args) => [mkdirSync(...args), step()][0];
    syncBuiltinESMExports();
  }
  await write(folder, rows, { partitionBy, mode, storage });
  return {};
}

/** Overwrites every partition, or appends to every partition, with rows of a version of its own. */
async function keepWriting({ until, first }) {
  const done = { overwrite: 0, append: 0, refused: 0 };
  for (let version = first; Date.now() < until; version += 2) {
    const mode = version % 3 === 0 ? 'append' : 'overwrite';
    try {
      await write(folder, rowsOf(mode === 'append' ? -version : version, [0, 1, 2]), { partitionBy, mode, storage });
      done[mode]++;
    } catch (error) {
      if (!/another write has added/.test(error.message)) throw error;
      done.refused++;
    }
  }
  return done;
}

/** Each read must hold one overwrite, and every write that it holds must be whole. */
async function keepReading({ until }) {
  const reads = [
    [12, () => readRows(folder, { storage })],
    [12, async () => [...(await readTable(`${folder}/*/*/*.parquet`, { storage }))]],
    [4, () => readRows(`${folder}/k=1`, { storage })],
    [6, () => readRows(folder, { storage, where: { j: 1 }, schema: { id: 'int32', version: 'int32' } })],
    [
      12,
      async () => {
        const dataset = await open(folder, { storage });
        return [...(await dataset.table().finally(() => dataset.close()))];
      },
    ],
  ];
  const seen = new Set();
  let count = 0;
  for (; Date.now() < until; count++) {
    const [size, read] = reads[count % reads.length];
    const sizes = new Map();
    for (const { version } of await read()) sizes.set(version, (sizes.get(version) ?? 0) + 1);
    const overwrites = [...sizes.keys()].filter((version) => version > 0);
    if (overwrites.length !== 1 || [...sizes.values()].some((rows) => rows !== size)) {
      throw new Error(`read ${count} is mixed: ${JSON.stringify([...sizes])}`);
    }
    seen.add(overwrites[0]);
  }
  return { reads: count, versions: seen.size };
}

console.log(JSON.stringify(await { die, keepWriting, keepReading }[job](settings)));
