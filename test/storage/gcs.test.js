import assert from 'node:assert/strict';
import { generateKeyPairSync, verify } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, test } from 'node:test';
import { gcsStore } from '../../build/io/remote/gcs.js';
import { assertBytes } from '../support/compare.js';
import { gcsError, startGcsServer } from '../support/gcs-server.js';
import { answer, startHttpServer } from '../support/http-server.js';
import { forgetLogins } from '../support/no-logins.js';
import { LARGE, put, testObjectStore } from './object-store-tests.js';
import { failureOf, noise, stubFetch } from './support.js';

beforeEach(forgetLogins);

async function serve(t, options) {
  const server = await startGcsServer(options);
  t.after(server.close);
  return server;
}

testObjectStore('gs', async (t) => ({
  root: 'gs://bucket/root',
  storage: (await serve(t, { pageSize: 4, token: 'secret' })).storage,
}));

test('an upload goes on from what the store kept, and outlasts lost replies', async (t) => {
  let puts = 0;
  const intercept = ({ method }, response) => {
    if (method === 'PUT' && ++puts % 2 === 0) response.end = () => response.destroy();
  };
  const server = await serve(t, { mostPersisted: 3 * 2 ** 20, intercept });
  await put(await gcsStore(server.storage), 'gs://bucket/large', LARGE, { isNew: true });
  assertBytes(server.objects.get('large').bytes, LARGE);
  assert.ok(puts > 3);
});

test('an object made during an upload stays, even if the store tests conditions only at the start', async (t) => {
  const intercept = async ({ method }) => {
    if (method !== 'PUT' || server.objects.size > 0) return;
    for (const { query } of server.sessions.values()) query.delete('ifGenerationMatch');
    await put(store, 'gs://bucket/large', noise(500));
  };
  const server = await serve(t, { intercept });
  const store = await gcsStore(server.storage);
  await failureOf(() => put(store, 'gs://bucket/large', LARGE, { isNew: true }), /another write has made the file/);
  assertBytes(server.objects.get('large').bytes, noise(500));
  assert.equal(server.sessions.size, 0);
});

test('a writer that may not read can still upload a new object', async (t) => {
  const intercept = ({ method }, response) => method === 'GET' && gcsError(response, 403, 'forbidden');
  const server = await serve(t, { intercept });
  await put(await gcsStore(server.storage), 'gs://bucket/large', LARGE, { isNew: true });
  assertBytes(server.objects.get('large').bytes, LARGE);
});

test('a failed upload is cancelled, and a damaged one refused', async (t) => {
  const intercept = ({ method, query, body }, response) => {
    if (query.get('uploadType') === 'multipart') body[body.length - 100] ^= 1;
    return method === 'PUT' && gcsError(response, 403, 'forbidden');
  };
  const server = await serve(t, { intercept });
  const store = await gcsStore(server.storage);
  await failureOf(() => put(store, 'gs://bucket/large', LARGE), /gs:\/\/bucket\/large: access denied.*forbidden/);
  await failureOf(() => put(store, 'gs://bucket/small', noise(500)), /HTTP 400/);
  assert.deepEqual([server.sessions.size, server.objects.size], [0, 0]);
});

test('a token function is asked again when its token is refused, and no error shows the token', async (t) => {
  const server = await serve(t, { token: 'second' });
  const tokens = ['first', 'second'];
  assert.deepEqual(
    await (await gcsStore({ gs: { endpoint: server.url, token: () => tokens.shift() } })).list('gs://bucket'),
    [],
  );
  const echo = await serve(t, {
    intercept: ({ headers }, reply) => gcsError(reply, 401, 'authError', headers.authorization),
  });
  process.env.STORAGE_EMULATOR_HOST = new URL(echo.url).host;
  await failureOf(async () => (await gcsStore({})).list('gs://bucket'), /no credentials were given/);
  process.env.GOOGLE_OAUTH_ACCESS_TOKEN = 'secret';
  await failureOf(async () => (await gcsStore({})).list('gs://bucket'), /authError: \*\*\*/);
  assert.deepEqual(
    echo.requests.map(({ headers }) => headers.authorization),
    [undefined, 'Bearer secret'],
  );
  await failureOf(() => gcsStore({ gs: 'secret' }), /storage.gs must be an object/, 'invalid-option');
  await failureOf(() => gcsStore({ gs: { token: 'a\nsecret' } }), /no valid token/, 'invalid-option');
});

test("a service account's key is exchanged for a token, once", async (t) => {
  const { privateKey, publicKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const oauth = await startHttpServer({
    intercept: (_, reply) => answer(reply, 200, {}, '{"access_token":"secret","expires_in":3599}'),
  });
  t.after(oauth.close);
  const server = await serve(t, { token: 'secret' });
  const key = {
    type: 'service_account',
    client_email: 'reader@project.example',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    token_uri: `${oauth.url}/token`,
  };
  writeFileSync((process.env.GOOGLE_APPLICATION_CREDENTIALS = join(process.env.HOME, 'key.json')), JSON.stringify(key));
  const options = { gs: { endpoint: server.url }, concurrency: 1 };
  const store = await gcsStore(options);
  await Promise.all([store.list('gs://bucket/a'), store.list('gs://bucket/b')]);
  assert.equal(oauth.requests.length, 1);
  const form = new URLSearchParams(String(oauth.requests[0].body));
  const [header, claims, signature] = form.get('assertion').split('.');
  assert.equal(form.get('grant_type'), 'urn:ietf:params:oauth:grant-type:jwt-bearer');
  assert.ok(verify('sha256', Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, 'base64url')));
  const { iss, aud, exp, iat } = JSON.parse(Buffer.from(claims, 'base64url'));
  assert.deepEqual([iss, aud, exp - iat], [key.client_email, key.token_uri, 3600]);

  oauth.options.intercept = (_, reply) =>
    answer(reply, 400, {}, '{"error":"invalid_grant","error_description":"secret"}');
  await failureOf(async () => (await gcsStore(options)).list('gs://bucket'), /gave no token.*invalid_grant/);
  process.env.GOOGLE_APPLICATION_CREDENTIALS = '{"private_key":"secret"}';
  await failureOf(
    async () => (await gcsStore(options)).list('gs://bucket'),
    /GOOGLE_APPLICATION_CREDENTIALS names holds no/,
  );
});

test("gcloud's login goes to Google's own hosts, and to no other endpoint", async () => {
  process.env.CLOUDSDK_CONFIG = join(process.env.HOME, 'gcloud');
  mkdirSync(process.env.CLOUDSDK_CONFIG);
  const login = { type: 'authorized_user', client_id: 'id', client_secret: 's', refresh_token: 'r' };
  writeFileSync(join(process.env.CLOUDSDK_CONFIG, 'application_default_credentials.json'), JSON.stringify(login));
  const fetch = stubFetch(() => Response.json({ access_token: 'token' }));
  for (const options of [{}, { gs: { endpoint: 'https://other.example' } }, { credentials: 'anonymous' }])
    await (await gcsStore({ fetch, ...options })).open('gs://bucket/a/b c').tail(4);
  assert.deepEqual(
    fetch.requests.map(({ url, headers }) => [url, headers.authorization]),
    [
      ['https://oauth2.googleapis.com/token', undefined],
      ['https://storage.googleapis.com/storage/v1/b/bucket/o/a%2Fb%20c?alt=media', 'Bearer token'],
      ['https://other.example/storage/v1/b/bucket/o/a%2Fb%20c?alt=media', undefined],
      ['https://storage.googleapis.com/storage/v1/b/bucket/o/a%2Fb%20c?alt=media', undefined],
    ],
  );
});
