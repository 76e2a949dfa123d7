import { versions } from '../contenders/index.js';
import { MAIN_SHAPES } from '../data/shapes.js';
import { readColumns, readRows, writeColumns, writeRows } from '../jobs.js';

const NAMES = ['inlay', 'hyparquet', 'parquet-wasm'];

export default {
  title: 'One core',
  method: 'Inlay against the libraries that also run in a browser, with each process pinned to one core by `taskset`.',
  oneCore: true,
  versions: () => versions(NAMES),
  jobs: [
    { ...readColumns(NAMES), shapes: MAIN_SHAPES, targets: [{ ratio: 1.5 }] },
    { ...readRows(NAMES), shapes: MAIN_SHAPES, targets: [{ ratio: 1.5 }] },
    { ...writeColumns(NAMES), shapes: MAIN_SHAPES, targets: [{ ratio: 1.5 }] },
    { ...writeRows(NAMES), shapes: MAIN_SHAPES, targets: [{ ratio: 3 }] },
  ],
};
