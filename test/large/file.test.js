// A file past 4 GiB, written and read back in flat memory.
import assert from 'node:assert/strict';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { open, readMetadata, readRows, write } from '../../dist/node/index.js';
import { temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { Random } from '../support/random.js';

const ROWS = 70_000;
const noise = new Random(1).bytes(2 ** 16 + ROWS);
const payloadOf = (id) => noise.subarray(id, id + 2 ** 16);
const path = join(temporaryFolder(), 'huge.parquet');

function* rows() {
  for (let id = 0; id < ROWS; id++) yield { id, payload: payloadOf(id) };
}

test('a file over 4 GiB is written and read back', async () => {
  await write(path, rows(), { schema: { id: 'int32', payload: 'bytes' }, compression: 'none' });
  assert.ok(statSync(path).size > 2 ** 32);
  assert.ok((await readMetadata(path)).rowGroups.at(-1).columns[0].offset > 2 ** 32);

  const dataset = await open(path);
  let next = 0;
  for await (const { id, payload } of dataset.rows()) {
    assert.equal(id, next++);
    assert.equal(Buffer.compare(payload, payloadOf(id)), 0);
  }
  await dataset.close();
  assert.equal(next, ROWS);
  const peak = process.resourceUsage().maxRSS * 1024;
  assert.ok(peak < 2 ** 30, `the peak was ${peak} bytes`);

  const last = [{ id: ROWS - 1, payload: payloadOf(ROWS - 1) }];
  assert.deepEqual(await readRows(path, { offset: ROWS - 1 }), last);
  assert.deepEqual(await duck(`from ${sqlText(path)} where id = ${ROWS - 1}`), last);
});
