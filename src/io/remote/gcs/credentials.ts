// Google's access tokens: given, or got with the key of a service account or the login of `gcloud`.
import { readLoginFile } from '#host/logins';
import { environment } from '#host/network';
import { fromBase64, toBase64 } from '../../../base/base64.js';
import { InlayError } from '../../../base/errors.js';
import { parseJson } from '../../../base/json.js';
import type { StorageOptions, Token } from '../../store.js';
import type { HttpClient } from '../http/client.js';
import type { LoginSource } from '../objects/login.js';
import { checkEndpoint } from '../objects/settings.js';
import { givenToken, requestToken } from '../objects/tokens.js';

const TOKEN_ENDPOINT = 'https://oauth2.googleapis.com/token';
const SCOPE = 'https://www.googleapis.com/auth/devstorage.read_write';
const RS256 = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };

type KeyFile = Record<string, string>;

const toBase64Url = (bytes: Uint8Array): string =>
  toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');

/** A JSON Web Token by which a service account asks for an hour's access. */
async function signAssertion(account: KeyFile, audience: string, file: string): Promise<string> {
  const now = Math.floor(Date.now() / 1000);
  const header = { alg: 'RS256', typ: 'JWT', kid: account.private_key_id };
  const claims = { iss: account.client_email, scope: SCOPE, aud: audience, iat: now, exp: now + 3600 };
  const text = [header, claims].map((part) => toBase64Url(new TextEncoder().encode(JSON.stringify(part)))).join('.');
  const bytes = fromBase64(String(account.private_key).replace(/-----[A-Z ]+-----/g, '')) ?? new Uint8Array();
  const key = await crypto.subtle.importKey('pkcs8', bytes, RS256, false, ['sign']).catch(() => {
    throw new InlayError('invalid-option', `no valid private_key in ${file}`);
  });
  return `${text}.${toBase64Url(new Uint8Array(await crypto.subtle.sign(RS256, key, new TextEncoder().encode(text))))}`;
}

/** `file` names `path` in messages. */
async function tokenFromFile(http: HttpClient, path: string, file: string): Promise<Token> {
  const key: KeyFile = Object(parseJson(await readLoginFile(path)));
  const endpoint = checkEndpoint(key.token_uri || TOKEN_ENDPOINT, `the token_uri in ${file}`);
  if (key.type === 'service_account') {
    const assertion = await signAssertion(key, endpoint, file);
    return requestToken(http, new URL(endpoint), {
      grant_type: 'urn:ietf:params:oauth:grant-type:jwt-bearer',
      assertion,
    });
  }
  if (key.type === 'authorized_user') {
    const { client_id, client_secret, refresh_token } = key;
    return requestToken(http, new URL(endpoint), {
      grant_type: 'refresh_token',
      client_id,
      client_secret,
      refresh_token,
    });
  }
  throw new InlayError(
    'invalid-option',
    `${file} holds no service account's key or user's login; give storage.gs.token`,
  );
}

/** The login that `gcloud` has stored goes only to Google itself. */
export async function googleTokenSource(
  options: StorageOptions,
  http: HttpClient,
  isGoogle: boolean,
): Promise<LoginSource<Token> | undefined> {
  const { GOOGLE_APPLICATION_CREDENTIALS: named, CLOUDSDK_CONFIG, APPDATA } = environment;
  if (options.credentials === 'anonymous') return undefined;
  if (options.gs?.token) return givenToken(options.gs.token, 'storage.gs.token');
  const variable = ['GOOGLE_OAUTH_ACCESS_TOKEN', 'CLOUDSDK_AUTH_ACCESS_TOKEN'].find((name) => environment[name]);
  if (variable) return givenToken(environment[variable]!, variable);
  // The variable's value is not shown, since people put the key itself there by mistake.
  if (named)
    return {
      isFound: true,
      obtain: () => tokenFromFile(http, named, 'the file that GOOGLE_APPLICATION_CREDENTIALS names'),
    };
  const stored = `${CLOUDSDK_CONFIG || `${APPDATA || '~/.config'}/gcloud`}/application_default_credentials.json`;
  if (!isGoogle || (await readLoginFile(stored)) === undefined) return undefined;
  return { isFound: true, obtain: () => tokenFromFile(http, stored, stored) };
}
