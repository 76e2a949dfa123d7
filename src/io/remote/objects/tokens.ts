// Bearer tokens: from the caller, or from an OAuth 2.0 token endpoint.

import { fromCaller, InlayError } from '../../../base/errors.js';
import { parseJson } from '../../../base/json.js';
import type { Token, TokenOption } from '../../store.js';
import type { HttpClient } from '../http/client.js';
import type { Request } from '../http/request.js';
import type { LoginSource } from './login.js';
import { failureOf, readText } from './replies.js';

/** A stray character would make `Headers` show the value. `origin` says where it came from. */
function checkedToken(given: unknown, origin: string): Token {
  const { token, expiration } = typeof given === 'string' ? ({ token: given } as Token) : (Object(given) as Token);
  if (typeof token === 'string' && /^[!-~]+$/.test(token.trim())) return { token: token.trim(), expiration };
  throw new InlayError('invalid-option', `no valid token in ${origin}`);
}

export async function callersResult<T>(provider: () => T | Promise<T>): Promise<T> {
  try {
    return await provider();
  } catch (error) {
    throw fromCaller(error);
  }
}

export function givenToken(given: TokenOption, origin: string): LoginSource<Token> {
  if (typeof given === 'function')
    return { obtain: async () => checkedToken(await callersResult(given), `the result of ${origin}`) };
  const token = checkedToken(given, origin);
  return { obtain: () => token };
}

export const withBearer = (request: Request, secret: Token | undefined): Request =>
  secret ? { ...request, headers: { ...request.headers, authorization: `Bearer ${secret.token}` } } : request;

/** Of the endpoint's complaint only the standard code is shown, since the rest may repeat the request. */
export async function requestToken(http: HttpClient, url: URL, form: Record<string, string>): Promise<Token> {
  const file = url.origin;
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  const body = new TextEncoder().encode(String(new URLSearchParams(form)));
  const attempt = async (): Promise<Token> => {
    const reply = await http.send({ file, url, method: 'POST', headers, body });
    const { access_token, expires_in, error } = Object(parseJson(await readText(reply)));
    if (reply.status !== 200) throw failureOf(file, reply, { code: /^[a-z_]{1,40}$/.exec(error)?.[0] }, []);
    const expiration = expires_in ? new Date(Date.now() + Number(expires_in) * 1000) : undefined;
    return checkedToken({ token: access_token, expiration }, 'its reply');
  };
  return http.schedule.repeat(file, undefined, attempt).catch((error: InlayError) => {
    throw error.code === 'internal' ? error : new InlayError('io', `${file} gave no token: ${error.reason}`);
  });
}
