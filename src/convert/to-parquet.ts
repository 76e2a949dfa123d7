// Parquet as a conversion's output.
import { write } from '../dataset/write/index.js';
import type { WriteOptions } from '../dataset/write/options.js';
import type { Target } from '../dataset/write/output.js';
import type { Input } from './input.js';
import type { ConvertOptions } from './options.js';

/** Returns the number of rows. Every value is decoded and encoded again. */
export async function writeParquet(input: Input, target: Target, options: ConvertOptions): Promise<number> {
  const { columnOptions, ...others } = options;
  const { rows } = await write(target, input.tables(), { ...others, columns: columnOptions } as WriteOptions);
  return rows;
}
