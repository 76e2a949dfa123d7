// A conversion writes an encrypted column in the clear only when it is told to.
import type { Dataset } from '../dataset/dataset.js';
import { InlayError } from '../errors.js';
import type { Schema } from '../schema/schema.js';

/** `schema` is that of the rows that are read. */
export async function refuseEncryptedColumns(dataset: Dataset, { fields }: Schema): Promise<void> {
  const [set, { signal }] = await dataset.parts();
  const names = new Set(fields.map(({ name }) => name));
  for (const member of set.members) {
    const file = await member.open(signal);
    const isEncrypted = (index: number): boolean =>
      file.meta.rowGroups.some(({ columns }) => columns.at(index)?.crypto);
    const leaf =
      file.decryptor && file.schema.leaves.find(({ path, index }) => names.has(path[0]) && isEncrypted(index));
    if (!leaf) continue;
    const reason =
      'the column is encrypted: encrypt the output with --encrypt or the option encryption, ' +
      'or write it in the clear with --decrypt or encryption: false';
    throw new InlayError('invalid-option', reason, { file: file.name, column: leaf.name });
  }
}
