// Authorizes a request to Azure Blob Storage.

import { fromBase64, toBase64 } from '../../../base/base64.js';
import { InlayError } from '../../../base/errors.js';
import type { Request } from '../http/request.js';
import { withBearer } from '../objects/tokens.js';
import type { AzureSecret } from './credentials.js';

const API_VERSION = '2021-12-02';
/** In the order in which Shared Key signs their values. */
const SIGNED_HEADERS = [
  'content-encoding',
  'content-language',
  'content-length',
  'content-md5',
  'content-type',
  'date',
  'if-modified-since',
  'if-match',
  'if-none-match',
  'if-unmodified-since',
  'range',
];
const HMAC = { name: 'HMAC', hash: 'SHA-256' };

/** Azure sorts the names of headers as words: it passes over hyphens, and puts an underscore before the digits. */
const sortKey = (name: string): string => name.replaceAll('-', '').replaceAll('_', ' ');

function stringToSign({ method, url, headers, range, body }: Request, account: string): string {
  const values: Record<string, string | number | undefined> = {
    ...headers,
    range,
    'content-length': body?.length || '',
  };
  const ownHeaders = Object.keys(headers)
    .filter((name) => name.startsWith('x-ms-'))
    .sort((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  return [
    method,
    ...SIGNED_HEADERS.map((name) => values[name] ?? ''),
    ...ownHeaders.map((name) => `${name}:${headers[name]}`),
    `/${account}${url.pathname}`,
    ...[...url.searchParams.keys()].sort().map((name) => `${name}:${url.searchParams.get(name)}`),
  ].join('\n');
}

export async function signForAzure(
  unsigned: Request,
  account: string,
  secret: AzureSecret | undefined,
  now: Date,
): Promise<Request> {
  const request = { ...unsigned, headers: { 'x-ms-version': API_VERSION, ...unsigned.headers } } as Request;
  if (!secret) return request;
  if (secret.sas) return { ...request, url: new URL(`${request.url}${request.url.search ? '&' : '?'}${secret.sas}`) };
  request.headers['x-ms-date'] = now.toUTCString();
  if (secret.token) return withBearer(request, { token: secret.token });
  const bytes = fromBase64(secret.key!);
  if (!bytes?.length) throw new InlayError('invalid-option', "the Azure account's key is not in base64");
  const key = await crypto.subtle.importKey('raw', bytes, HMAC, false, ['sign']);
  const signature = await crypto.subtle.sign(HMAC, key, new TextEncoder().encode(stringToSign(request, account)));
  request.headers.authorization = `SharedKey ${account}:${toBase64(new Uint8Array(signature))}`;
  return request;
}
