// The `Store` of every object store that is reached over HTTP.
import { isCrossOrigin } from '#host/network';
import { InlayError } from '../../../base/errors.js';
import { isMissing } from '../../changed.js';
import { ignoreMissing, statusOf } from '../../status.js';
import type { Store } from '../../store.js';
import { asObject, isFolder, joinKey, notAFile, type ObjectAddress } from '../buckets.js';
import type { Reply } from '../http/reply.js';
import { HttpSource, type Resource } from '../http/source.js';
import type { StreamingStore } from '../streaming.js';
import type { Answer, ObjectClient } from './client.js';
import { folderMethods, type Lister } from './listing.js';
import { CONFLICTS, type NewObject, Upload, type Writer } from './upload.js';

export interface StoreParts extends Lister {
  client: ObjectClient;
  addressOf(location: string): ObjectAddress;
  /** None for a store that is only read. */
  writer?: Writer;
  lacksSuffixRanges?: boolean;
  /** Undoes an encoding of an object's contents that the runtime has left. */
  decode?(reply: Reply): Reply;
}

export function objectStore(parts: StoreParts): StreamingStore {
  const { client, addressOf, writer, lacksSuffixRanges, decode = (reply) => reply } = parts;
  const { http } = client;
  return {
    join: joinKey,
    open(location, size) {
      const address = addressOf(location);
      const get: Resource['get'] = async (range, signal) => {
        // A GET of the bucket itself would answer with a listing.
        if (isFolder(address)) throw notAFile(address);
        return decode(await client.send(address, { range, signal, source: address }));
      };
      const url = client.service.urlOf(address);
      const resource = {
        name: address.name,
        crossOrigin: isCrossOrigin(url),
        lacksSuffixRanges,
        link: http.linkTo(url),
        get,
      };
      return new HttpSource(resource, http.schedule, size);
    },
    ...folderMethods(parts, addressOf),
    readText: async (location, signal) => (await readObject(client, asObject(addressOf(location)), signal))?.value,
    ...(writer && writing(parts, writer)),
  };
}

function readObject(
  client: ObjectClient,
  address: ObjectAddress,
  signal?: AbortSignal,
): Promise<Answer<string> | undefined> {
  return client.call(address, { headers: { 'cache-control': 'no-cache' }, signal }).catch(ignoreMissing);
}

/** Tries, on an object of its own beside `target`, two writes that must fail. */
async function checkConditions(writer: Writer, target: ObjectAddress, signal?: AbortSignal): Promise<void> {
  const address = { ...target, key: target.key.replace(/[^/]*$/, `.inlay-probe-${crypto.randomUUID()}`) };
  const put = (conditions: Partial<NewObject>) =>
    writer.put({ address, creates: 'brief', signal, ...conditions }, new Uint8Array(1));
  const isRefused = (conditions: Partial<NewObject>): Promise<boolean> =>
    put(conditions).then(
      () => false,
      (error) => CONFLICTS.includes(statusOf(error)) || Promise.reject(error),
    );
  try {
    await put({});
    if ((await isRefused({ isNew: true })) && (await isRefused({ ifVersion: `"${'0'.repeat(32)}"` }))) return;
  } finally {
    await Promise.allSettled([writer.remove(address)]);
  }
  throw unsafeToReplace(target, 'has no conditional writes');
}

function unsafeToReplace({ name }: ObjectAddress, lack: string): InlayError {
  const reason = `the store ${lack}, so two appends to a single file could lose rows; append to a folder instead`;
  return new InlayError('unsupported', reason, { file: name });
}

function writing(
  { client, addressOf }: StoreParts,
  writer: Writer,
): Pick<Store, 'create' | 'versionOf' | 'swap' | 'remove'> {
  const objectAt = (location: string): ObjectAddress => asObject(addressOf(location));
  let checked: Promise<void> | undefined;
  return {
    create: async (location, options) => new Upload(writer, objectAt(location), options),
    async versionOf(location, signal) {
      const address = objectAt(location);
      if (writer.mayIgnoreConditions) await (checked ??= checkConditions(writer, address, signal));
      const found = await client
        .call(address, { headers: { 'cache-control': 'no-cache' }, range: 'bytes=0-0', signal })
        .catch(ignoreMissing);
      const version = found?.header(writer.versionHeader);
      if (found && !version) throw unsafeToReplace(address, `gave no ${writer.versionHeader}`);
      return version;
    },
    /** It reads before it replaces, so that a store without conditional writes leaves only a moment unguarded. */
    async swap(location, expected, text, onUnanswered) {
      const address = objectAt(location);
      const found = expected === undefined ? undefined : await readObject(client, address);
      if (found?.value !== expected) return false;
      const conditions = { isNew: !found, ifVersion: found?.header(writer.versionHeader) };
      try {
        await writer.put({ address, creates: 'brief', onUnanswered, ...conditions }, new TextEncoder().encode(text));
        return true;
      } catch (error) {
        // For a new object, 404 is about the bucket.
        if (CONFLICTS.includes(statusOf(error)) && (found || !isMissing(error))) return false;
        throw error;
      }
    },
    async remove(locations) {
      for (const result of await Promise.allSettled(locations.map(objectAt).map((address) => writer.remove(address)))) {
        if (result.status === 'rejected' && !isMissing(result.reason)) throw result.reason;
      }
    },
  };
}
