// Serves the viewer's files, and answers its questions about one source.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname } from 'node:path';
import { Failure, failureOf } from '../viewer/failure.js';
import type { Download } from '../viewer/questions.js';
import { FAILURE_STATUS, READER_HEADER } from '../viewer/server-protocol.js';
import { withFlags } from './terminal.js';
import { Downloads } from './view-downloads.js';
import { isRequestName, type RequestName, readArguments } from './view-questions.js';
import type { PageReaders } from './view-readers.js';

const FOLDER = new URL('../viewer/', import.meta.url);
const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};
const HEADERS = {
  'content-security-policy':
    "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  'cross-origin-resource-policy': 'same-origin',
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

type Reply = [status: number, body: string | Buffer, type?: string];

/** The messages in an answer are the `error` of a cell and the `notes` on a copy. */
function respell(key: string, value: unknown): unknown {
  return key === 'error' ? withFlags(value as string) : key === 'notes' ? (value as string[]).map(withFlags) : value;
}

const asJson = (answer: unknown): Reply => [200, JSON.stringify(answer, respell), 'application/json'];

function failureReply(error: unknown): Reply {
  const { kind, message } = failureOf(error);
  return [FAILURE_STATUS[kind], withFlags(message)];
}

function pageFiles(): Map<string, string | Buffer> {
  const read = (name: string): Buffer => readFileSync(new URL(name, FOLDER));
  const files = new Map<string, string | Buffer>(readdirSync(FOLDER).map((name) => [`/${name}`, read(name)]));
  return files.set('/index.html', String(read('index.html')).replace('<body>', '<body data-served>'));
}

export async function serveViewer(readers: PageReaders, port: number): Promise<{ server: Server; url: string }> {
  const files = pageFiles();
  const downloads = new Downloads();
  // Every user of this machine can reach the port, so each path starts with a secret.
  const root = `/${randomBytes(16).toString('hex')}`;
  const isUnderRoot = (url: string): boolean => timingSafeEqual(Buffer.alloc(root.length, url), Buffer.from(root));

  /** Undefined for a download, which sends its own reply. */
  async function answer(name: RequestName, request: IncomingMessage, response: ServerResponse) {
    const hangUp = new AbortController();
    response.on('close', () => response.writableEnded || hangUp.abort());
    const given = await readArguments(name, request);
    if (!given) return [400, 'not a question, or too long a one'] satisfies Reply;
    const id = request.headers[READER_HEADER] as string | undefined;
    const opened = await (name === 'overview' ? readers.forNewPage() : readers.current(id));
    if (!opened) throw new Failure('the source has changed; reload this page', 'outdated');
    response.setHeader(READER_HEADER, opened.id);
    if (name !== 'download') return asJson(await opened.reader.answer(name, given, hangUp.signal));
    await downloads.send(opened.reader, given[0] as Download, response, hangUp.signal);
  }

  async function replyTo(request: IncomingMessage, response: ServerResponse): Promise<Reply | undefined> {
    const { host = '', origin } = request.headers;
    // Another site could point a name of its own at this address. The port may differ, as through an SSH tunnel.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/i.test(host)) return [403, 'only for 127.0.0.1 and localhost'];
    if (origin !== undefined && origin !== `http://${host}`) return [403, 'only for the page of this server'];
    if (!isUnderRoot(request.url!))
      return [403, 'open the whole address that inlay view printed; it is new at each start'];
    const path = request.url!.slice(root.length).split('?')[0].replace(/^\/$/, '/index.html');
    const [, folder, name = ''] = /^\/(ask|outcome)\/(.+)/.exec(path) ?? [];
    if (request.method === 'POST' && folder === 'ask' && isRequestName(name)) return answer(name, request, response);
    const outcome = folder === 'outcome' && downloads.takeOutcome(name);
    if (outcome) return asJson(await outcome);
    const file = request.method === 'GET' || request.method === 'HEAD' ? files.get(path) : undefined;
    return file ? [200, file, TYPES[extname(path)]] : [404, 'not found'];
  }

  const server = createServer(async (request, response) => {
    for (const [name, value] of Object.entries(HEADERS)) response.setHeader(name, value);
    const reply = await replyTo(request, response).catch(failureReply);
    if (!reply) return;
    const [status, body, type = 'text/plain'] = reply;
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(body);
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw error.code === 'EADDRINUSE' ? new Error(`port ${port} is in use; without --port a free one is taken`) : error;
  });
  return { server, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${root}/` };
}
