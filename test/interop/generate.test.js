import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { generate } from 'inlay/generate';
import { config, sequence } from '../generate/support.js';
import { inlayOutput, temporaryFolder } from '../support/cli.js';
import { duck, sqlText } from '../support/duckdb.js';
import { pythonJson } from '../support/python.js';

const folder = temporaryFolder();
const SENSORS = fileURLToPath(new URL('../../bench/data/sensors.tdc', import.meta.url));

test('pandas reads a labelled sensor table, and finds the same values in its CSV', () => {
  const paths = ['sensors.parquet', 'sensors.csv'].map((name) => join(folder, name));
  for (const path of paths) inlayOutput(['generate', SENSORS, '--count', '60000', '-o', path]);
  const { types, sites, nulls, labelled, mislabelled } = pythonJson(
    `
import json, sys, pandas as pd
typed = pd.read_parquet(sys.argv[1], dtype_backend='numpy_nullable')
text = pd.read_csv(sys.argv[2], dtype_backend='numpy_nullable', float_precision='round_trip')
text['at'] = pd.to_datetime(text['at'], utc=True).dt.as_unit('ms')
pd.testing.assert_frame_equal(typed, text, check_dtype=False, check_exact=True)
print(json.dumps({
  'types': [str(kind) for kind in typed.dtypes],
  'sites': typed.site.value_counts().to_dict(),
  'nulls': int(typed.battery.isna().sum()),
  'labelled': int(typed.is_anomaly.sum()),
  'mislabelled': int(((typed.reading > 45) != typed.is_anomaly).sum()),
}))`,
    ...paths,
  );
  assert.deepEqual(types, ['Int64', 'datetime64[ms, UTC]', 'string', 'Float64', 'boolean', 'Float64', 'Int64']);
  assert.deepEqual(sites, { north: 30_000, south: 15_000, east: 9000, west: 6000 });
  assert.ok(Math.abs(nulls - 3000) < 250 && Math.abs(labelled - 600) < 110, `${nulls} nulls, ${labelled} labelled`);
  assert.equal(mislabelled, 0);
});

test('pandas reads lists and maps with nulls inside', async () => {
  const env = [
    sequence('L', 'type="text" value="a,,b" order="sequential" repeat="2"'),
    sequence('M', '<gen if="_first" type="text" value="x:1,y:" order="sequential" repeat="2"/>'),
  ];
  const block =
    '<line><data name="l" type="[]string|null">${{L}}</data><data name="m" type="{}int64|null">${{M}}</data></line>';
  const path = join(folder, 'nested.parquet');
  await (await generate(config(env.join(''), block), { count: 2 })).write(path);
  const code = `import sys, pandas as pd; print(pd.read_parquet(sys.argv[1]).to_json(orient='values'))`;
  assert.deepEqual(pythonJson(code, path), [
    [
      ['a', null],
      [
        ['x', 1],
        ['y', null],
      ],
    ],
    [['b', 'a'], []],
  ]);
});

test('DuckDB reads every type', async () => {
  const cases = [
    ['bool', '1', 'BOOLEAN', 'true'],
    ['int32', '-2147483648', 'INTEGER'],
    ['int64', '9223372036854775807', 'BIGINT'],
    ['uint8', '255', 'UTINYINT'],
    ['uint16', '65535', 'USMALLINT'],
    ['uint32', '4294967295', 'UINTEGER'],
    ['uint64', '18446744073709551615', 'UBIGINT'],
    ['double', '0.1', 'DOUBLE'],
    ['float', '0.1', 'FLOAT'],
    ['float16', '1.5', 'FLOAT'],
    ['decimal(18,2)', '-1234567890123456.78', 'DECIMAL(18,2)'],
    ['decimal(38,1)', '-1234567890123456789012345678901234567.8', 'DECIMAL(38,1)'],
    ['date', '1969-12-31', 'DATE'],
    ['timestamp', '2024-01-01T02:00:00.5+02:00', 'TIMESTAMP WITH TIME ZONE', '2024-01-01 00:00:00.5+00'],
    ['uuid', 'FEDCBA98765432100123456789abcdef', 'UUID', 'fedcba98-7654-3210-0123-456789abcdef'],
    ['string', 'é😀', 'VARCHAR'],
    ['enum', 'RED', 'VARCHAR'],
    ['json', '{"a":1}', 'JSON'],
    ['int32|null', '', 'INTEGER', null],
    ['[]date|null', '2020-01-02,', 'DATE[]', '[2020-01-02, NULL]'],
    ['{}double|null', 'a:1.5,b:', 'MAP(VARCHAR, DOUBLE)', '{a=1.5, b=NULL}'],
  ];
  const columns = cases.map(([type, cell], i) => `<data name="c${i}" type="${type}">${cell}</data>`);
  const path = join(folder, 'types.parquet');
  await (await generate(config('', `<line>${columns.join('')}</line>`))).write(path);
  await duck(`set TimeZone = 'UTC'`);
  for (const [i, [type, cell, name, text = cell]] of cases.entries()) {
    const rows = await duck(`select distinct typeof(c${i}) as name, c${i}::varchar as text from ${sqlText(path)}`);
    assert.deepEqual(rows, [{ name, text }], type);
  }
});
