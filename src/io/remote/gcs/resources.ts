// The URLs and replies of the JSON API.

import { parseJson } from '../../../base/json.js';
import type { ObjectAddress } from '../buckets.js';
import { encodePath } from '../url.js';

/** The objects of a bucket. */
export const bucketUrl = (root: string, { bucket }: ObjectAddress): URL => new URL(`${root}/storage/v1/b/${bucket}/o`);

/** An object's metadata. Its name is one part of the path, slashes and all. */
export const objectUrl = (root: string, address: ObjectAddress): URL =>
  new URL(`${bucketUrl(root, address)}/${encodePath(address.key).replaceAll('/', '%2F')}`);

/** Reads a reply that must be a resource of this kind. */
export function readResource<T>(kind: string): (text: string) => T | undefined {
  return (text) => {
    const resource = Object(parseJson(text));
    return resource.kind === kind ? resource : undefined;
  };
}
