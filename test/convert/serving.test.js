// What an HTTP API needs: operands from a query string, errors that a client may see, and downloads.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { convert, open, readRows, write } from '../../build/index.js';
import { temporaryFolder } from '../support/cli.js';

const path = join(temporaryFolder(), 'orders.parquet');
const rows = [
  { id: 9007199254740992n, qty: 1, kg: 0.1, paid: true, total: '1.50' },
  { id: 9007199254740993n, qty: 2, kg: 2.5, paid: false, total: '2.50' },
];
await write(path, rows, { types: { kg: 'float', total: 'decimal(9,2)' } });

async function serving(handle, use) {
  const server = createServer((_, response) => handle(response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    await use(`http://127.0.0.1:${server.address().port}/`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

test('a string or a decimal object is read as the type of the column that it is compared with', async () => {
  const amount = { toFixed: () => '2.5', toString: () => '2.5' };
  for (const where of [
    { id: '9007199254740993' },
    { qty: { in: ['2', '3'] } },
    { qty: { gt: '1.5' } },
    { kg: { gt: '0.1' } },
    { paid: 'false' },
    { total: amount },
    { total: { gte: amount } },
  ]) {
    assert.deepEqual(await readRows(path, { where, columns: ['qty'] }), [{ qty: 2 }]);
  }
  for (const where of [{ id: '' }, { id: '1 or 1=1' }, { kg: '0x10' }, { paid: 'maybe' }]) {
    await assert.rejects(readRows(path, { where }), { code: 'invalid-option', column: Object.keys(where)[0] });
  }
});

test('the reason for an unknown column names no file, and no column that is unlike it', async () => {
  await assert.rejects(readRows(path, { orderBy: 'totl' }), {
    reason: 'no column "totl"; did you mean "total"?',
    file: path,
  });
  await assert.rejects(readRows(path, { orderBy: 'xy' }), { reason: 'no column "xy"' });
});

test('a response that has sent nothing is left for the handler to answer', async () => {
  const where = { total: 'abc' };
  for (const send of [
    (response) => convert(path, response, { to: 'parquet', where }),
    (response) => convert(path, response, { to: 'csv', excel: true, where }),
    (response) => write(response, [{ id: 'abc' }], { schema: { id: 'int32' } }),
  ]) {
    await serving(
      (response) => send(response).catch(({ reason }) => response.writeHead(400).end(reason)),
      async (url) => {
        const reply = await fetch(url);
        assert.equal(reply.status, 400);
        assert.match(await reply.text(), /^"abc" is not/);
      },
    );
  }
});

test('a response that has sent part of a file is cut off', async () => {
  await serving(
    async (response) => {
      async function* failing() {
        while (!response.headersSent) yield rows;
        throw new Error('the database went away');
      }
      await write(response, failing(), { rowGroupSize: 1000 }).catch(() => response.end());
    },
    (url) => assert.rejects(fetch(url).then((reply) => reply.arrayBuffer())),
  );
});

test('what is easily taken for a source is refused with what to give instead', async () => {
  const dataset = await open(path);
  await assert.rejects(convert(dataset, null), /an open Dataset is not a source; give its path/);
  await dataset.close();
  await assert.rejects(convert(rows, null), /give `Table.fromRows\(rows\)`/);
  await assert.rejects(readRows(new Response('PAR1')), /give its body/);
  await convert(path, `${path}.csv`);
  await assert.rejects(readRows(`${path}.csv`), /not a Parquet file; `convert\(\)` makes one/);
});
