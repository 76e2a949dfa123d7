// Large jobs in a page: on Web Workers where they can start, and on the page's own thread where they cannot.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { toBytes } from 'inlay';
import { resultInChromium, resultInFirefox } from '../support/run-in-browser.js';

const ROWS = 400_000;
const rowOf = (id) => ({ id, city: `city ${id % 97}`, note: `note ${(id * 7919) % 1_000_003} é`, share: id / 8 });
const file = await toBytes(
  Array.from({ length: ROWS }, (_, id) => rowOf(id)),
  { compression: 'snappy' },
);

/** Runs in the page. `workerJobs` says, for each step, whether a worker did any of it. */
async function work(ROWS, rowOf, turns) {
  let replies = 0;
  globalThis.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener('message', ({ data }) => (replies += data.output !== undefined));
    }
  };
  const { open, readRows, readTable, toBytes } = await import('/index.js');
  const workerJobs = {};
  async function step(name, run) {
    const before = replies;
    let result;
    // On a busy machine, the page's thread may finish before a worker has started.
    for (let turn = 0; turn < turns && replies === before; turn++) result = await run();
    workerJobs[name] = replies > before;
    return result;
  }
  const jobs = 3;
  const rows = Array.from({ length: ROWS }, (_, id) => rowOf(id));
  const bytes = await step('write', () => toBytes(rows, { compression: 'snappy', jobs }));
  const read = await step('read', () => readRows(new Blob([bytes]), { jobs }));
  const zstd = await toBytes(await readTable(bytes), { compression: 'zstd', jobs });
  const matches = await step('filter', () => readRows(zstd, { where: { city: 'city 5' }, jobs }));
  const groups = await step('aggregate', async () =>
    (await open(zstd)).aggregate({ groupBy: 'city', values: { last: { max: 'note' } }, jobs }),
  );
  const sorted = await step('sort', () => readTable(bytes, { columns: ['id'], orderBy: ['city', 'note'], jobs }));
  const damaged = bytes.slice().fill(7, 500_000, 500_100);
  return {
    workerJobs,
    isIsolated: crossOriginIsolated,
    sha256: [...new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))],
    isEqual: JSON.stringify(read) === JSON.stringify(rows),
    matches: matches.length,
    groups: groups.numRows,
    lastSorted: sorted
      .slice(ROWS - 3)
      .toRows()
      .map(({ id }) => id),
    damage: await readTable(damaged, { jobs }).catch(({ code }) => code),
  };
}

const expected = (onWorkers) => ({
  workerJobs: { write: onWorkers, read: onWorkers, filter: onWorkers, aggregate: onWorkers, sort: onWorkers },
  isIsolated: false,
  sha256: [...createHash('sha256').update(file).digest()],
  isEqual: true,
  matches: Math.ceil((ROWS - 5) / 97),
  groups: 97,
  lastSorted: Array.from({ length: ROWS }, (_, id) => rowOf(id))
    .filter(({ city }) => city === 'city 96')
    .sort((a, b) => (a.note < b.note ? -1 : 1))
    .slice(-3)
    .map(({ id }) => id),
  damage: 'corrupt-data',
});

const call = (turns) => `(${work})(${ROWS}, ${rowOf}, ${turns})`;
const site = { root: 'dist/browser', policy: "default-src 'self'; script-src 'self' 'unsafe-eval'" };

for (const [name, resultOf] of Object.entries({ Chromium: resultInChromium, Firefox: resultInFirefox })) {
  test(`${name}: workers share large jobs, with no cross-origin isolation`, async () => {
    assert.deepEqual(await resultOf(call(10), site), { result: expected(true), problems: [] });
  });

  test(`${name}: with the script of another release, the page's thread quietly does them all`, async () => {
    const stale = readFileSync(`${site.root}/inlay-worker.js`, 'utf8').replace('self.name', '"inlay 0.0.0"');
    const files = { 'inlay-worker.js': stale };
    assert.deepEqual(await resultOf(call(1), { ...site, files }), { result: expected(false), problems: [] });
  });
}

test("without the script, the page's thread quietly does them all", async () => {
  // Hosts of single-page apps answer so for a file that they lack.
  const files = { 'inlay-worker.js': '<!doctype html>' };
  assert.deepEqual(await resultInChromium(call(1), { ...site, files }), { result: expected(false), problems: [] });
});
