// Other readers do not notice checkpoints or checksums, and other writers' files are recovered by their pages.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { tableFromIPC } from 'apache-arrow';
import { parquetReadObjects } from 'hyparquet';
import { readParquet } from 'parquet-wasm/node';
import { readRows, recover, verify, write } from '../../dist/node/index.js';
import { flipped, footerOf, groupEnds, orders, rangeOf, recovered, SCHEMA, without } from '../repair/support.js';
import { temporaryFolder } from '../support/cli.js';
import { assertSameRows } from '../support/compare.js';
import { duck, duckRows, sqlText } from '../support/duckdb.js';
import { python, pythonJson } from '../support/python.js';
import { Random } from '../support/random.js';

const folder = temporaryFolder();
const rows = orders(6000);
const ours = join(folder, 'ours.parquet');
await write(ours, rows, { schema: SCHEMA, rowGroupSize: 2000, pageSize: 4000, columns: { id: { bloomFilter: true } } });

test('DuckDB, hyparquet and parquet-wasm read a file with checkpoints', async () => {
  assertSameRows(await duckRows(ours), rows);
  assert.deepEqual(await duck(`select price from ${sqlText(ours)} where id = 28007`), [{ price: 5001.25 }]);
  const bytes = new Uint8Array(readFileSync(ours));
  assertSameRows(await parquetReadObjects({ file: bytes.buffer }), rows);
  const table = tableFromIPC(readParquet(bytes).intoIPCStream());
  assert.deepEqual(
    [...table.getChild('city')],
    rows.map(({ city }) => city),
  );
});

const COPIES = {
  pyarrow: '',
  'pyarrow-indexed': "write_page_index=True, write_page_checksum=True, compression='zstd', data_page_size=2000",
  'pyarrow-v2': "data_page_version='2.0', compression='gzip', write_page_checksum=True",
  'pyarrow-plain': "use_dictionary=False, compression='none'",
};
const pathOf = (name) => join(folder, `${name}.parquet`);

test("pyarrow and Polars read it, and their copies and pyarrow's summary are sound", async () => {
  const writes = Object.entries(COPIES).map(
    ([name, options]) => `pq.write_table(table, ${JSON.stringify(pathOf(name))}, row_group_size=2000, ${options})`,
  );
  python(
    `import sys, pyarrow.parquet as pq, polars as pl
file = pq.ParquetFile(sys.argv[1], page_checksum_verification=True)
table = file.read()
${writes.join('\n')}
pl.read_parquet(sys.argv[1]).write_parquet(sys.argv[2], row_group_size=2000)
meta = file.metadata
meta.set_file_path('ours.parquet')
meta.write_metadata_file(sys.argv[3])`,
    ours,
    pathOf('polars'),
    join(folder, '_metadata'),
  );
  await duck(`copy (from ${sqlText(ours)}) to ${sqlText(pathOf('duckdb'))} (row_group_size 2048)`);
  for (const name of [...Object.keys(COPIES), 'polars', 'duckdb']) {
    assertSameRows(await readRows(pathOf(name)), rows, name);
    assert.deepEqual((await verify(pathOf(name))).problems, [], name);
  }
  assert.deepEqual((await verify(join(folder, '_metadata'))).problems, []);
});

for (const name of [...Object.keys(COPIES), 'polars', 'duckdb']) {
  test(`a file of ${name}, cut short, gives its whole row groups with a sibling`, async () => {
    const bytes = readFileSync(pathOf(name));
    const ends = groupEnds(bytes);
    const random = new Random(1);
    const cuts = [
      ...ends.flatMap(({ end }) => [end - 1, end + 100]),
      bytes.length - 1,
      ...random.array(15, () => random.int(4, bytes.length)),
    ];
    for (const cut of cuts) {
      const { saved, lost } = await recovered(bytes.subarray(0, cut), { like: pathOf(name) });
      // With no dictionary to start the next group, the list of the last row could go on in the page that is cut.
      const doubted = name === 'pyarrow-plain' ? lost.filter(({ reason }) => /may go on/.test(reason)).length : 0;
      assertSameRows(
        saved,
        rows.slice(0, (ends.findLast(({ end }) => end <= cut)?.rows ?? 0) - doubted),
        `cut at ${cut}`,
      );
      assertSameRows(saved, without(rows, lost), `cut at ${cut}`);
    }
  });
}

test("in another writer's file, a page that fails its checksum costs its own rows, with or without the footer", async () => {
  const bytes = readFileSync(pathOf('pyarrow-indexed'));
  const damaged = flipped(bytes, rangeOf(footerOf(bytes).rowGroups[1].columns.at(2))[1] - 1);
  for (const source of [damaged, damaged.subarray(0, -8)]) {
    const { saved, lost } = await recovered(source, { like: bytes });
    assert.deepEqual([lost.length, lost[0].column, lost[0].end], [1, 'price', 4000]);
    assert.ok(lost[0].start > 2000);
    assert.deepEqual(saved, without(rows, lost));
  }
});

const GROUP_ROWS = 20_000;
/** Writes for ever, and prints the rows that have reached the file. */
const WRITER = `
import { writeSync } from 'node:fs';
import { Table, write } from ${JSON.stringify(new URL('../../dist/node/index.js', import.meta.url).href)};
async function* tables() {
  for (let start = 0; ; start += 5000) {
    const n = Int32Array.from({ length: 5000 }, (_, i) => start + i);
    yield Table.fromColumns({ n, half: Float64Array.from(n, (i) => i / 2), text: Array.from(n, (i) => 'row ' + i) });
  }
}
const onProgress = ({ rows }) => writeSync(1, rows + '\\n');
await write(process.argv[1], tables(), { rowGroupSize: ${GROUP_ROWS}, keyValues: { job: 'nightly' }, onProgress });`;

test('killed at 100 random moments, a writer loses no finished row group, and pyarrow reads what is saved', async () => {
  const random = new Random(2);
  const target = join(folder, 'killed.parquet');
  const saved = [];
  writeFileSync(target, 'old');
  for (let run = 0; run < 100; run++) {
    const child = spawn(process.execPath, ['--input-type=module', '-e', WRITER, target], {
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    let printed = '';
    child.stdout.on('data', (text) => (printed += text));
    await once(child.stdout, 'data');
    await setTimeout(random.int(0, 120));
    child.kill('SIGKILL');
    await once(child, 'close');
    const finished = Number(printed.trim().split('\n').at(-1));
    const result = await recover(`${target}.partial`, pathOf(`saved-${run}`));
    assert.ok(result.rows >= finished && result.rows % GROUP_ROWS === 0, `${result.rows} rows of ${finished}`);
    assert.ok(existsSync(target) && statSync(target).size === 3);
    rmSync(`${target}.partial`);
    saved.push(result.rows);
  }
  const read = pythonJson(
    `import sys, json, numpy as np, pyarrow.parquet as pq, pyarrow.compute as pc
def rows(path):
    table = pq.read_table(path, page_checksum_verification=True)
    n = np.arange(len(table))
    assert (table['n'].to_numpy() == n).all() and (table['half'].to_numpy() == n / 2).all()
    assert (pc.utf8_slice_codeunits(table['text'], 4).cast('int64').to_numpy() == n).all()
    assert table.schema.metadata[b'job'] == b'nightly'
    return len(table)
print(json.dumps([rows(path) for path in sys.argv[1:]]))`,
    ...saved.map((_, run) => pathOf(`saved-${run}`)),
  );
  assert.deepEqual(read, saved);
});
