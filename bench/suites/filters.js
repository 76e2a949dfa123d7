import { contenders, versions } from '../contenders/index.js';
import { SHAPES } from '../data/shapes.js';
import { fileInput, ROW_SHARE } from '../jobs.js';

const NAMES = ['inlay', 'hyparquet', 'duckdb', 'polars'];
const CUSTOMERS = 100_000;
const TWO_COLUMNS = ['email', 'price'];
/** How far above their share of the bytes two columns' share of the time may be. */
const SHARE_SLACK = 1.25;

async function filterInput(shape, context, filter, share) {
  const where = `${filter.column} ${{ eq: '=', lt: '<' }[filter.operator]} ${filter.value}`;
  return { ...(await fileInput(shape, context, { where, share })), filter, where };
}

function keep(percent, share) {
  const filter = { column: 'customer', operator: 'lt', value: Math.round((CUSTOMERS * percent) / 100) };
  return {
    name: `keep-${percent}`,
    title: `Keep ${percent}% of unsorted rows`,
    shapes: ['mixed'],
    input: (shape, context) => filterInput(shape, context, filter, share),
    contenders: contenders('filterRows', NAMES),
    targets: [{ ratio: 2 }],
  };
}

async function shareOfBytes(file) {
  const { query } = await import('../data/oracle.js');
  const chunks = await query(
    'SELECT path_in_schema AS name, total_compressed_size AS size FROM parquet_metadata($1)',
    file,
  );
  const total = (list) => list.reduce((sum, chunk) => sum + chunk.size, 0);
  return total(chunks.filter((chunk) => TWO_COLUMNS.includes(chunk.name))) / total(chunks);
}

export default {
  title: 'Filters',
  method:
    'Filters return whole rows as objects, on all cores. Every call opens the file anew. "Rows" counts those returned.',
  versions: () => versions(NAMES),
  jobs: [
    {
      name: 'lookup',
      title: 'One id in 1M sorted rows',
      shapes: ['sorted'],
      input(shape, context) {
        const value = Math.floor(SHAPES[shape].rows * context.scale * ((context.seed * 0.618034) % 1));
        return filterInput(shape, context, { column: 'id', operator: 'eq', value });
      },
      contenders: contenders('filterRows', NAMES),
      targets: [{ ratio: 2 }],
    },
    keep(0.1),
    keep(10),
    keep(90, ROW_SHARE),
    {
      name: 'two-columns',
      title: '2 of 12 columns',
      shapes: ['mixed'],
      async input(shape, context) {
        const input = await fileInput(shape, context, { columns: TWO_COLUMNS });
        return { ...input, byteShare: await shareOfBytes(input.file) };
      },
      contenders: contenders('readColumns', NAMES),
    },
    {
      name: 'all-columns',
      title: 'All 12 columns',
      shapes: ['mixed'],
      input: fileInput,
      contenders: contenders('readColumns', ['inlay']),
    },
  ],
  checks(find) {
    const [two, all] = [find('two-columns', 'mixed'), find('all-columns', 'mixed')];
    const timeShare = two?.results.inlay?.time / all?.results.inlay?.time;
    if (!timeShare) return [];
    const { byteShare } = two.input;
    const percent = (share) => `${Math.round(share * 100)}%`;
    const text = `2 of 12 columns hold ${percent(byteShare)} of the bytes and take ${percent(timeShare)} of the time (target: at most ${SHARE_SLACK} times their share)`;
    return [{ text, met: timeShare <= byteShare * SHARE_SLACK }];
  },
};
