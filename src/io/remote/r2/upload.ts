import { free } from '#host/memory';
import { fileAppeared } from '../../changed.js';
import type { CreateOptions, Sink } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { PartBuffer } from '../part-buffer.js';
import { partSizes, USUAL_PART_SIZE } from '../part-sizes.js';
import { IF_ABSENT, type R2Client, type R2MultipartUpload, type R2Part } from './bucket.js';

const MOST_PARTS = 10_000;
const TAG = 'inlay-upload';

/** Writes an object: with one call if it fits in a part, else a part at a time. */
export function r2Sink(
  client: R2Client,
  address: ObjectAddress,
  { signal: given, isNew }: CreateOptions = {},
  size = USUAL_PART_SIZE,
): Sink {
  const { key } = address;
  // R2 demands that all parts but the last have one size.
  const partSize = partSizes(MOST_PARTS, size);
  const customMetadata = { [TAG]: crypto.randomUUID() };
  const held = new PartBuffer();
  const sent: R2Part[] = [];
  const stop = new AbortController();
  const signal = given ? AbortSignal.any([given, stop.signal]) : stop.signal;
  let upload: R2MultipartUpload | undefined;
  let underWay: Promise<void> | undefined;

  async function sendPart(): Promise<void> {
    const bytes = held.take();
    upload ??= await client.call(address, signal, (bucket) => bucket.createMultipartUpload(key, { customMetadata }));
    sent.push(await client.call(address, signal, () => upload!.uploadPart(sent.length + 1, bytes)));
    free([bytes.buffer]);
  }

  const head = () => client.call(address, signal, (bucket) => bucket.head(key));

  async function finish(): Promise<void> {
    if (!upload) {
      const [bytes, options] = [held.take(), { customMetadata, onlyIf: isNew ? IF_ABSENT : undefined }];
      if (!(await client.call(address, signal, (bucket) => bucket.put(key, bytes, options)))) throw fileAppeared();
      return;
    }
    await sendPart();
    // A binding takes no condition for the end of a multipart upload, so a moment is left unguarded.
    if (isNew && (await head())) throw fileAppeared();
    await client.call(address, signal, () => upload!.complete(sent));
  }

  async function commit(): Promise<void> {
    try {
      await finish();
    } catch (error) {
      // An attempt whose reply was lost has made the object, and so makes the next attempt fail.
      const found = await head().catch(() => null);
      if (found?.customMetadata?.[TAG] !== customMetadata[TAG]) throw error;
    }
    upload = undefined;
  }

  return {
    keepsNoParts: true,
    write: (chunks) => (underWay = held.add(chunks, () => partSize(sent.length + 1), sendPart)),
    commit: () => (underWay = commit()),
    async abort() {
      stop.abort();
      // A call to a binding cannot be called off, and may yet begin the upload.
      await underWay?.catch(() => {});
      held.clear();
      // The failure that led here is the one to report.
      await upload?.abort().catch(() => {});
    },
  };
}
