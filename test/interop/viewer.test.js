// The viewer in Chromium, under `inlay view` and as static files. All the tests share one browser.
import assert from 'node:assert/strict';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Table, toBytes, write } from 'inlay';
import { KEYS, MODES, rowsOf } from '../encryption/support.js';
import '../support/no-logins.js';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { answer, startHttpServer } from '../support/http-server.js';
import { add, deltaTable, metaData, protocol, remove } from '../tables/delta-support.js';
import { startViewer } from '../viewer/support.js';
import { startMinio } from './storage-servers.js';
import {
  copied,
  downloaded,
  drop,
  header,
  press,
  redPng,
  rowText,
  shows,
  startBrowser,
  staticSite,
  typeInto,
} from './viewer-support.js';

const DATA = 'node_modules/vega-datasets/data';
const FLIGHTS = `${DATA}/flights-3m.parquet`;
const MARKUP = '<img id="injected" src="x">';
const folder = temporaryFolder();
const visit = await startBrowser();

const MIXED = join(folder, 'mixed.parquet');
const mixed = Array.from({ length: 1000 }, (_, id) => ({
  id,
  city: ['Oslo', '=1+1', MARKUP][id % 3],
  name: id < 600 ? 'short' : 'a name that is longer than the first ones, 東京都渋谷区',
  note: 'word '.repeat(id === 1 ? 900 : 1),
  order: { big: 2n ** 62n + 1n, vector: new Array(id === 0 ? 384 : 1).fill(0.5), photo: redPng() },
  photo: redPng(),
}));
await write(MIXED, mixed, { rowGroupSize: 100 });

async function flight(row, where = 'true', order = '') {
  const columns = "strftime(date, '%Y-%m-%dT%H:%M:%S.%g') as date, delay, distance, origin, destination";
  const from = `read_parquet(${sqlText(FLIGHTS)}, file_row_number = true)`;
  const [found] = await duck(`select ${columns} from ${from} where ${where} ${order} limit 1 offset ${row - 1}`);
  return Object.values(found).map(String);
}

async function flightsWhere(where) {
  const [{ count }] = await duck(`select count(*)::int as count from ${sqlText(FLIGHTS)} where ${where}`);
  return [count, new RegExp(`^${count.toLocaleString('en')} of 3,000,000 rows$`)];
}

test('inlay view over HTTP: three million rows, by keyboard alone', async (t) => {
  const remote = await startHttpServer({ root: DATA });
  t.after(remote.close);
  const page = await visit(t, await startViewer(t, [`${remote.url}/flights-3m.parquet`]));
  assert.deepEqual(await rowText(page, 1), await flight(1));
  await press(page, 'ArrowRight');
  await shows(page, '#stored', /zstd.*dictionary.*none.*-1116 to 1688$/);
  await press(page, 'Control+End');
  assert.deepEqual(await rowText(page, 3_000_000), await flight(3_000_000));
  await shows(page, '#place', 'destination, row 3,000,000');
  await typeInto(page, 'g', '1,234,567');
  assert.deepEqual(await rowText(page, 1_234_567), await flight(1_234_567));

  await typeInto(page, '/', 'dely > 1');
  await shows(page, '#error', 'did you mean "delay"');
  await press(page, 'Escape');
  const where = "date >= '2001-05-01' and delay > 60";
  await typeInto(page, '/', where);
  const [count, status] = await flightsWhere(where);
  await shows(page, '#status', status);
  await shows(page, '#caption', 'skips 7 of 11 row groups');
  assert.equal(await page.locator('#error').textContent(), '');
  await press(page, 'Escape', 'Control+ArrowDown');
  assert.deepEqual(await rowText(page, count), await flight(count, where));

  await press(page, 'Home', 'ArrowRight', 's', 's', 'ArrowRight', 'S');
  await shows(page, '#order', 'delay ↓, distance ↑');
  await typeInto(page, 'g', '20000');
  const order = 'order by delay desc, distance, file_row_number';
  assert.deepEqual(await rowText(page, 20_000), await flight(20_000, where, order));

  await press(page, 'ArrowRight');
  await shows(page, '#profile .bar', 'ORD');
  await press(page, 'p', 'Enter');
  await shows(page, '#status', (await flightsWhere(`${where} and origin = 'ORD'`))[1]);
  await page.reload();
  await shows(page, '#status', (await flightsWhere(`${where} and origin = 'ORD'`))[1]);
  assert.deepEqual(await rowText(page, 1), await flight(1, `${where} and origin = 'ORD'`, order));
  await page.goBack();
  await shows(page, '#status', status);
  assert.equal(await page.locator('#where').inputValue(), where);

  await shows(page, '#caption', 'skips 7');
  await page.locator('#picture').focus();
  await press(page, 'ArrowDown');
  assert.match(await page.locator('#caption').textContent(), /^Row group 0 .* delay .* skipped$/);
});

