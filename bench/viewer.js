// Times the viewer on 2,000 columns in Chromium: from each key to the end of the frame that answers it, and from a
// filter's Enter to its first rows. Run it after a build: node bench/viewer.js
import { join } from 'node:path';
import { Table, write } from 'inlay';
import { launchChromium, openPage, startSite } from '../test/support/browser.js';
import { temporaryFolder } from '../test/support/cli.js';
import { startViewer } from '../test/viewer/support.js';

const [COLUMNS, ROWS, ROW_GROUPS] = [2000, 20_000, 20];
/** As when a key is held down. */
const KEY_GAP_MS = 30;

function columnOf(place) {
  const values = { length: ROWS };
  if (place % 4 === 3) return Array.from(values, (_, row) => `v${(row * place) % 37}`);
  if (place % 4 === 1) return Float64Array.from(values, (_, row) => Math.round(Math.sin(row * place) * 1e4) / 100);
  return Int32Array.from(values, (_, row) => (row * (place + 1) * 7919) % 1000);
}

/** Runs in the page. A message that is posted in a frame arrives once that frame is laid out and painted. */
function watchKeys() {
  globalThis.times = { keys: [] };
  function onKey({ key, target, timeStamp }) {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => times.keys.push(performance.now() - timeStamp);
    requestAnimationFrame(() => port2.postMessage(null));
    if (key !== 'Enter' || target.id !== 'where') return;
    const firstCell = () => document.querySelector('#cell-0-0:not(.waiting)');
    const before = firstCell();
    (function look() {
      if ((firstCell() ?? before) === before) requestAnimationFrame(look);
      else times.filter = performance.now() - timeStamp;
    })();
  }
  addEventListener('keydown', onKey, true);
}

const held = (key, count) => new Array(count).fill(key);
const KEYS = [
  [held('ArrowRight', 30), held('ArrowDown', 15), held('PageDown', 12), 'End', held('ArrowLeft', 15), 'Home'],
  [...'/c4 > 500', 'Enter', 'Escape', held('ArrowDown', 10), held('ArrowRight', 20)],
  ['s', held('ArrowDown', 10), ...'hhh', ...'cc199', 'Enter', held('ArrowLeft', 5)],
].flat(2);

async function measure(way, page) {
  await page.waitForSelector('[role=gridcell]:not(.waiting)');
  await page.evaluate(watchKeys);
  for (const key of KEYS) await page.keyboard.press(key, { delay: KEY_GAP_MS });
  const { keys, filter } = await page.evaluate(() => times);
  const at = (share) => keys.toSorted((a, b) => a - b)[Math.round(share * (keys.length - 1))].toFixed(0);
  console.log(`${way}: ${keys.length} keys, median ${at(0.5)} ms, 95% ${at(0.95)} ms, slowest ${at(1)} ms`);
  console.log(`${way}: a filter's first rows in ${filter.toFixed(0)} ms`);
  await page.close();
}

const path = join(temporaryFolder(), 'wide.parquet');
const columns = Object.fromEntries(Array.from({ length: COLUMNS }, (_, place) => [`c${place}`, columnOf(place)]));
await write(path, Table.fromColumns(columns), { rowGroupSize: ROWS / ROW_GROUPS });

const [browser, site] = await Promise.all([launchChromium(), startSite({ root: 'dist/viewer' })]);
const closers = [() => browser.close(), site.close];
try {
  const options = { viewport: { width: 1440, height: 900 } };
  const served = await startViewer({ after: (close) => closers.push(close) }, [path]);
  await measure('inlay view', await openPage(browser, served, options));
  const page = await openPage(browser, site.url, options);
  await page.setInputFiles('#picker', path);
  await measure('static page', page);
} finally {
  for (const close of closers) await close();
}
