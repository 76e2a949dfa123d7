// `gs://bucket/key`: Google Cloud Storage, through its JSON API.

import { environment } from '#host/network';
import { parseJson } from '../../base/json.js';
import type { StorageOptions, Token } from '../store.js';
import type { ObjectAddress } from './buckets.js';
import { addressParser } from './buckets.js';
import { googleTokenSource } from './gcs/credentials.js';
import { bucketUrl, objectUrl, readResource } from './gcs/resources.js';
import { gcsWriter } from './gcs/writer.js';
import { HttpClient } from './http/client.js';
import { ObjectClient, withQuery } from './objects/client.js';
import type { ListingPage, PageRequest } from './objects/listing.js';
import { Login } from './objects/login.js';
import type { Fault } from './objects/replies.js';
import { checkEndpoint, checkSettings } from './objects/settings.js';
import { objectStore } from './objects/store.js';
import { withBearer } from './objects/tokens.js';
import type { StreamingStore } from './streaming.js';

const GOOGLE = 'https://storage.googleapis.com';
const LISTED_FIELDS = 'kind,items(name,size,updated,generation),prefixes,nextPageToken';

interface ObjectList {
  items?: { name: string; size: string; updated?: string; generation?: string }[];
  prefixes?: string[];
  nextPageToken?: string;
}

const addressOf = addressParser(/gc?s/, /\w[\w.-]*/, 'a Google Cloud Storage location is gs://bucket/key');

/** A download is refused in plain text, and any other request in JSON. */
function faultOf(text: string): Fault {
  const { error } = Object(parseJson(text));
  return { code: error?.errors?.[0]?.reason, message: error?.message ?? (/^[^<{]/.test(text) ? text : undefined) };
}

export async function gcsStore(options: StorageOptions): Promise<StreamingStore> {
  const settings = checkSettings('gs', options.gs);
  const emulator = environment.STORAGE_EMULATOR_HOST?.replace(/^(?!\w+:\/\/)(?=.)/, 'http://');
  const endpoint = checkEndpoint(settings.endpoint || emulator || GOOGLE, 'the Google Cloud Storage endpoint');
  const http = new HttpClient(options);
  const login = new Login(await googleTokenSource(options, http, endpoint === GOOGLE));
  const client = new ObjectClient<Token>(http, options, {
    scope: 'gs://',
    loginFor: () => login,
    urlOf: (address) => withQuery(objectUrl(endpoint, address), { alt: 'media' }),
    sign: (request, { secret }) => withBearer(request, secret),
    faultOf: (text, { status }) => ({ ...faultOf(text), kind: status === 503 ? 'throttled' : undefined }),
  });

  async function listPage(
    folder: ObjectAddress,
    { prefix, isShallow, token, signal }: PageRequest,
  ): Promise<ListingPage> {
    const query = { prefix, delimiter: isShallow ? '/' : undefined, pageToken: token, fields: LISTED_FIELDS };
    const call = { url: bucketUrl(endpoint, folder), query, signal };
    const { value, header } = await client.fetch(folder, call, 'listing', readResource<ObjectList>('storage#objects'));
    return {
      objects: (value.items ?? []).map(({ name, size, updated, generation }) => ({
        key: name,
        size: Number(size),
        modified: updated,
        version: generation && `generation ${generation}`,
      })),
      folders: value.prefixes ?? [],
      date: header('date'),
      token: value.nextPageToken || undefined,
    };
  }

  return objectStore({ client, addressOf, listPage, writer: gcsWriter(client, endpoint, options.partSize) });
}
