// S3's PUT and its multipart uploads.
import { InlayError } from '../../../base/errors.js';
import { statusOf } from '../../status.js';
import type { ObjectClient } from '../objects/client.js';
import { conditionHeaders } from '../objects/headers.js';
import type { NewObject, PartUpload, Writer } from '../objects/upload.js';
import { escapeXml, textOf } from '../objects/xml.js';
import { partSizes, USUAL_PART_SIZE } from '../part-sizes.js';
import type { S3Endpoints } from './endpoints.js';

const MOST_PARTS = 10_000;
const TAG_HEADER = 'x-amz-meta-inlay-upload';
const NOT_IMPLEMENTED = 501;

const tagHeader = ({ tag }: NewObject): Record<string, string> => (tag ? { [TAG_HEADER]: tag } : {});

/** Makes a call under the object's conditions, on stores that take any. */
async function conditionally<T>(
  object: NewObject,
  call: (conditions: Record<string, string>) => Promise<T>,
): Promise<T> {
  const conditions = conditionHeaders(object);
  try {
    return await call(conditions);
  } catch (error) {
    if (statusOf(error) !== NOT_IMPLEMENTED || Object.keys(conditions).length === 0) throw error;
    // An append must not go on without its condition.
    if (object.ifVersion && object.creates === 'lasting') throw error;
    return call({});
  }
}

async function beginUpload(client: ObjectClient, object: NewObject): Promise<PartUpload> {
  const { address, creates, onDoubt, signal } = object;
  const start = { method: 'POST', query: { uploads: '' }, headers: tagHeader(object), creates };
  const uploadId = textOf((await client.callXml(address, start, 'InitiateMultipartUploadResult')).value, 'UploadId');
  if (!uploadId) throw new InlayError('io', 'the store gave no id for the upload');
  const parts: string[] = [];
  return {
    async send(partNumber, body) {
      const query = { partNumber: String(partNumber), uploadId };
      const etag = (await client.call(address, { method: 'PUT', query, body, signal })).header('etag');
      if (!etag) throw new InlayError('io', 'the store gave no ETag for a part; for browsers, CORS must expose it');
      parts[partNumber - 1] = `<Part><PartNumber>${partNumber}</PartNumber><ETag>${escapeXml(etag)}</ETag></Part>`;
    },
    complete() {
      const body = new TextEncoder().encode(`<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`);
      const call = { method: 'POST', query: { uploadId }, body, onDoubt, signal };
      return conditionally(object, (headers) =>
        client.callXml(address, { ...call, headers }, 'CompleteMultipartUploadResult'),
      );
    },
    discard: () => client.call(address, { method: 'DELETE', query: { uploadId } }),
  };
}

export function s3Writer(client: ObjectClient, endpoints: S3Endpoints, partSize?: number): Writer {
  return {
    versionHeader: 'etag',
    existsStatuses: [412],
    mayIgnoreConditions: !!endpoints.custom && !endpoints.isR2,
    // R2 demands that all parts but the last have one size.
    partSize: partSizes(MOST_PARTS, partSize ?? (endpoints.isR2 ? USUAL_PART_SIZE : undefined)),
    put(object, body) {
      const { address, creates, onUnanswered, onDoubt, signal } = object;
      const call = { method: 'PUT', body, creates, onUnanswered, onDoubt, signal };
      return conditionally(object, (conditions) =>
        client.call(address, { ...call, headers: { ...tagHeader(object), ...conditions } }),
      );
    },
    begin: (object) => beginUpload(client, object),
    readTag: async (address, signal) => (await client.call(address, { method: 'HEAD', signal })).header(TAG_HEADER),
    remove: (address) => client.call(address, { method: 'DELETE' }),
  };
}
