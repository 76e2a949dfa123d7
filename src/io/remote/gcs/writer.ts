// Uploads to Google Cloud Storage. Large ones are resumable uploads, since its S3-like multipart ones take no conditions.
import { concatBytes } from '../../../base/bytes.js';
import { InlayError } from '../../../base/errors.js';
import { statusOf } from '../../status.js';
import { causeOf, TransientError } from '../failures.js';
import type { Reply } from '../http/reply.js';
import type { Call, ObjectClient } from '../objects/client.js';
import { md5InBase64 } from '../objects/headers.js';
import type { NewObject, PartUpload, Writer } from '../objects/upload.js';
import { partSizes, USUAL_PART_SIZE } from '../part-sizes.js';
import { bucketUrl, objectUrl, readResource } from './resources.js';

const TAG = 'inlay-upload';
/** Every chunk but the last must be a multiple of this. */
const CHUNK_UNIT = 2 ** 18;
const INCOMPLETE = 308;
const CANCELLED = 499;
const JSON_TYPE = 'application/json; charset=UTF-8';

const encode = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
const readObject = readResource<{ size: string; generation: string; metadata?: Record<string, string> }>(
  'storage#object',
);

function metadataJson({ address, tag, creates }: NewObject, md5Hash?: string): string {
  // Google's caches would keep a public object for an hour.
  const cacheControl = creates === 'brief' ? 'no-store' : undefined;
  return JSON.stringify({ name: address.key, metadata: tag && { [TAG]: tag }, cacheControl, md5Hash });
}

function uploadCall(endpoint: string, object: NewObject, uploadType: string): Call {
  const { address, isNew, ifVersion, creates } = object;
  // The check of the key is the same as for a read, so that all that is written can be read.
  objectUrl(endpoint, address);
  if (creates === 'brief' && !isNew && !ifVersion)
    throw new InlayError('io', 'the store gave no x-goog-generation, so the object cannot be replaced safely');
  const query = { uploadType, name: address.key, ifGenerationMatch: isNew ? '0' : ifVersion };
  return { method: 'POST', url: bucketUrl(`${endpoint}/upload`, address), query, creates };
}

/**
 * Google's docs do not say when the condition of a resumable upload is tested. Were that only at its start, another
 * write during a long upload would be lost, so this looks again before the end. A writer may lack the right to look.
 */
async function checkCondition(client: ObjectClient, endpoint: string, object: NewObject): Promise<void> {
  const { address, signal, isNew, ifVersion } = object;
  if (!isNew && !ifVersion) return;
  const isMet = await client.fetch(address, { url: objectUrl(endpoint, address), signal }, 'object', readObject).then(
    ({ value }) => !isNew && value.generation === ifVersion,
    (error) => (statusOf(error) === 404 ? isNew : statusOf(error) === 403 || Promise.reject(error)),
  );
  const reason = 'the object has changed during the upload';
  if (!isMet) throw new InlayError('io', reason, { cause: causeOf(reason, { status: 412 }) });
}

async function beginUpload(client: ObjectClient, endpoint: string, object: NewObject): Promise<PartUpload> {
  const { address, signal } = object;
  const start = {
    ...uploadCall(endpoint, object, 'resumable'),
    headers: { 'content-type': JSON_TYPE },
    body: encode(metadataJson(object)),
  };
  const session = (await client.call(address, start)).header('location') ?? '';
  if (!URL.canParse(session)) throw new InlayError('io', 'the store gave no address for the upload');
  // The token must stay with the endpoint, whatever host the store names.
  const { pathname, search } = new URL(session);
  const url = Object.assign(new URL(endpoint), { pathname, search });
  let persisted = 0;
  let last: Uint8Array<ArrayBuffer>;

  /** The store may keep only the start of a chunk. It ignores bytes that it has already, so a retry may repeat them. */
  async function sendChunk(chunk: Uint8Array<ArrayBuffer>, isLast: boolean): Promise<void> {
    const end = persisted + chunk.length;
    const onDoubt = isLast ? object.onDoubt : undefined;
    function progress(text: string, { status, header }: Reply): number | undefined {
      if (status !== INCOMPLETE && header('x-http-status-code-override') !== String(INCOMPLETE))
        return Number(readObject(text)?.size) === end && isLast ? end : undefined;
      const reached = Number(/^bytes=0-(\d+)$/.exec(header('range') ?? '')?.[1] ?? -1) + 1;
      if (reached > persisted && reached <= (isLast ? end - 1 : end)) return reached;
      throw new TransientError(address.name, 'the store kept none of a chunk of the upload');
    }
    while (persisted < end) {
      // A browser would take a 308 for a redirect, so the store is asked to send that status in a header.
      const headers = {
        'content-range': `bytes ${persisted}-${end - 1}/${isLast ? end : '*'}`,
        'x-guploader-no-308': 'yes',
      };
      const call = { method: 'PUT', url, headers, body: chunk.subarray(persisted - end), accepts: INCOMPLETE, signal };
      persisted = (await client.fetch(address, { ...call, onDoubt }, 'object of the right size', progress)).value;
    }
  }

  return {
    // The last chunk makes the object appear.
    send: async (_, bytes, isLast) => (isLast ? void (last = bytes) : sendChunk(bytes, false)),
    complete: () => checkCondition(client, endpoint, object).then(() => sendChunk(last, true)),
    discard: () => client.call(address, { method: 'DELETE', url, accepts: CANCELLED }),
  };
}

export function gcsWriter(client: ObjectClient, endpoint: string, partSize = USUAL_PART_SIZE): Writer {
  return {
    versionHeader: 'x-goog-generation',
    existsStatuses: [412],
    isSequential: true,
    partSize: partSizes(Infinity, Math.ceil(partSize / CHUNK_UNIT) * CHUNK_UNIT),
    async put(object, bytes) {
      const { address, onUnanswered, onDoubt, signal } = object;
      const boundary = crypto.randomUUID();
      const part = (type: string): string => `--${boundary}\r\nContent-Type: ${type}\r\n\r\n`;
      const head = `${part(JSON_TYPE)}${metadataJson(object, await md5InBase64(bytes))}\r\n${part('application/octet-stream')}`;
      const body = concatBytes([encode(head), bytes, encode(`\r\n--${boundary}--`)]);
      const headers = { 'content-type': `multipart/related; boundary=${boundary}` };
      const call = { ...uploadCall(endpoint, object, 'multipart'), headers, body, onUnanswered, onDoubt, signal };
      return client.fetch(address, call, 'object', readObject);
    },
    begin: (object) => beginUpload(client, endpoint, object),
    readTag: async (address, signal) =>
      (await client.fetch(address, { url: objectUrl(endpoint, address), signal }, 'object', readObject)).value
        .metadata?.[TAG],
    remove: (address) => client.call(address, { method: 'DELETE', url: objectUrl(endpoint, address) }),
  };
}
