// The command answers a mistaken command line with the right spelling, and with the documented exit code.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { write } from '../../build/index.js';
import { startInlay, temporaryFolder } from '../support/cli.js';

const cwd = temporaryFolder();
await write(join(cwd, 'a.parquet'), [{ total: 1, at: new Date(0), code: Buffer.from('A1') }]);
writeFileSync(join(cwd, 'a.csv'), 'total\n1\n');

for (const [[command, ...flags], advice] of [
  [['head', '--order-by', 'total desc'], /no column "total desc"; a direction is written as in --order-by total:desc/],
  [['head', '--order-by', 'total:descending'], /a direction is written as in --order-by total:desc/],
  [['convert', '-o', 'out/', '--partition-by', 'at:day'], /--partition-by takes columns, not periods/],
  [['count', '--where', 'total > 1 && total < 3'], /use AND, OR and NOT/],
  [['aggregate', '--values', 'avg(total)'], /--values avg\(total\) has no function "avg"; did you mean "mean"/],
  [['aggregate', '--by', 'total'], /unknown option '--by'\n\(Did you mean --group-by\?\)/],
  [['count', '--group-by=total'], /unknown option '--group-by'\n\(Did you mean --by\?\)/],
  [['count', '-g', 'total'], /Did you mean --by\?/],
  [['cat', '--types', 'unit price: int32'], /a name with spaces goes in double quotes/],
  [['head', '--format', 'table'], /bytes are shown in base64; --binary string shows them as text/],
  [['head', '--format', 'table', '--binary', 'string'], /^$/],
]) {
  test(`${command} ${flags.join(' ')}`, async () => {
    assert.match((await startInlay([command, 'a.parquet', ...flags], { cwd }).ended).stderr, advice);
  });
}

for (const [line, status] of [
  ['cat a.parquet --columns x', 1],
  ['cat a.parquet --types x:int32', 1],
  ['cat a.csv --types x:int32', 1],
  ['aggregate a.parquet --order-by x', 1],
  ['convert a.parquet -o out/ --partition-by x', 1],
  ['convert a.parquet -o out.parquet --sorted-by x', 1],
  ['convert a.parquet -o out.parquet --bloom-filter x', 1],
  // For diff, 1 says that the sources differ.
  ['diff a.parquet a.parquet --key x', 2],
]) {
  test(`an unknown column exits with ${status}: ${line}`, async () => {
    const ended = await startInlay(line.split(' '), { cwd }).ended;
    assert.match(ended.stderr, /(no column|names) "x"/);
    assert.equal(ended.status, status);
  });
}
