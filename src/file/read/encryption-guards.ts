// Keeps the values of encrypted columns out of messages, folder names and copies.

import { InlayError, withoutValue } from '../../base/errors.js';
import { optionHint, optionName } from '../../base/option-hint.js';
import { type EncryptionOptions, mayBeEncrypted, namedColumns, standsFor } from '../../parquet/crypto/options.js';
import type { Leaf } from '../../schema/columns.js';
import { isWithin } from '../../schema/paths.js';
import type { ParquetFile } from './file.js';

type Setting = EncryptionOptions | false | undefined;

/** Takes the value out of a write's error if its column is encrypted. */
export function redactError<E>(error: E, encryption: Setting): E | InlayError {
  return encryption && error instanceof InlayError && mayBeEncrypted(encryption, error.column)
    ? withoutValue(error)
    : error;
}

const LEAVE_OPEN = optionName('encryption.plaintextColumns');

export function refuseEncryptedPartitions(encryption: Setting, partitionBy: string | readonly string[] = []): void {
  if (!encryption) return;
  const isEncrypted = (key: string): boolean =>
    encryption.columns
      ? namedColumns(encryption).some((name) => isWithin(name, key))
      : !encryption.plaintextColumns?.includes(key);
  const column = [partitionBy].flat().find(isEncrypted);
  if (column === undefined) return;
  const reason = `it cannot be both encrypted and in ${optionName('partitionBy')}, which puts its values in the names of folders`;
  throw new InlayError('invalid-option', `${reason}; to leave it in the clear, name it in ${LEAVE_OPEN}`, { column });
}

/** Whether the setting decides every column: all are encrypted but those named as plaintext, or none is. */
export const coversAllColumns = (encryption: Setting): boolean =>
  encryption === false || (!!encryption && !encryption.columns);

/** Refuses to copy an encrypted leaf into the clear unless the setting asks for that. */
export function refuseExposure(file: ParquetFile, leaves: Leaf[], encryption: Setting): void {
  if (!file.decryptor || coversAllColumns(encryption)) return;
  const names = encryption ? [...namedColumns(encryption), ...(encryption.plaintextColumns ?? [])] : [];
  const exposed = leaves.find(
    (leaf) =>
      !names.some((name) => standsFor(name, leaf)) &&
      file.meta.rowGroups.some(({ columns }) => columns.at(leaf.index)?.crypto),
  );
  if (!exposed) return;
  const [encrypt, leaveOpen] = encryption
    ? [`name it in ${optionName('encryption.columns')} too`, LEAVE_OPEN]
    : [`encrypt the output with ${optionName('encryption')}`, optionHint({ encryption: false })];
  const reason = `the column is encrypted: ${encrypt}, or write it in the clear with ${leaveOpen}`;
  throw new InlayError('invalid-option', reason, { file: file.name, column: exposed.name, kind: 'exposure' });
}
