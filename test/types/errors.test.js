// What the compiler says of a user's mistakes, and what it lets pass, under its strictest settings.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { temporaryFolder } from '../support/cli.js';

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const PRELUDE = `import { convert, createWriter, open, readRows, readTable, Schema, Table, toBytes, write } from 'inlay';
import type * as Inlay from 'inlay';
const schema = { name: 'string', age: 'int32' } as const;
const people = [{ name: 'Ann', age: '3' }];
declare const text: string, digits: number, day: { readonly [Symbol.toStringTag]: 'Temporal.PlainDate' };
type AllUndefined<Options> = { [Name in keyof Options]-?: undefined };
declare function undefinedFor<Options>(): AllUndefined<NonNullable<Options>>;
`;

const COMPILES = `
await write('a', [{ id: '5', paid: 1, at: Date.now(), total: { toFixed: () => '1' }, day }], { schema: 'id: int64, paid: bool, at: timestamp, total: decimal(9,2), day: date' });
await toBytes([], { schema: { a: text, b: \`decimal(\${digits},2)\`, c: \`\${text}|null\`, d: \`int\${digits}\`, e: 'VARIANT(int32)', f: 'duration(s)' } });
await toBytes([{ id: 1 }], { schema: 'message m { required int64 id; }' });
await toBytes([{ id: text }], { schema: Schema.from({ id: 'int64' }), types: Schema.fromJsonSchema({}) });
new Blob([(await readRows('a', { schema: { bytes: 'bytes' } }))[0].bytes]);
const [typed] = await readRows('a', { schema: 'v: []float, n: []int64|null, s: []string', lists: 'typed' });
typed satisfies { v: Float32Array; n: BigInt64Array | (bigint | null)[]; s: string[] };
(await readRows('a', undefinedFor<Inlay.ReadOptions>())) satisfies Record<string, unknown>[];
await readRows('a', { limits: undefinedFor<Inlay.Limits>(), storage: undefinedFor<Inlay.StorageOptions>() });
await write('a', people, undefinedFor<Inlay.WriteOptions>());
await write('a', people, { columns: { name: undefinedFor<Inlay.ColumnOptions>() } });
await convert('a', 'b', undefinedFor<Inlay.ConvertOptions>());
Table.fromRows(people, { schema: undefined, types: undefined, json: undefined });
(await readRows('a', { schema, limit: undefined, int64: undefined })) satisfies { age: number }[];
`;

const ABOUT_AGE = /Types of property 'age' are incompatible/;
const ABOUT_NAME = /'unknown type': "int23"/;
const REFUSED = [
  ["await write('a', people, { schema });", ABOUT_AGE],
  ["await createWriter('a', { schema }).write(people);", ABOUT_AGE],
  [
    "await toBytes([{ name: 'Ann', age: '3' }], { schema });",
    /^[^\n]*,31\): .*'string' is not assignable to type 'number \| bigint'/,
  ],
  ["await write('a', [], { schema: { age: 'int23' } });", ABOUT_NAME],
  ["await toBytes(people, { types: { age: '[]int23|null' } });", ABOUT_NAME],
  ["createWriter('a', { schema: 'user: { age: int23 }' });", ABOUT_NAME],
  ["await readRows('a', { schema: { user: { ages: ['int23'] } } });", ABOUT_NAME],
  ["await readTable('a', { schema: 'm: map(string, int23)' });", ABOUT_NAME],
  ["await open('a', { schema: { age: 'int23' } });", ABOUT_NAME],
  ["await convert('a', 'b', { types: { age: 'int23' } });", ABOUT_NAME],
  ["Table.fromRows([], { schema: { age: 'int23' } });", ABOUT_NAME],
  ["Table.fromColumns({}, { types: { age: 'int23' } });", ABOUT_NAME],
  ["Schema.from({ age: 'int23' });", ABOUT_NAME],
];

test('right programs compile, and an error names the field or the type that is wrong', () => {
  const cwd = temporaryFolder();
  for (const path of ['package.json', 'dist/types', 'dist/types-cjs'])
    cpSync(inProject(path), join(cwd, 'node_modules/inlay', path), { recursive: true });
  writeFileSync(join(cwd, 'right.mts'), PRELUDE + COMPILES);
  for (const [i, [line]] of REFUSED.entries()) writeFileSync(join(cwd, `wrong-${i}.mts`), PRELUDE + line);
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    noEmit: true,
    module: 'nodenext',
    types: [],
  };
  writeFileSync(join(cwd, 'tsconfig.json'), JSON.stringify({ compilerOptions }));
  const { stdout } = spawnSync(process.execPath, [inProject('node_modules/typescript/bin/tsc')], {
    cwd,
    encoding: 'utf8',
  });
  const errors = stdout.split(/^(?=\S)/m);
  assert.deepEqual(
    errors.filter((error) => !error.startsWith('wrong-')),
    [],
  );
  for (const [i, [line, expected]] of REFUSED.entries()) {
    const error = errors.filter((text) => text.startsWith(`wrong-${i}.`)).join('');
    assert.match(error, expected, `${line}\n${error}`);
    assert.doesNotMatch(error, /properties from type 'Table/, line);
  }
});
