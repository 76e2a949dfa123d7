// What all object stores share: keys that stand for the files of folders.
import { InlayError } from '../../base/errors.js';
import type { Ancestor } from '../store.js';
import { causeOf } from './failures.js';

export interface ObjectAddress {
  name: string;
  bucket: string;
  key: string;
}

const NOT_A_FILE = 'this names a folder, not a file';

/**
 * Splits `scheme://bucket/key` by the patterns of a store's schemes and buckets. As in the stores' own tools, all that
 * follows the bucket is the key as it stands: `%`, `?` and `#` are plain text. `advice` is the message for any other
 * location, which is not shown, since it may be wrong for holding credentials.
 */
export function addressParser(scheme: RegExp, bucket: RegExp, advice: string): (location: string) => ObjectAddress {
  const pattern = new RegExp(`^(?:${scheme.source})://(?<bucket>${bucket.source})(?:/(?<key>.*))?$`, 'is');
  return (location) => {
    const parts = pattern.exec(location)?.groups;
    if (!parts) throw new InlayError('invalid-option', advice);
    return { name: location, bucket: parts.bucket, key: parts.key ?? '' };
  };
}

export const joinKey = (folder: string, path: string): string => `${folder.replace(/\/$/, '')}/${path}`;

export const isFolder = ({ key }: ObjectAddress): boolean => key === '' || key.endsWith('/');

/** What the keys of a folder's files start with. */
export const prefixOf = ({ key }: ObjectAddress): string => key && joinKey(key, '');

/** Refuses an address without a key, to which a write or a removal would make or remove the whole bucket. */
export function asObject(address: ObjectAddress): ObjectAddress {
  if (isFolder(address)) throw new InlayError('invalid-option', NOT_A_FILE, { file: address.name });
  return address;
}

export function notAFile({ name }: ObjectAddress, reason = NOT_A_FILE): InlayError {
  return new InlayError('io', reason, { file: name, cause: causeOf(reason, { code: 'ENOENT' }) });
}

export function foldersAbove({ name, bucket, key }: ObjectAddress): Ancestor[] {
  const parts = key.replace(/\/$/, '').split('/');
  const root = `${name.slice(0, name.indexOf('//'))}//${bucket}`;
  const ancestorAt = (depth: number): Ancestor => ({
    location: [root, ...parts.slice(0, depth)].join('/'),
    path: parts.slice(depth).join('/'),
  });
  return key ? parts.map((_, depth) => ancestorAt(depth)).reverse() : [];
}
