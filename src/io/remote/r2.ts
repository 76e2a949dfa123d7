// `r2://NAME/key` is a key in the bucket that a Cloudflare Worker has bound as NAME.
import { free } from '#host/memory';
import { InlayError } from '../../base/errors.js';
import type { ListedFile, Source, StorageOptions, Store } from '../store.js';
import { asObject, foldersAbove, isFolder, joinKey, notAFile, type ObjectAddress, prefixOf } from './buckets.js';
import { pastTheEnd } from './failures.js';
import { IF_ABSENT, R2Client, type R2Range } from './r2/bucket.js';
import { r2Sink } from './r2/upload.js';
import { PinnedVersion } from './version.js';

/** A Worker may make only so many calls for one request, and bytes cost it nothing. */
const GAP_BYTES = 2 ** 20;

function addressOf(location: string): ObjectAddress {
  const [, bucket, key = ''] = /^r2:\/\/([\w$-]+)(?:\/(.*))?$/is.exec(location) ?? [];
  if (!bucket) throw new InlayError('invalid-option', 'an R2 location is r2://BINDING/key');
  return { name: location, bucket, key };
}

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

/** With a `delimiter` it stops at 1,000 entries, and gives the folders as paths that end in a slash. */
async function list(client: R2Client, folder: ObjectAddress, signal?: AbortSignal, start = '', delimiter?: '/') {
  const prefix = prefixOf(folder);
  const entries: ListedFile[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.call(folder, signal, (bucket) =>
      bucket.list({ prefix: prefix + start, delimiter, cursor }),
    );
    for (const key of page.delimitedPrefixes) entries.push({ path: key.slice(prefix.length), size: 0 });
    for (const { key, size, etag, uploaded } of page.objects) {
      // Consoles mark a folder with an empty object whose key ends in a slash.
      if (key.endsWith('/')) continue;
      const modified = uploaded.getTime();
      entries.push({
        path: key.slice(prefix.length),
        size,
        modified,
        age: Date.now() - modified,
        version: `etag ${etag}`,
      });
    }
    cursor = page.truncated && !(delimiter && entries.length >= 1000) ? page.cursor : undefined;
    if (cursor && entries.length > 0) entries.at(-1)!.endsPage = true;
  } while (cursor);
  return entries;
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
    list: async (folder, signal) => list(client, addressOf(folder), signal),
    listStarting: async (folder, start, signal) => list(client, addressOf(folder), signal, start),
    above: async (location) => foldersAbove(addressOf(location)),
    async peek(folder, starts, signal) {
      const startingWith = (start: string) => list(client, addressOf(folder), signal, start.replace(/\/$/, ''), '/');
      const entries = (await Promise.all(starts.map(startingWith))).flat();
      return entries.filter(({ path }) => starts.some((start) => path.startsWith(start)));
    },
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
