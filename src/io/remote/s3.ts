// `s3://bucket/key`: Amazon S3, and the stores that imitate it.
import { awsProfile } from '#host/logins';
import type { StorageOptions } from '../store.js';
import { addressParser } from './buckets.js';
import { objectStore } from './objects/store.js';
import { s3Client } from './s3/client.js';
import { undoChunkedGzip } from './s3/encoding.js';
import { isDirectoryBucket, S3Endpoints } from './s3/endpoints.js';
import { listS3Page } from './s3/listing.js';
import type { AwsProfile } from './s3/profile.js';
import { s3Writer } from './s3/writer.js';
import type { StreamingStore } from './streaming.js';

const addressOf = addressParser(
  /s3a?/,
  /\w[\w.-]*/,
  'an S3 location is s3://bucket/key; credentials go in storage.credentials',
);

export async function loadS3Store(options: StorageOptions): Promise<StreamingStore> {
  return s3Store(options, await awsProfile(options.profile));
}

export function s3Store(options: StorageOptions, profile?: AwsProfile): StreamingStore {
  const endpoints = new S3Endpoints(options, profile);
  const client = s3Client(options, endpoints, profile);
  return objectStore({
    client,
    addressOf,
    listPage: (folder, request) => listS3Page(client, folder, request),
    listsWholeFolders: ({ bucket }) => isDirectoryBucket(bucket),
    writer: s3Writer(client, endpoints, options.partSize),
    decode: undoChunkedGzip,
  });
}
