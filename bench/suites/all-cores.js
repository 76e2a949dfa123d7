import { contenders, versions } from '../contenders/index.js';
import { LAYOUT_SHAPES, VALUE_SHAPES } from '../data/shapes.js';
import { fileInput, readColumns, readRows, streamRows, writeColumns, writeRows } from '../jobs.js';

const NAMES = ['inlay', 'hyparquet', 'parquet-wasm', 'duckdb', 'polars'];
const WITH_PYARROW = [...NAMES, 'pyarrow'];
const ROW_SHAPES = [...VALUE_SHAPES, 'one-group'];

export default {
  title: 'All cores',
  method: 'Inlay against every peer, native addons included, each free to use all cores.',
  versions: () => versions(WITH_PYARROW),
  jobs: [
    {
      ...readColumns(WITH_PYARROW),
      shapes: [...VALUE_SHAPES, ...LAYOUT_SHAPES],
      targets: [
        { ratio: 1, against: ['polars'], label: 'against Polars' },
        { ratio: 2, against: ['hyparquet', 'parquet-wasm', 'duckdb'], label: 'against the others' },
      ],
    },
    { ...readRows(NAMES), shapes: ROW_SHAPES, targets: [{ ratio: 2 }] },
    { ...streamRows(NAMES), shapes: ROW_SHAPES, targets: [{ ratio: 5 }] },
    {
      name: 'schema',
      title: 'Schema of 2,000 columns x 20 groups',
      shapes: ['wide-footer'],
      async input(shape, context) {
        const { fixture } = await import('../data/fixtures.js');
        return { file: fixture(shape, context), expected: Array.from({ length: 2000 }, (_, index) => `c${index}`) };
      },
      contenders: contenders('readSchema', WITH_PYARROW),
      targets: [{ ratio: 3 }],
    },
    {
      ...writeColumns(WITH_PYARROW),
      shapes: VALUE_SHAPES,
      targets: [{ ratio: 1.25 }, { ratio: 1, metric: 'size', label: 'size against the smallest' }],
    },
    { ...writeRows(NAMES), shapes: VALUE_SHAPES, targets: [{ ratio: 3 }] },
    {
      name: 'small-file',
      title: '1,000-row file to objects',
      shapes: ['small'],
      input: fileInput,
      // hyparquet starts sooner without its compressors, and then runs slower, so it races both ways.
      contenders: { ...contenders('readRows', NAMES), ...contenders('readRows', ['hyparquet-alone']) },
      processes: 15,
      // Calls this short need hundreds of repeats before the compiler has finished with them.
      budgets: 4,
      targets: [
        { ratio: 2, label: 'warm' },
        { ratio: 1, metric: 'firstCall', label: 'first call' },
      ],
    },
  ],
};
