// The options for encrypted files. Their checks never show a value, which may be a key.

import { InlayError, invalidOption } from '../../base/errors.js';
import { aBoolean, anObject, type Check, oneOf, optionsOf } from '../../base/options.js';
import type { Leaf } from '../../schema/columns.js';
import { isWithin } from '../../schema/paths.js';
import {
  type DecryptionOptions,
  isBytes,
  type KeyBytes,
  secretly,
  type TextOrBytes,
  textOrBytes,
} from './read-options.js';

export * from './read-options.js';

/** The metadata is stored in the file, for readers to find the key by. */
export type EncryptionKey = KeyBytes | { key: KeyBytes; metadata?: TextOrBytes };

export interface EncryptionOptions {
  /** Encrypts the footer, or signs it. Without `columns`, it encrypts every column too. */
  footerKey: EncryptionKey;
  /** The only columns to encrypt, each with a key of its own, or with the footer's if true or listed. */
  columns?: Readonly<Record<string, EncryptionKey | true>> | readonly string[];
  /** Columns to leave in the clear, though they would be encrypted otherwise, or were in the input. */
  plaintextColumns?: readonly string[];
  /** Leaves the schema and the other columns open to readers without keys. */
  plaintextFooter?: boolean;
  /** By default AES_GCM_V1. The other does not authenticate the bodies of pages. */
  algorithm?: 'AES_GCM_V1' | 'AES_GCM_CTR_V1';
  /** Names the file, so that no other can pass for it. */
  aadPrefix?: TextOrBytes;
  /** False leaves the prefix for readers to supply. */
  storeAadPrefix?: boolean;
}

export const aKey: Check = (key, name) => {
  if (isBytes(key) && [16, 24, 32].includes(key.byteLength)) return;
  const found = isBytes(key) ? `, not ${key.byteLength}` : typeof key === 'string' ? ', not text' : '';
  throw invalidOption(name, `must be 16, 24 or 32 bytes${found}`);
};

const aRecord = secretly('an object', (value) => typeof value === 'object' && !isBytes(value));

const anEncryptionKey: Check = (value, name) => {
  if (typeof value !== 'object' || !value || isBytes(value)) return aKey(value, name);
  optionsOf({ key: aKey, metadata: textOrBytes })(value, name);
  aKey((value as { key: unknown }).key, `${name}.key`);
};

const someNames = secretly(
  'an array of names',
  (names) => Array.isArray(names) && names.every((name) => typeof name === 'string'),
);

const someColumns: Check = (columns, name) => {
  aRecord(columns, name);
  (Array.isArray(columns) ? someNames : anObject)(columns, name);
  const entries = Object.entries(columns as object);
  if (entries.length === 0) throw new InlayError('invalid-option', `${name} is empty; leave it out to encrypt all`);
  if (Array.isArray(columns)) return;
  for (const [column, key] of entries) if (key !== true) anEncryptionKey(key, `${name}.${column}`);
};

export const ENCRYPTION_CHECK: Check = (options, name) => {
  if (options === false) return;
  aRecord(options, name);
  optionsOf({
    footerKey: anEncryptionKey,
    columns: someColumns,
    plaintextColumns: someNames,
    plaintextFooter: aBoolean,
    algorithm: oneOf('AES_GCM_V1', 'AES_GCM_CTR_V1'),
    aadPrefix: textOrBytes,
    storeAadPrefix: aBoolean,
  })(options, name);
  anEncryptionKey((options as EncryptionOptions).footerKey, `${name}.footerKey`);
  const encrypted = namedColumns(options as EncryptionOptions);
  const column = (options as EncryptionOptions).plaintextColumns?.find((open) => encrypted.includes(open));
  if (column !== undefined)
    throw new InlayError('invalid-option', `it is in both ${name}.columns and ${name}.plaintextColumns`, { column });
};

/** The names in `columns`. */
export const namedColumns = ({ columns = [] }: EncryptionOptions): readonly string[] =>
  Array.isArray(columns) ? columns : Object.keys(columns);

/** Whether a name in the options stands for this leaf. */
export const standsFor = (name: string, leaf: Leaf): boolean =>
  leaf.path[0] === name || isWithin(leaf.name, name) || leaf.path.join('.') === name;

/** Whether a column is encrypted or has a part that is. An unknown one may be. */
export function mayBeEncrypted(options: EncryptionOptions, column: string | undefined): boolean {
  if (column === undefined || !options.columns) return true;
  const top = (name: string): string => name.split(/[.[]/)[0];
  return namedColumns(options).some((name) => top(name) === top(column));
}

/** For reading the footers of files that were written with these options. */
export function decryptionFor(options: EncryptionOptions | false | undefined): DecryptionOptions {
  if (!options) return {};
  const { footerKey, aadPrefix, storeAadPrefix } = options;
  const keys = (): KeyBytes => (isBytes(footerKey) ? footerKey : footerKey.key);
  if (options.plaintextFooter) return {};
  return { keys, aadPrefix: storeAadPrefix === false ? aadPrefix : undefined, allowPlaintext: true };
}
