// Which server each of the caller's headers is meant for. A header is often a secret, so no other server may see it.

import { InlayError, invalidOption } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import type { StorageOptions } from '../store.js';
import { parseUrl } from './url.js';

type HeaderOption = NonNullable<StorageOptions['headers']>;
/** Headers by the server that they are for, with their names in lower case. */
type HeaderScopes = Record<string, Record<string, string>>;

/** The scope of the headers that name none. */
const ANYWHERE = '';
/** These describe the client or the content, and hold no secret. */
const HARMLESS = /^(user-agent|accept(-.*)?|cache-control|expires|content-(type|language|disposition|encoding))$/;
/** How the names of each store's own headers start. */
const VENDOR_PREFIXES = { 's3://': 'x-amz-', 'gs://': 'x-goog-', 'az://': 'x-ms-' };
const SCHEME_ALIASES: Record<string, string> = { s3a: 's3', gcs: 'gs', abfs: 'az', abfss: 'az' };

const isHttp = (url: string): boolean => /^https?:/i.test(url);

/** An HTTP origin, or all of one kind of store, as in `s3://`. Undefined for a place that takes no headers. */
function serverOf(url: string): string | undefined {
  if (isHttp(url)) return parseUrl(url).origin;
  const scheme = /^(s3a?|gc?s|az|abfss?|hf):\/\//i.exec(url)?.[1].toLowerCase();
  return scheme && `${SCHEME_ALIASES[scheme] ?? scheme}://`;
}

/** An HTTP origin, a bucket, or all buckets of one kind. */
function scopeNamed(url: string): string {
  const server = serverOf(url);
  const bucket = isHttp(url) ? '' : /^\w+:\/\/([\w.-]*(?:@[\w.-]+\.dfs\.[\w.]+)?)(?:\/|$)/.exec(url)?.[1];
  if (server && bucket !== undefined) return server + bucket;
  throw invalidOption('storage.headers', 'must name a server as https://host, s3://bucket or s3://');
}

/** A Map or a `Headers` serves as well as an object. */
const entriesOf = (object: object): [string, unknown][] =>
  Symbol.iterator in object ? [...(object as Iterable<[string, unknown]>)] : Object.entries(object);

/** The runtime's own complaint about a header would show its value. */
function add(scopes: HeaderScopes, scope: string, name: string, value: unknown): void {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    throw new InlayError(
      'invalid-option',
      `a name in ${optionName('storage.headers')} holds a character that HTTP forbids`,
    );
  }
  if (typeof value !== 'string' || /[^\t -~\x80-\xff]/.test(value.trim())) {
    throw new InlayError('invalid-option', `the header "${name}" must be one line of Latin-1 text`);
  }
  scopes[scope] = { ...scopes[scope], [name.toLowerCase()]: value.trim() };
}

/** Checks the `headers` option, and ties each header that names no server to the one of `places` that it must be for. */
export function scopeHeaders(given: HeaderOption, places: readonly string[]): HeaderOption {
  const named: HeaderScopes = {};
  for (const [key, value] of entriesOf(given)) {
    if (typeof value !== 'object' || value === null || !key.includes('://')) add(named, ANYWHERE, key, value);
    else for (const [name, text] of entriesOf(value)) add(named, scopeNamed(key), name, text);
  }
  const servers = [...new Set(places.flatMap((place) => serverOf(place) ?? []))];
  const { [ANYWHERE]: unnamed = {}, ...scopes } = named;
  for (const [name, value] of Object.entries(unnamed)) {
    const vendor = Object.entries(VENDOR_PREFIXES).find(([, prefix]) => name.startsWith(prefix))?.[0];
    const likely = servers.filter((server) => server === vendor);
    if (likely.length === 0) likely.push(...servers.filter((server) => isHttp(server) || server === 'hf://'));
    const [server = ANYWHERE, other] = HARMLESS.test(name) ? [] : likely.length > 0 ? likely : servers;
    if (other) {
      const reason = `the header "${name}" could be meant for ${server} or for ${other}; give it under the one that may see it`;
      throw new InlayError('invalid-option', reason);
    }
    scopes[server] = { [name]: value, ...scopes[server] };
  }
  const { [ANYWHERE]: forAll, ...byServer } = scopes;
  return { ...forAll, ...byServer };
}
