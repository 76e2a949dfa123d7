// Signs requests to S3, and reads its errors.
import { AwsV4Signer } from 'aws4fetch';
import { toHex } from '../../../base/hex.js';
import type { Credentials, StorageOptions } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { HttpClient } from '../http/client.js';
import type { Reply } from '../http/reply.js';
import type { Request } from '../http/request.js';
import { ObjectClient, type Signing } from '../objects/client.js';
import { md5InBase64 } from '../objects/headers.js';
import { Login } from '../objects/login.js';
import { type Fault, readText } from '../objects/replies.js';
import { textOf } from '../objects/xml.js';
import { checkedCredentials, credentialSource } from './credentials.js';
import { isDirectoryBucket, regionInHost, type S3Endpoints } from './endpoints.js';
import type { AwsProfile } from './profile.js';

const FAULT_KINDS = new Map<string | undefined, Fault['kind']>([
  ['BadDigest', 'transient'],
  ['InternalError', 'transient'],
  ['RequestTimeout', 'transient'],
  ['ServiceUnavailable', 'throttled'],
  ['SlowDown', 'throttled'],
  ['SlowDownRead', 'throttled'],
  ['SlowDownWrite', 'throttled'],
  ['XAmzContentSHA256Mismatch', 'transient'],
  ['ExpiredToken', 'expired'],
  ['InvalidToken', 'expired'],
  ['TokenRefreshRequired', 'expired'],
]);

/** S3 refuses these on any request that makes no object. */
const CREATION_HEADERS = {
  any: /^x-amz-(acl|grant-.*|meta-.*|object-lock-.*|storage-class|tagging|server-side-encryption(?!-customer).*)$/,
  lasting: /^x-amz-(object-lock-.*|storage-class)$/,
};

interface SignedRequest extends Request {
  /** The one that it was signed for, since another request may have changed the bucket's since. */
  region?: string;
}

function faultOf(xml: string, { status }: Reply): Fault {
  const code = textOf(xml, 'Code');
  // The reply to a HEAD has no body to tell why.
  const kind = !xml && status === 400 ? 'expired' : FAULT_KINDS.get(code);
  return { code, message: textOf(xml, 'Message'), kind, time: textOf(xml, 'ServerTime') };
}

async function sha256InHex(bytes = new Uint8Array()): Promise<string> {
  return toHex(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes)));
}

export function s3Client(
  options: StorageOptions,
  endpoints: S3Endpoints,
  profile?: AwsProfile,
): ObjectClient<Credentials> {
  const http = new HttpClient(options);
  const source = credentialSource(options, endpoints, http, profile);
  const login = new Login(source);
  const sessions = new Map<string, Login<Credentials>>();
  const signingKeys = new Map<string, ArrayBuffer>();

  /** With `isSession`, the credentials are those of an S3 Express session, whose token has a header of its own. */
  async function sign(
    request: Request,
    { address, secret, now }: Signing<Credentials>,
    isSession: boolean,
  ): Promise<Request> {
    const { url, method, body } = request;
    const isExpress = isDirectoryBucket(address.bucket);
    const region = endpoints.regionOf(address.bucket);
    let headers = { ...request.headers };
    // Of the checksums that S3 knows, every store that imitates it checks MD5, and Object Lock demands one.
    // S3 Express takes none, so there the signature covers the body.
    if (isExpress) headers['x-amz-content-sha256'] = await sha256InHex(body);
    else if (body && method === 'PUT') headers['content-md5'] = await md5InBase64(body);
    if (secret) {
      if (isSession) headers['x-amz-s3session-token'] = secret.sessionToken!;
      const signer = new AwsV4Signer({
        accessKeyId: secret.accessKeyId,
        secretAccessKey: secret.secretAccessKey,
        sessionToken: isSession ? undefined : secret.sessionToken,
        url: url.href,
        method,
        headers,
        region,
        cache: signingKeys,
        service: isExpress ? 's3express' : 's3',
        singleEncode: isExpress,
        datetime: now.toISOString().replace(/[:-]|\.\d{3}/g, ''),
      });
      headers = Object.fromEntries((await signer.sign()).headers);
    }
    const { file, range, signal, source } = request;
    const takesRedirect = (next: URL): boolean => endpoints.isOwn(address, next);
    const signed: SignedRequest = { file, url, method, headers, range, body, signal, source, takesRedirect, region };
    return signed;
  }

  function reroute(address: ObjectAddress, request: SignedRequest, reply: Reply, xml: string): URL | undefined {
    const location = (reply.status >= 300 && reply.status < 400 && reply.header('location')) || '';
    const next = location && URL.canParse(location, request.url) ? new URL(location, request.url) : undefined;
    const own = next && endpoints.isOwn(address, next) ? next : undefined;
    const home = reply.header('x-amz-bucket-region') ?? textOf(xml, 'Region') ?? (own && regionInHost(address, own));
    const hasMoved = home && home !== request.region && endpoints.setRegion(address.bucket, home);
    return own ?? (hasMoved ? Object.assign(endpoints.urlOf(address), { search: request.url.search }) : undefined);
  }

  const common = {
    scope: 's3://',
    creationHeaders: CREATION_HEADERS,
    urlOf: endpoints.urlOf.bind(endpoints),
    faultOf,
    reroute,
  };
  const withoutSessions = new ObjectClient<Credentials>(http, options, {
    ...common,
    loginFor: () => login,
    sign: (request, signing) => sign(request, signing, false),
  });

  async function createSession(address: ObjectAddress): Promise<Credentials> {
    await login.replace(undefined);
    const xml = await readText(await withoutSessions.send({ ...address, key: '' }, { query: { session: '' } }));
    const [accessKeyId, secretAccessKey, sessionToken, expiry] = [
      'AccessKeyId',
      'SecretAccessKey',
      'SessionToken',
      'Expiration',
    ].map((name) => textOf(xml, name));
    return checkedCredentials(
      { accessKeyId, secretAccessKey, sessionToken, expiration: new Date(expiry ?? 0) },
      'the S3 Express session',
    );
  }

  const hasSessions = ({ bucket }: ObjectAddress): boolean => source !== undefined && isDirectoryBucket(bucket);
  return new ObjectClient<Credentials>(http, options, {
    ...common,
    loginFor(address) {
      if (!hasSessions(address)) return login;
      if (!sessions.has(address.bucket))
        sessions.set(address.bucket, new Login({ obtain: () => createSession(address) }));
      return sessions.get(address.bucket)!;
    },
    sign: (request, signing) => sign(request, signing, hasSessions(signing.address)),
  });
}
