import { hidesRedirects, isCrossOrigin, MOST_CONNECTIONS, transport } from '#host/network';
import { throwIfAborted } from '../../../base/errors.js';
import { onAbort } from '../../abort.js';
import type { StorageOptions } from '../../store.js';
import { causeOf, networkFailure } from '../failures.js';
import { Link } from '../link.js';
import { LONGEST_TIMER_MS, RequestScheduler } from '../schedule.js';
import { fetchTransport, type Transport } from '../transport.js';
import type { Pacer } from './pacer.js';
import type { Redirects } from './redirects.js';
import type { Reply } from './reply.js';
import { type Request, secretsOf } from './request.js';

/**
 * Makes single attempts at requests, with time limits. Its `schedule` repeats them.
 * The code for redirects and for pacing is loaded when a server first calls for it.
 */
export class HttpClient {
  readonly schedule: RequestScheduler;
  private readonly transport: Transport;
  private readonly links = new Map<string, Link>();
  private readonly pacers = new Map<string, Pacer>();
  private redirects: Redirects | undefined;

  constructor(options: StorageOptions) {
    this.schedule = new RequestScheduler(options, MOST_CONNECTIONS);
    this.transport = options.fetch ? fetchTransport(options.fetch) : transport;
  }

  linkTo({ origin }: URL): Link {
    if (!this.links.has(origin)) this.links.set(origin, new Link());
    return this.links.get(origin)!;
  }

  async send(request: Request): Promise<Reply> {
    if (this.redirects) return this.redirects.send(request);
    const reply = await this.paced(request);
    // A browser shows a redirect as status 0, or follows it.
    if (reply.status !== 0 && (reply.status < 300 || reply.status >= 400) && !reply.redirectedTo) return reply;
    const { Redirects } = await import('./redirects.js');
    return (this.redirects ??= new Redirects((next) => this.paced(next))).follow(request, reply);
  }

  private async paced(request: Request): Promise<Reply> {
    const { origin } = request.url;
    const pacer = this.pacers.get(origin);
    if (pacer) return pacer.run(request, () => this.exchange(request));
    const reply = await this.exchange(request);
    const { status, header } = reply;
    if (status !== 429 && status !== 503 && !header('ratelimit') && !header('ratelimit-reset')) return reply;
    const { Pacer } = await import('./pacer.js');
    if (!this.pacers.has(origin)) this.pacers.set(origin, new Pacer());
    return this.pacers.get(origin)!.readRateLimit(reply);
  }

  private async exchange(request: Request): Promise<Reply> {
    const { file, url, method = 'GET', headers, range, body, signal } = request;
    // A browser that follows a redirect to another origin drops Authorization, but no other header.
    const mayFollow = hidesRedirects && Object.keys(headers).every((name) => name === 'authorization');
    const redirect = mayFollow ? 'follow' : 'manual';
    const { timeout } = this.schedule;
    throwIfAborted(signal);
    const { reply, cancel } = this.transport({
      url,
      method,
      headers: range ? { ...headers, range } : headers,
      body,
      redirect,
    });
    let interrupt: (error: unknown) => void;
    const forget = onAbort(signal, () => {
      interrupt(signal!.reason);
      close();
    });
    const close = () => {
      forget();
      cancel();
    };
    // Only waits for the server are timed, so a slow reader is no failure.
    const within = async <T>(limit: number, step: Promise<T>): Promise<T> => {
      const timer = setTimeout(() => interrupt(causeOf(`no reply for ${limit} ms`, { code: 'ETIMEDOUT' })), limit);
      try {
        return await new Promise<T>((resolve, reject) => {
          interrupt = reject;
          step.then(resolve, reject);
        });
      } catch (error) {
        close();
        const advice = isCrossOrigin(url) ? '; does the server allow this origin (CORS)?' : '';
        throw networkFailure(file, error, secretsOf(request), advice);
      } finally {
        clearTimeout(timer);
      }
    };
    // `fetch` does not tell how an upload is going, so each MiB adds to the time allowed.
    const allowed = Math.min(timeout * (1 + Math.floor((body?.length ?? 0) / 2 ** 20)), LONGEST_TIMER_MS);
    const incoming = await within(allowed, reply);
    async function* chunks() {
      try {
        for (let step: IteratorResult<Uint8Array>; !(step = await within(timeout, incoming.body.next())).done; )
          yield step.value;
      } finally {
        close();
      }
    }
    const { status, header, redirectedTo } = incoming;
    return { status, header, redirectedTo, chunks: chunks(), close };
  }
}
