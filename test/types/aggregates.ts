// Compiled, never run. Each `@ts-expect-error` fails the test if its line compiles.
import { type AggregateOptions, aggregate, open, readRows, type Table, type WhereObject } from 'inlay';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function same<A, B>(proof: Same<A, B>): void;

const sales = {
  city: 'string|null',
  qty: 'int32',
  price: 'decimal(9,2)',
  weight: 'double',
  at: 'timestamp',
  user: '{ age: int8 }',
} as const;
export async function aggregates(table: Table<{ city: string; qty: number }>): Promise<void> {
  const totals = await aggregate('sales.parquet', {
    schema: sales,
    groupBy: ['city', 'user.age', { column: 'at', by: 'day', as: 'day' }],
    values: {
      n: 'count',
      items: { sum: 'qty' },
      total: { sum: 'price' },
      heavy: { sum: 'weight' },
      net: { sum: 'price * qty' },
      last: { max: 'at' },
      p95: { quantile: 'qty', at: 0.95 },
    },
    orderBy: [{ column: 'total', descending: true }, 'day'],
  });
  type Totals = {
    city: string | null;
    'user.age': number;
    day: Date;
    n: bigint;
    items: bigint | null;
    total: string | null;
    heavy: number | null;
    net: number | bigint | string | null;
    last: Date | null;
    p95: number | null;
  };
  same<typeof totals, Table<Totals>>(true);
  const untyped = await aggregate('sales.csv', {
    groupBy: 'any',
    values: { n: 'count' },
    int64: 'number',
    delimiter: ';',
  });
  same<typeof untyped, Table<{ any: unknown; n: number }>>(true);
  const dataset = await open('sales.parquet', { schema: sales, columns: ['qty'] });
  const cities = await dataset.aggregate({ groupBy: 'city', values: { items: { sum: 'qty' } } });
  same<typeof cities, Table<{ city: string | null; items: bigint | null }>>(true);
  const least = table.aggregate({ groupBy: 'city', values: { least: { min: 'qty' } } });
  same<typeof least, Table<{ city: string; least: number | null }>>(true);
  const options: AggregateOptions = { groupBy: ['city'], orderBy: 'city' };
  (await aggregate('sales.parquet', options)).column('city');
  (await aggregate<{ city: string }>('sales.parquet', { groupBy: 'city', values: { n: 'count' } })).column('n');
  // @ts-expect-error: no such column
  await aggregate('sales.parquet', { schema: sales, groupBy: 'cty' });
  // @ts-expect-error: no such column
  await aggregate<{ city: string }>('sales.parquet', { groupBy: [{ column: 'cty' }] });
  // @ts-expect-error: no such column
  await dataset.aggregate({ groupBy: ['cty'] });
  const where: WhereObject = { qty: { gt: 1 } };
  const ofTable = await aggregate(table, { groupBy: 'city', where: { OR: [{ qty: 1 }, { city: 'Oslo' }] } });
  same<typeof ofTable, Table<{ city: string }>>(true);
  table.filter(where).filter('qty > 1').filter([true]).filter({ qty: 1 }).aggregate({ groupBy: 'city', where });
  await aggregate('sales.parquet', { schema: sales, groupBy: 'city', where: { 'user.age': 30 } });
  await aggregate<{ city: string }>('sales.parquet', { groupBy: 'city', where: { city: 'Oslo' } });
  await dataset.count({ where });
  await aggregate<{ city: string }>('sales.parquet', { groupBy: 'city', where });
  await readRows<{ city: string }>('sales.parquet', { where: { NOT: where } });
  await aggregate(JSON.parse('"sales.parquet"'), { groupBy: 'any', where: { other: 1 } });
  await aggregate(table, options);
  table.aggregate({ groupBy: String('city'), orderBy: String('city') });
  // @ts-expect-error: no such column
  await aggregate(table, { groupBy: 'cty' });
  // @ts-expect-error: no such column
  await aggregate('sales.parquet', { schema: sales, groupBy: 'city', where: { cty: 'Oslo' } });
  // @ts-expect-error: no such column
  await aggregate<{ city: string }>('sales.parquet', { groupBy: 'city', where: { cty: 'Oslo' } });
  // @ts-expect-error: no such column
  await dataset.aggregate({ groupBy: 'city', where: { NOT: { cty: 'Oslo' } } });
  // @ts-expect-error: no such column
  await dataset.count({ where: { cty: 'Oslo' } });
  // @ts-expect-error: no such column
  table.aggregate({ groupBy: 'city', where: { cty: 'Oslo' } });
  // @ts-expect-error: no such column
  table.filter({ OR: [{ cty: 'Oslo' }] });
  // @ts-expect-error: the result has no such column
  table.aggregate({ groupBy: 'city', orderBy: 'qty' });
  // @ts-expect-error: no such function
  table.aggregate({ values: { mean: { avg: 'qty' } } });
  // @ts-expect-error: no such option
  await aggregate('sales.parquet', { groupBy: 'city', limt: 1 });
}
