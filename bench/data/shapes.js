// The file shapes. `table` names a function of shapes.py, and `options` go to pyarrow's write_table.
const DELTA = {
  id: 'DELTA_BINARY_PACKED',
  time: 'DELTA_BINARY_PACKED',
  count: 'DELTA_BINARY_PACKED',
  path: 'DELTA_BYTE_ARRAY',
  kind: 'DELTA_LENGTH_BYTE_ARRAY',
};
const codec = (compression) => ({ table: 'mixed', rows: 200_000, options: { compression } });

export const SHAPES = {
  mixed: { table: 'mixed', rows: 1_000_000, groups: 8 },
  flights: { table: 'flights', rows: 600_000 },
  nested: { table: 'nested', rows: 160_000 },
  text: { table: 'text', rows: 40_000, options: { compression: 'zstd' } },
  doubles: { table: 'doubles', rows: 600_000 },
  wide: { table: 'wide', rows: 1000, groups: 1 },
  decimals: { table: 'decimals', rows: 300_000 },
  sparse: { table: 'sparse', rows: 400_000 },
  deep: { table: 'deep', rows: 80_000 },
  'tiny-pages': { table: 'mixed', rows: 200_000, options: { data_page_size: 256, write_batch_size: 64 } },
  'one-group': { table: 'mixed', rows: 400_000, groups: 1 },
  delta: { table: 'events', rows: 400_000, options: { use_dictionary: false, column_encoding: DELTA } },
  uncompressed: codec('none'),
  gzip: codec('gzip'),
  zstd: codec('zstd'),
  brotli: codec('brotli'),
  lz4: codec('lz4'),
  'wide-footer': { table: 'wide', rows: 200, groups: 20, fixedSize: true },
  small: { table: 'mixed', rows: 1000, groups: 1, fixedSize: true },
  sorted: { table: 'mixed', rows: 1_000_000, groups: 8, options: { write_page_index: true } },
  '2M': { table: 'readings', rows: 2_000_000, groups: 2 },
  '20M': { table: 'readings', rows: 20_000_000, groups: 20 },
};

export const MAIN_SHAPES = ['mixed', 'flights', 'nested', 'text', 'doubles'];
/** Shapes that differ in their values, and so matter to writers too. */
export const VALUE_SHAPES = [...MAIN_SHAPES, 'wide', 'decimals', 'sparse', 'deep'];
/** Shapes that differ only in how the file stores the values. */
export const LAYOUT_SHAPES = ['tiny-pages', 'one-group', 'delta', 'uncompressed', 'gzip', 'zstd', 'brotli', 'lz4'];