test('static files over HTTP: read in ranges; the wheel and scroll bar; a click sorts, and a bar filters', async (t) => {
  const site = await staticSite(t, { 'flights.parquet': readFileSync(FLIGHTS) });
  const page = await visit(t, site.url);
  // The charts read whole columns, and they begin once there are rows.
  const sent = () =>
    site.requests.reduce((sum, { path, bytes = 0 }) => sum + (path.endsWith('.parquet') ? bytes : 0), 0);
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message) {
      if (message.call?.question !== 'profile') return postMessage.call(this, message);
      Worker.prototype.postMessage = postMessage;
      globalThis.letChartsBegin = () => this.postMessage(message);
    };
  });
  await page.goto(`${site.url}/?source=flights.parquet`);
  assert.deepEqual(await rowText(page, 1), await flight(1));
  assert.ok(sent() > 0 && sent() < statSync(FLIGHTS).size / 8, `${sent()} bytes were fetched`);
  await page.waitForFunction(() => globalThis.letChartsBegin !== undefined);
  await page.evaluate(() => letChartsBegin());

  await page.locator('#grid').hover();
  await page.mouse.wheel(0, 28 * 50);
  await rowText(page, 51);
  await page.waitForFunction(() => document.querySelector('[role=rowheader]').textContent === '51');
  await page.evaluate(() => document.getElementById('grid').scrollTo(0, 1e9));
  assert.deepEqual(await rowText(page, 3_000_000), await flight(3_000_000));

  await header(page, 'distance').locator('button.bar').last().click();
  await shows(page, '#status', ' of ');
  const where = await page.locator('#where').inputValue();
  assert.match(where, /^distance between 4\d+ and 4962$/);
  await shows(page, '#status', (await flightsWhere(where))[1]);
  await header(page, 'delay').click();
  await page.locator('[aria-sort=ascending]').waitFor();
  assert.deepEqual(await rowText(page, 1), await flight(1, where, 'order by delay, file_row_number'));

  await page.goto(`${site.url}/?source=${site.url.replace('127.0.0.1', 'localhost')}/flights.parquet`);
  await shows(page, '#error', 'only addresses on its own host');
});

test('long values, trees and images show whole, and copy whole', async (t) => {
  const page = await visit(t, await startViewer(t, [MIXED]));
  await rowText(page, 1);
  await page.locator('#cell-1-3').click();
  await page.waitForFunction((note) => document.getElementById('value').textContent === note, mixed[1].note);
  assert.equal(await copied(page, 'Copied 1 cell'), mixed[1].note);
  const height = async () => (await page.locator('#value').boundingBox()).height;
  const before = await height();
  await page.locator('#bottom-splitter').press('ArrowUp');
  assert.ok((await height()) > before + 30);

  await page.locator('#cell-1-0').dragTo(page.locator('#cell-2-1'));
  assert.equal(await copied(page, 'Copied 4 cells'), `1\t'=1+1\n2\t"${MARKUP.replaceAll('"', '""')}"`);

  await press(page, 'Control+Home', 'End');
  const picture = page.getByRole('img', { name: 'PNG image, 3 × 2' });
  const pixel = await picture.evaluate((canvas) => [...canvas.getContext('2d').getImageData(2, 1, 1, 1).data]);
  assert.deepEqual(pixel, [255, 0, 0, 255]);
  await press(page, 'ArrowLeft');
  await shows(page, '#value .leaf', 'big4611686018427387905');
  await picture.waitFor();
  await page.getByText('[384 items]').click();
  await shows(page, '#value details .leaf', '3830.5');
  assert.equal(await page.locator('#injected').count(), 0);
});

