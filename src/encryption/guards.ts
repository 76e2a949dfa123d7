// Keeps the values of encrypted columns out of messages and folder names.
import { InlayError, withoutValue } from '../errors.js';
import { type EncryptionOptions, isWithin, mayBeEncrypted, namedColumns } from './options.js';

type Setting = EncryptionOptions | false | undefined;

/** For a failure of a write with this setting. */
export function discreet<E>(error: E, encryption: Setting): E | InlayError {
  return encryption && error instanceof InlayError && mayBeEncrypted(encryption, error.column)
    ? withoutValue(error)
    : error;
}

export function refuseEncryptedPartitions(encryption: Setting, partitionBy: string | readonly string[] = []): void {
  const names = encryption ? namedColumns(encryption) : [];
  const column = [partitionBy].flat().find((key) => names.some((name) => isWithin(name, key)));
  if (column === undefined) return;
  const reason = 'it cannot be both encrypted and in partitionBy, which puts its values in the names of folders';
  throw new InlayError('invalid-option', reason, { column });
}
