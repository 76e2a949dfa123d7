import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { cellsOf, distinct, printed, sequence, tally } from './support.js';

const files = { 'a.csv': 'name,size,sold\nnut,,1\nbolt,8,3\npin,2,0\n' };
const column = (name, attributes) => `type="file" src="a.csv" column="${name}" ${attributes}`;

test('generators of one row read the same line, under a parent too', async () => {
  const env = (weight) =>
    sequence('P', 'type="text" value="x,y"') +
    sequence('A', column('name', 'row="r"')) +
    sequence('B', column('size', `row="r" ${weight}`), 'parent="P.x"');
  const lines = await printed(env(''), '${{P}} ${{A}}${{B}}', 200, { files });
  assert.deepEqual(distinct(lines), ['x bolt8', 'x nut', 'x pin2', 'y bolt', 'y nut', 'y pin']);
  assert.deepEqual(tally(await printed(env('weight="sold"'), '${{A}}', 200, { files })), { nut: 50, bolt: 150 });
});

test('weight gives exact shares, and must be a number', async () => {
  assert.deepEqual(tally(await cellsOf(column('name', 'weight="sold"'), 40, { files })), { nut: 10, bolt: 30 });
  await assert.rejects(cellsOf(column('size', 'weight="name"'), 1, { files }), /weight must be a number.*"bolt"/);
});

test('@data/ is looked for in each folder of the data path in turn', async (t) => {
  const root = mkdtempSync(join(tmpdir(), 'inlay-'));
  t.after(() => rmSync(root, { recursive: true }));
  const dataPath = ['a', 'b', 'c'].map((name) => join(root, name));
  for (const [index, folder] of dataPath.entries()) {
    mkdirSync(folder);
    if (index > 0) writeFileSync(join(folder, 'list.txt'), `folder ${index}`);
  }
  assert.deepEqual(await cellsOf('type="file" src="@data/list.txt"', 1, { dataPath }), ['folder 1']);
  await assert.rejects(
    cellsOf('type="file" src="@data/other.txt"', 1, { dataPath }),
    /no such file as .*a.other.txt or .*b.other.txt/,
  );
  await assert.rejects(cellsOf('type="file" src="@data/list.txt"', 1), /no data path is given/);
});