test('columns fit later values, and can be resized, found and hidden; what is shown downloads', async (t) => {
  const page = await visit(t, await startViewer(t, [MIXED]), { viewport: { width: 1500, height: 720 } });
  await rowText(page, 1);
  await typeInto(page, 'c', 'PHO');
  await shows(page, '#place', 'photo, row 1');
  await press(page, 'h');
  await page.getByRole('searchbox').fill('o');
  await shows(page, '#column-count', '3 found, 1 hidden');
  await page.getByRole('button', { name: 'Hide all' }).click();
  await typeInto(page, 'g', '700');
  assert.deepEqual(await rowText(page, 700), ['699', 'Oslo', mixed[699].name]);
  assert.ok(await page.locator('#cell-699-2').evaluate((cell) => cell.scrollWidth <= cell.clientWidth));

  const { x, y, width } = await header(page, 'id').boundingBox();
  await page.mouse.move(x + width - 3, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + width + 97, y + 20);
  await page.mouse.up();
  await page.waitForFunction((wanted) => document.getElementById('cell-699-0').offsetWidth === wanted, width + 100);

  await page.goto(`${page.url()}#where=id<3&desc=id`);
  await shows(page, '#status', '3 of 1,000 rows');
  const csv = `id,city,name\n2,"${MARKUP.replaceAll('"', '""')}",short\n1,'=1+1,short\n0,Oslo,short\n`;
  assert.equal(readFileSync(await downloaded(page, 'CSV'), 'utf8'), csv);
  await shows(page, '#notice', '1 cell got a leading apostrophe');
});

test('in a narrow window the grid stays in view, and every panel is in reach', async (t) => {
  const page = await visit(t, await startViewer(t, [MIXED]), { viewport: { width: 380, height: 700 }, hasTouch: true });
  await rowText(page, 1);
  const grid = await page.locator('#grid').boundingBox();
  await page.getByLabel('Go to row').fill('500');
  await press(page, 'Enter', 'End');
  await shows(page, '#place', 'photo, row 500');
  for (const [tab, control] of [
    ['Storage', '#picture'],
    ['Columns', '#column-search'],
    ['Profile', '#details-name'],
    ['Value', '#value'],
  ]) {
    await page.getByRole('button', { name: tab, exact: true }).tap();
    const { x, y, width, height } = await page.locator(control).boundingBox();
    assert.ok(x >= 0 && x + width <= 380 && y > grid.y + grid.height && y + height <= 700, tab);
    if (tab === 'Columns') await page.getByRole('option', { name: 'order' }).tap();
    assert.deepEqual(await page.locator('#grid').boundingBox(), grid);
  }
  await page.locator('#cell-500-4').tap();
  await shows(page, '#place', 'order, row 501');
});

test('it says what it is doing while the source is away, and goes on when it is back', async (t) => {
  const ids = Array.from({ length: 600_000 }, (_, id) => ({ id, digit: id % 10 }));
  const remote = await startHttpServer({ files: { 'a.parquet': await toBytes(ids, { rowGroupSize: 100_000 }) } });
  t.after(remote.close);
  const page = await visit(t, await startViewer(t, [`${remote.url}/a.parquet`, '--retries', '0']));
  await rowText(page, 1);
  remote.options.intercept = (_request, response) => answer(response, 503);
  await typeInto(page, '/', 'digit = 7 and id != 300000');
  await shows(page, '#error', /503.*Trying again/s);
  await press(page, 'Escape');
  await typeInto(page, 'g', '50000');
  await shows(page, '#notice', 'Going to row 50,000 as soon as');
  assert.ok(await page.getByRole('progressbar').isVisible());
  remote.options.intercept = undefined;
  assert.deepEqual(await rowText(page, 50_000), ['499997', '7']);
  await shows(page, '#status', /^60,000 of 600,000 rows$/);
  await page.locator('#error:empty').waitFor({ state: 'attached' });
  await typeInto(page, 'g', '70000');
  await shows(page, '#notice', 'There is no row 70,000. The last is row 60,000.');

  remote.options.files['a.parquet'] = await toBytes([{ id: 1, digit: 7 }]);
  await typeInto(page, 'g', '30000');
  await shows(page, '#status', /^1 of 1 row$/);
});

