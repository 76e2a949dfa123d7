// Random schemas and layouts through datasets. A failure names its seed; SEEDS=2000 runs more of them.
import { test } from 'node:test';
import { convert, readRows, readSchema, readTable, Schema, summarize, toBytes, write } from 'inlay';
import { assertSameRows, range } from '../support/compare.js';
import { leafPaths, notationOf, project, Random, randomRows, randomSchema } from '../support/random.js';
import { byId, fresh } from './support.js';

const SEEDS = Number(process.env.SEEDS ?? 20);
const layoutOf = (random) => ({
  compression: random.pick(['none', 'snappy', 'gzip']),
  rowGroupSize: random.pick([7, 1000]),
  pageSize: random.pick([64, 2 ** 20]),
  pageVersion: random.pick([1, 2]),
});

test('many files read as their rows do one after another, and merge to the same', async () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = new Random(seed);
    const type = randomSchema(random);
    const schema = notationOf(type);
    const parts = range(random.int(2, 5), () => randomRows(random, type, random.pick([0, 1, 9, 40])));
    const files = await Promise.all(parts.map((rows) => toBytes(rows, { schema, ...layoutOf(random) })));
    const expected = (await Promise.all(files.map((file) => readRows(file)))).flat();
    assertSameRows(await readRows(files), expected, `seed ${seed}`);
    const columns = [random.pick(leafPaths(type))];
    const narrow = expected.map((row) => project(row, type, columns));
    assertSameRows(await readRows(files, { columns }), narrow, `seed ${seed}, ${columns}`);
    const merged = `${fresh()}.parquet`;
    await convert(files, merged);
    assertSameRows(await readRows(merged), expected, `seed ${seed}, merged`);
  }
});

test('files that each hold some of the fields unite to the whole', async () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = new Random(seed);
    const type = randomSchema(random);
    const whole = await toBytes(randomRows(random, type, 12), { schema: notationOf(type) });
    const part = await toBytes(await readTable(whole, { columns: [random.pick(leafPaths(type))] }));
    // Rewriting the part under the united schema fills in its nulls by another route.
    const schema = await readSchema([part, whole]);
    const filled = await Promise.all(
      [part, whole].map(async (file) => readRows(await toBytes(await readRows(file), { schema }))),
    );
    assertSameRows(await readRows([part, whole]), filled.flat(), `seed ${seed}`);
  }
});

test('partitioned rows come back', async () => {
  for (let seed = 0; seed < SEEDS; seed++) {
    const random = new Random(seed);
    const type = randomSchema(random);
    const stored = Object.fromEntries(Schema.from(notationOf(type)).fields.map(({ name, type }) => [name, type]));
    const schema = { ...stored, id: 'int32', key: 'string|null' };
    const rows = randomRows(random, type, 30).map((row, id) => ({ ...row, id, key: random.pick(['1', 'b', null]) }));
    const folder = fresh();
    await write(folder, rows, { schema, partitionBy: 'key', ...layoutOf(random) });
    if (seed % 2) await summarize(folder);
    const single = await toBytes(rows, { schema });
    const path = random.pick(leafPaths(type));
    const where = { OR: [{ key: 'b', id: { lt: 20 } }, { [path[0]]: null }, { id: 7 }] };
    for (const options of [{}, { where }, { where, columns: ['id', path] }]) {
      assertSameRows(byId(await readRows(folder, options)), await readRows(single, options), `seed ${seed}`);
    }
  }
});
