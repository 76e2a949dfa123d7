// hyparquet with only its built-in snappy decoder, which is its quickest start.
import { readFileSync } from 'node:fs';
import { parquetReadObjects } from 'hyparquet';
import { digestRows } from '../data/digest.js';

export const readRows = ({ file }) => ({
  run: () => parquetReadObjects({ file: new Uint8Array(readFileSync(file)).buffer }),
  digest: digestRows,
});