test('the first matches show before the search ends, and a large remote column is profiled only on request', async (t) => {
  const noise = Float64Array.from({ length: 3_000_000 }, (_, row) => Math.abs(Math.sin(row + 1)));
  const file = await toBytes(Table.fromColumns({ noise }), { rowGroupSize: 200_000 });
  const remote = await startHttpServer({ files: { 'a.parquet': file } });
  t.after(remote.close);
  const page = await visit(t, await startViewer(t, [`${remote.url}/a.parquet`]));
  await rowText(page, 1);
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const isOfLaterRows = ({ range }) => /\d+/.exec(range) > file.length / 2 && /\d+/.exec(range) < file.length * 0.9;
  remote.options.intercept = (request) => (isOfLaterRows(request) ? released : undefined);
  await typeInto(page, '/', 'noise < 0.00005');
  const matches = noise.filter((value) => value < 0.00005);
  await shows(page, '#status', 'so far');
  assert.equal(Number(await rowText(page, 1)), matches[0]);
  release();
  await shows(page, '#status', new RegExp(`^${matches.length} of 3,000,000 rows$`));
  await page
    .locator('#profile')
    .getByRole('button', { name: /^Profile \(2[\d.]+ MB/ })
    .click();
  await header(page, 'noise').locator('.histogram').waitFor();
});

test('inlay view on MinIO: a partitioned folder, whose rows download as Parquet', async (t) => {
  const { storage, close } = await startMinio();
  t.after(close);
  const rows = Array.from({ length: 900 }, (_, id) => ({ id, year: 2020 + (id % 3) }));
  await write('s3://bucket/orders/', rows, { partitionBy: 'year', storage });
  const { accessKeyId, secretAccessKey } = storage.credentials;
  const env = { ...process.env, AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey };
  const flags = ['--endpoint', storage.endpoint, '--region', storage.region, '--order-by', 'id:desc'];
  const page = await visit(t, await startViewer(t, ['s3://bucket/orders/', ...flags], { env }));
  await header(page, 'year').locator('[title^="2021:"]').click();
  await shows(page, '#status', '300 of 900 rows');
  assert.deepEqual([await page.locator('h1').textContent(), await rowText(page, 1)], ['orders', ['898', '2021']]);
  await page.locator('#picture').hover({ position: { x: 5, y: 5 } });
  await shows(page, '#caption', /^year=2020\//);
  const expected = rows.filter(({ year }) => year === 2021).reverse();
  assert.deepEqual(await duck(`from read_parquet(${sqlText(await downloaded(page, 'Parquet'))})`), expected);
});

test('static files: dropped Parquet, CSV, a partitioned folder and a Delta table; text stays text', async (t) => {
  const page = await visit(t, (await staticSite(t)).url);
  const row = { [MARKUP]: MARKUP, list: [{ a: 1n }], bytes: Uint8Array.of(1, 255), none: null, turned: 'a\u202eb' };
  await write(join(folder, MARKUP), [row], { compression: 'brotli' });
  await drop(page, join(folder, MARKUP));
  assert.deepEqual(await rowText(page, 1), [MARKUP, '[{"a":1}]', 'Af8=', 'null', 'a\\u202eb']);
  await shows(page, '#profile', MARKUP);
  assert.deepEqual([await page.locator('h1').textContent(), await page.locator('#injected').count()], [MARKUP, 0]);

  async function opened(path, title) {
    await drop(page, path);
    await shows(page, 'h1', title);
    return rowText(page, 1);
  }
  writeFileSync(join(folder, 'prices.csv'), 'item;price\ntea;2,5\n');
  assert.deepEqual(await opened(join(folder, 'prices.csv'), 'prices.csv'), ['tea', '2.5']);
  assert.deepEqual(await duck(`from read_parquet(${sqlText(await downloaded(page, 'Parquet'))})`), [
    { item: 'tea', price: 2.5 },
  ]);
  await write(
    join(folder, 'sales'),
    [
      { id: 1, city: 'São Paulo' },
      { id: 2, city: 'Zug' },
    ],
    { partitionBy: 'city' },
  );
  writeFileSync(join(folder, 'sales', '_SUCCESS'), '');
  assert.deepEqual(await opened(join(folder, 'sales'), 'sales'), ['1', 'São Paulo']);
  const table = await deltaTable(
    [
      [protocol(), metaData({ id: 'integer' }), add('old.parquet')],
      [remove('old.parquet'), add('new.parquet')],
    ],
    { 'old.parquet': await toBytes([{ id: 1 }]), 'new.parquet': await toBytes([{ id: 2 }]) },
  );
  assert.deepEqual(await opened(table, table.split('/').at(-1)), ['2']);
  await shows(page, '#status', /^1 row$/);

  const pick = (name, bytes) => page.setInputFiles('#picker', { name, mimeType: '', buffer: Buffer.from(bytes) });
  await pick('a.parquet', 'a,b\n1,2\n'.repeat(9));
  await shows(page, '#error', 'a.parquet');
  await pick('empty', await toBytes([], { schema: { a: 'bool' } }));
  await shows(page, '#empty', 'There are no rows');
});

test('static files: it asks for the keys of an encrypted file', async (t) => {
  const file = await toBytes(rowsOf(3), { encryption: MODES['column keys'] });
  const site = await staticSite(t, { 'staff.parquet': file });
  const page = await visit(t, `${site.url}/?source=staff.parquet`);
  async function give(label, text) {
    await page.getByLabel(label).fill(text);
    await press(page, 'Enter');
  }
  await give('for the footer', '00'.repeat(16));
  await shows(page, '#keys-problem', 'is wrong');
  await give('for the footer', Buffer.from(KEYS.footer).toString('hex'));
  await give('“pay” for the column pay', `base64:${Buffer.from(KEYS.pay).toString('base64')}`);
  assert.deepEqual(await rowText(page, 2), ['1', 'unreadable', '{"grade":"SECRET-2","history":[1.5]}']);
  await press(page, 'ArrowRight', 'h', 'd');
  await page.getByText('The download is not.').waitFor();
  await press(page, 'Escape');
  assert.match(readFileSync(await downloaded(page, 'CSV'), 'utf8'), /^id,pay\n0,.*SECRET-0/);
});

test('inlay view: a file that is replaced is shown anew, with a notice', async (t) => {
  const path = join(folder, 'changing.parquet');
  await write(
    path,
    Array.from({ length: 5000 }, (_, old) => ({ old })),
  );
  const page = await visit(t, await startViewer(t, [path]));
  assert.deepEqual(await rowText(page, 1), ['0']);
  await write(path, [{ fresh: 'a', price: 19.99 }], { types: { price: 'float' } });
  await press(page, 'Control+End');
  await shows(page, '#notice', 'The source has changed');
  assert.deepEqual(await rowText(page, 1), ['a', '19.99']);
  await write(path, [{ third: true }]);
  await page.reload();
  assert.deepEqual(await rowText(page, 1), ['true']);
});

test('a filter from a bar keeps the carriage returns of its value when it is edited', async (t) => {
  const file = join(folder, 'lines.parquet');
  await write(
    file,
    [0, 1, 2, 3, 4, 5].map((id) => ({ id, text: id < 4 ? 'a\r\nb' : 'a\nb' })),
  );
  const page = await visit(t, await startViewer(t, [file]));
  await header(page, 'text').locator('button.bar').first().click();
  await shows(page, '#status', '4 of 6 rows');
  await press(page, '/', 'Control+End');
  await page.keyboard.insertText(' and id > 0');
  await press(page, 'Enter');
  await shows(page, '#status', '3 of 6 rows');
});

test('of thousands of columns, only those in view are asked for and drawn', async (t) => {
  const path = join(folder, 'wide.parquet');
  const rowOf = (row) => Object.fromEntries(Array.from({ length: 2000 }, (_, i) => [`c${i}`, `the cell ${row} ${i}`]));
  await write(path, [rowOf(1), rowOf(2)]);
  const page = await visit(t, await startViewer(t, [path]));
  await rowText(page, 1);
  const asked = [];
  page.on('request', (request) => request.url().endsWith('/tile') && asked.push(...request.postDataJSON()[3]));
  await press(page, 'Control+End');
  await shows(page, '#value', 'the cell 2 1999');
  assert.ok(asked.length > 0 && asked.length < 30, `${asked.length} columns were asked for`);
  assert.ok((await page.locator('body *').count()) < 1000);
});
