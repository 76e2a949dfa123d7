// The static viewer in Firefox. There is no driver, so a script of the test's own page works it through a frame.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { toBytes } from 'inlay';
import { resultInFirefox } from '../support/run-in-browser.js';
import { redPng } from './viewer-support.js';

const rows = Array.from({ length: 3000 }, (_, id) => ({
  id,
  city: id % 3 === 0 ? '=Oslo' : 'Bern',
  order: { note: 'n'.repeat(id === 2997 ? 5000 : 1), photo: redPng() },
}));

/** Runs in the page, and gives what the viewer showed at each step. */
async function explore(width) {
  const frame = Object.assign(document.createElement('iframe'), {
    src: 'viewer.html?source=a.parquet',
    width,
    height: 700,
  });
  await new Promise((resolve) => document.body.append(Object.assign(frame, { onload: resolve })));
  const page = frame.contentWindow;
  const errors = [];
  page.addEventListener('error', ({ message }) => errors.push(message));
  page.addEventListener('unhandledrejection', ({ reason }) => errors.push(String(reason)));
  async function find(selector, text = /^/) {
    for (const end = Date.now() + 60_000; Date.now() < end; await new Promise((resolve) => setTimeout(resolve, 20))) {
      const found = [...page.document.querySelectorAll(selector)].find(({ textContent }) => text.test(textContent));
      if (found) return found;
    }
    throw new Error(`no ${selector} has ${text}: ${page.document.getElementById('error').textContent} ${errors}`);
  }
  const press = (target, key) =>
    target.dispatchEvent(new page.KeyboardEvent('keydown', { key, bubbles: true, cancelable: true }));
  const isInView = (element) => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left >= 0 && left < right && right <= width && top >= 0 && bottom <= 700;
  };

  const grid = await find('#grid');
  (await find('.head .bar', /^=Oslo/)).click();
  const { textContent: status } = await find('#status', /^[\d,]+ of [\d,]+ rows$/);
  for (const key of 'ss') press(grid, key);
  await find('#cell-0-0', /^2997$/);
  press(grid, 'End');
  const { textContent: note } = await find('#value .string', /nnnn/);
  const { ariaLabel: image } = await find('#value canvas');
  const inView = [grid, await find('#cell-0-2'), await find('#row'), await find('#value')].every(isInView);
  const hasTabs = isInView(await find('#tabs'));

  press(grid, 'h');
  const saved = new Promise((resolve) => (page.URL.createObjectURL = resolve));
  page.HTMLAnchorElement.prototype.click = () => {};
  press(grid, 'd');
  (await find('#as-csv')).click();
  const csv = (await (await saved).text()).split('\n');
  const address = page.location.hash;
  frame.remove();
  return { status, address, note: note.length, image, inView, hasTabs, csv: [csv.length, ...csv.slice(0, 2)], errors };
}

test('Firefox, wide and narrow: a bar filters, keys sort, a long value unfolds, and the rows download', async () => {
  const files = { 'viewer.html': readFileSync('dist/viewer/index.html'), 'a.parquet': await toBytes(rows) };
  const found = await resultInFirefox(`[await (${explore})(1200), await (${explore})(400)]`, {
    root: 'dist/viewer',
    files,
  });
  const expected = {
    status: '1,000 of 3,000 rows',
    address: '#where=city+%3D+%27%3DOslo%27&desc=id',
    note: 5002,
    image: 'PNG image, 3 × 2',
    inView: true,
    csv: [1002, 'id,city', "2997,'=Oslo"],
    errors: [],
  };
  assert.deepEqual(found, { result: [false, true].map((hasTabs) => ({ ...expected, hasTabs })), problems: [] });
});
