// The command answers the spellings of other programs with its own.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { write } from '../../build/index.js';
import { startInlay, temporaryFolder } from '../support/cli.js';

const cwd = temporaryFolder();
await write(join(cwd, 'a.parquet'), [{ total: 1, at: new Date(0), code: Buffer.from('A1') }]);

for (const [[command, ...flags], advice] of [
  [['head', '--order-by', 'total desc'], /no column "total desc"; a direction is written as in --order-by total:desc/],
  [['convert', '-o', 'out/', '--partition-by', 'at:day'], /--partition-by takes columns, not periods/],
  [['count', '--where', 'total > 1 && total < 3'], /use AND, OR and NOT/],
  [['aggregate', '--values', 'avg(total)'], /--values avg\(total\) has no function "avg"; did you mean "mean"/],
  [['cat', '--types', 'unit price: int32'], /a name with spaces goes in double quotes/],
  [['head', '--format', 'table'], /bytes are shown in base64; --binary string shows them as text/],
  [['head', '--format', 'table', '--binary', 'string'], /^$/],
]) {
  test(`${command} ${flags.join(' ')}`, async () => {
    assert.match((await startInlay([command, 'a.parquet', ...flags], { cwd }).ended).stderr, advice);
  });
}
