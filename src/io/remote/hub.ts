// `hf://datasets/owner/name@revision/path`: a file in a repository of the Hugging Face Hub.

import { readLoginFile } from '#host/logins';
import { environment } from '#host/network';
import { parseJson } from '../../base/json.js';
import type { StorageOptions, Token } from '../store.js';
import type { ObjectAddress } from './buckets.js';
import { addressParser } from './buckets.js';
import { HttpClient } from './http/client.js';
import type { Reply } from './http/reply.js';
import { ObjectClient, withQuery } from './objects/client.js';
import type { ListingPage, PageRequest } from './objects/listing.js';
import { Login, type LoginSource } from './objects/login.js';
import { failureOf } from './objects/replies.js';
import { checkEndpoint, checkSettings } from './objects/settings.js';
import { objectStore } from './objects/store.js';
import { givenToken, withBearer } from './objects/tokens.js';
import type { StreamingStore } from './streaming.js';
import { encodePath, percentDecode, percentEncode } from './url.js';

const HUB = 'https://huggingface.co';
const NOT_FOUND = 404;
/** The names of the Hub's own branches hold slashes. Those of any other must escape them. */
const REPOSITORY = /(datasets|models|spaces)\/(\w[\w.-]*\/\w[\w.-]*)(?:@(refs\/convert\/\w+|refs\/pr\/\d+|[^/]+))?/i;

interface TreeItem {
  type: string;
  path: string;
  size: number;
  oid?: string;
}

/** The repository with its revision stands for the bucket. */
const addressOf = addressParser(/hf/, REPOSITORY, 'a Hugging Face location is hf://datasets/owner/name/path');

function repositoryOf({ bucket }: ObjectAddress): { kind: string; id: string; revision: string } {
  const [, kind, id, revision = 'main'] = REPOSITORY.exec(bucket)!;
  // The Hub keeps a Parquet copy of each dataset on this branch.
  const branch = revision === '~parquet' ? 'refs/convert/parquet' : percentDecode(revision);
  return { kind: kind.toLowerCase(), id, revision: branch.includes('/') ? percentEncode(branch) : encodePath(branch) };
}

/** The token that `hf auth login` has stored goes only to the Hub itself. */
async function tokenSource(options: StorageOptions, endpoint: string): Promise<LoginSource<Token> | undefined> {
  const { HF_TOKEN, HUGGING_FACE_HUB_TOKEN, HF_TOKEN_PATH, HF_HOME, XDG_CACHE_HOME } = environment;
  if (options.credentials === 'anonymous') return undefined;
  if (options.hf?.token) return givenToken(options.hf.token, 'storage.hf.token');
  if (/^(1|on|yes|true)$/i.test(environment.HF_HUB_DISABLE_IMPLICIT_TOKEN ?? '')) return undefined;
  const variable = HF_TOKEN || HUGGING_FACE_HUB_TOKEN;
  if (variable) return givenToken(variable, 'HF_TOKEN');
  const file = HF_TOKEN_PATH || `${HF_HOME || `${XDG_CACHE_HOME || '~/.cache'}/huggingface`}/token`;
  const stored = endpoint === HUB ? (await readLoginFile(file))?.trim() : undefined;
  return stored ? { ...givenToken(stored, file), isFound: true } : undefined;
}

export async function hubStore(options: StorageOptions): Promise<StreamingStore> {
  const settings = checkSettings('hf', options.hf);
  const endpoint = checkEndpoint(settings.endpoint || environment.HF_ENDPOINT || HUB, "the Hub's endpoint");
  const login = new Login(await tokenSource(options, endpoint));
  const client = new ObjectClient<Token>(new HttpClient(options), options, {
    scope: 'hf://',
    loginFor: () => login,
    urlOf(address) {
      const { kind, id, revision } = repositoryOf(address);
      return new URL(
        `${endpoint}/${kind === 'models' ? '' : `${kind}/`}${id}/resolve/${revision}/${encodePath(address.key)}`,
      );
    },
    sign: (request, { secret }) => withBearer(request, secret),
    faultOf: (_, { header }) => ({ code: header('x-error-code'), message: header('x-error-message') }),
  });

  async function listPage(
    folder: ObjectAddress,
    { prefix, isShallow, token, signal }: PageRequest,
  ): Promise<ListingPage> {
    const { kind, id, revision } = repositoryOf(folder);
    const tree = `${endpoint}/api/${kind}/${id}/tree/${revision}/${encodePath(prefix)}`.replace(/\/$/, '');
    // Of the link to the next page only the query is taken, so that the token stays with the endpoint.
    const url = token ? new URL(tree + token) : withQuery(tree, { recursive: String(!isShallow) });
    function readItems(text: string, reply: Reply): TreeItem[] | undefined {
      if (reply.status !== NOT_FOUND) return [parseJson(text)].find(Array.isArray);
      // Unlike a bucket, the Hub refuses to list a folder that is not there. Its code tells when more than that is missing.
      const code = reply.header('x-error-code');
      if (prefix && !token && code !== 'RepoNotFound' && code !== 'RevisionNotFound') return [];
      throw failureOf(folder.name, reply, { code }, []);
    }
    const page = await client.fetch(folder, { url, signal, accepts: NOT_FOUND }, 'listing', readItems);
    const next = /<([^>]*)>\s*;\s*rel="?next\b/.exec(page.header('link') ?? '')?.[1];
    const ofType = (wanted: string): TreeItem[] => page.value.filter(({ type }) => type === wanted);
    return {
      objects: ofType('file').map(({ path, size, oid }) => ({ key: path, size, version: oid && `oid ${oid}` })),
      folders: isShallow ? ofType('directory').map(({ path }) => `${path}/`) : [],
      token: next && (/\?.*/.exec(next)?.[0] ?? ''),
    };
  }

  return { ...objectStore({ client, addressOf, listPage, listsWholeFolders: () => true }), listStarting: undefined };
}
