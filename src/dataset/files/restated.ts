import { Physical } from '../../format/constants.js';
import type { Statistics } from '../../format/footer.js';
import type { Leaf } from '../../schema/columns.js';
import type { ParquetFile } from '../read/file.js';
import { chunkBounds } from '../read/skip/trust.js';

/** For a footer that names Inlay as its writer, and each type's own order: only the bounds that hold under those. */
export function restated(file: ParquetFile, leaf: Leaf, statistics: Statistics | undefined): Statistics | undefined {
  if (!statistics) return undefined;
  const { nullCount, distinctCount, nanCount, isMinExact, isMaxExact } = statistics;
  const bounds = leaf.physical === Physical.int96 ? undefined : chunkBounds(file, leaf, statistics)?.stored;
  return {
    nullCount,
    distinctCount,
    nanCount,
    ...(bounds && { min: bounds[0], max: bounds[1], isMinExact, isMaxExact }),
  };
}
