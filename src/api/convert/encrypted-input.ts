// A conversion writes an encrypted column in the clear only when it is told to.

import { refuseExposure } from '../../file/read/encryption-guards.js';
import type { EncryptionOptions } from '../../parquet/crypto/options.js';
import { columnsFor } from '../../parquet/decode/assemble.js';
import type { ColumnNode, Leaf } from '../../schema/columns.js';
import { leavesOf } from '../../schema/columns.js';
import { edited } from '../../schema/edit.js';
import { childTypes, isStruct, type Type } from '../../schema/types.js';
import type { Dataset } from '../read/dataset.js';

/** The leaves of `node` under the names of `type`, which is its own apart from those. */
function renamedLeaves({ leaf, children }: ColumnNode, type: Type, path: string[] = []): Leaf[] {
  if (leaf) return [{ ...leaf, name: path.join('.'), path }];
  const types = childTypes(type);
  return children.flatMap((child, i) =>
    renamedLeaves(child, types[i], isStruct(type) ? [...path, type.fields[i].name] : path),
  );
}

/** `encryption` is that of the output, so it knows the columns by their new names. */
export async function refuseEncryptedColumns(
  dataset: Dataset,
  encryption: EncryptionOptions | false | undefined,
): Promise<void> {
  const [catalog, { signal }] = dataset.catalogAndOptions();
  const { selected, renames } = dataset.projected();
  for (const entry of catalog.files) {
    const file = await entry.open(signal);
    const read = columnsFor(file.schema.root, selected);
    refuseExposure(
      file,
      renames.length > 0 ? renamedLeaves(read, edited(read.type, renames)!) : leavesOf(read),
      encryption,
    );
  }
}
