// `r2://NAME/key` is a key in the bucket that a Cloudflare Worker has bound as NAME.
import { free } from '#host/memory';
import type { Source, StorageOptions, Store } from '../store.js';
import { addressParser, asObject, isFolder, joinKey, notAFile, type ObjectAddress } from './buckets.js';
import { pastTheEnd } from './failures.js';
import { folderMethods, type ListingPage, type PageRequest } from './objects/listing.js';
import { IF_ABSENT, R2Client, type R2Range } from './r2/bucket.js';
import { r2Sink } from './r2/upload.js';
import { PinnedVersion } from './version.js';

/** A Worker may make only so many calls for one request, and bytes cost it nothing. */
const GAP_BYTES = 2 ** 20;

const addressOf = addressParser(/r2/, /[\w$-]+/, 'an R2 location is r2://BINDING/key');

function r2Source(client: R2Client, address: ObjectAddress): Source {
  const { name, key } = address;
  const version = new PinnedVersion(name);
  async function get(range: R2Range, signal?: AbortSignal): Promise<{ size: number; bytes: Uint8Array }> {
    if (isFolder(address)) throw notAFile(address);
    const found = await client.call(address, signal, async (bucket) => {
      const object = await bucket.get(key, { range });
      return object && { size: object.size, etag: object.etag, bytes: new Uint8Array(await object.arrayBuffer()) };
    });
    if (!found) throw notAFile(address, 'there is no such object');
    version.check(found);
    return found;
  }
  return {
    name,
    gap: GAP_BYTES,
    tail: (length, signal) => get({ suffix: Math.max(length, 1) }, signal),
    async read(offset, length, signal) {
      if (length === 0) return new Uint8Array();
      const { size, bytes } = await get({ offset, length }, signal);
      if (bytes.length < length) throw pastTheEnd(name, offset + length, size);
      return bytes;
    },
    release: ({ buffer }) => free([buffer]),
    close: async () => {},
  };
}

async function listPage(
  client: R2Client,
  folder: ObjectAddress,
  { prefix, isShallow, token, signal }: PageRequest,
): Promise<ListingPage> {
  const query = { prefix, delimiter: isShallow ? '/' : undefined, cursor: token };
  const page = await client.call(folder, signal, (bucket) => bucket.list(query));
  return {
    objects: page.objects.map(({ key, size, etag, uploaded }) => ({
      key,
      size,
      modified: uploaded.toISOString(),
      version: `etag ${etag}`,
    })),
    folders: page.delimitedPrefixes,
    date: new Date().toISOString(),
    token: page.truncated ? page.cursor : undefined,
  };
}

export function r2Store(options: StorageOptions): Store {
  const client = new R2Client(options);
  const objectAt = (location: string): ObjectAddress => asObject(addressOf(location));
  const readObject = (address: ObjectAddress, signal?: AbortSignal) =>
    client.call(address, signal, async (bucket) => {
      const object = await bucket.get(address.key);
      return object && { etag: object.etag, text: await object.text() };
    });
  return {
    join: joinKey,
    open: (location) => r2Source(client, addressOf(location)),
    create: async (location, how) => r2Sink(client, objectAt(location), how, options.partSize),
    ...folderMethods({ listPage: (folder, request) => listPage(client, folder, request) }, addressOf),
    readText: async (location, signal) => (await readObject(objectAt(location), signal))?.text,
    async swap(location, expected, text, onUnanswered) {
      const address = objectAt(location);
      const found = expected === undefined ? undefined : await readObject(address);
      if (found?.text !== expected) return false;
      const onlyIf = found ? { etagMatches: found.etag } : IF_ABSENT;
      const stored = await client.call(address, undefined, (bucket) =>
        bucket.put(address.key, text, { onlyIf }).catch((error) => {
          onUnanswered?.();
          throw error;
        }),
      );
      return stored !== null;
    },
    async remove(locations) {
      const removals = locations
        .map(objectAt)
        .map((address) => client.call(address, undefined, (bucket) => bucket.delete(address.key)));
      for (const result of await Promise.allSettled(removals)) if (result.status === 'rejected') throw result.reason;
    },
  };
}
