// Drives the viewer's page in Chromium.
import assert from 'node:assert/strict';
import { after } from 'node:test';
import { crc32, deflateSync } from 'node:zlib';
import { launchChromium, openPage, startSite } from '../support/browser.js';

/** Starts a browser. Each page that the result opens must end its test without an error or a breach of its policy. */
export async function startBrowser() {
  const browser = await launchChromium();
  after(() => browser.close());
  return async (t, url, options) => {
    const page = await openPage(browser, url, { permissions: ['clipboard-read', 'clipboard-write'], ...options });
    t.after(async () => {
      const problems = await page.problems();
      await page.close();
      assert.deepEqual(problems, []);
    });
    return page;
  };
}

export async function staticSite(t, files) {
  const site = await startSite({ root: 'dist/viewer', files });
  t.after(site.close);
  return site;
}

/** The cells in view of a row, counting from 1, once they have arrived. */
export async function rowText(page, row) {
  const line = page.locator(`[aria-rowindex="${row + 1}"]:not(:has(.waiting))`);
  await line.waitFor();
  return line.getByRole('gridcell').allTextContents();
}

export const shows = (page, selector, text) => page.locator(selector).filter({ hasText: text }).first().waitFor();

export const header = (page, name) => page.getByRole('columnheader', { name, exact: true });

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

export async function typeInto(page, shortcut, text) {
  await press(page, shortcut, 'Control+a');
  await page.keyboard.insertText(text);
  await press(page, 'Enter');
}

/** Presses Ctrl-C, and gives the clipboard's text once the page says `notice`. */
export async function copied(page, notice) {
  await press(page, 'Control+c');
  await shows(page, '#notice', notice);
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Gives the path of the file. */
export async function downloaded(page, format) {
  await press(page, 'd');
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: format }).click(),
  ]);
  return download.path();
}

/** Drops files or folders of this machine, as from a file manager. */
export async function drop(page, ...files) {
  const devTools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'])
    await devTools.send('Input.dispatchDragEvent', { type, x: 200, y: 300, data });
}

/** A red picture of 3 × 2 pixels. */
export function redPng() {
  const uint32 = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  function chunk(name, data) {
    const named = Buffer.concat([Buffer.from(name), data]);
    return Buffer.concat([uint32(data.length), named, uint32(crc32(named))]);
  }
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    chunk('IHDR', Buffer.from('00000003000000020802000000', 'hex')),
    chunk('IDAT', deflateSync(Buffer.from(`00${'ff0000'.repeat(3)}`.repeat(2), 'hex'))),
    chunk('IEND', Buffer.alloc(0)),
  ]);
}
