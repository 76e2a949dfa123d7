// Makes the requests of every object store. A `Service` supplies what is particular to one.
import { unlessAborted } from '../../abort.js';
import { statusOf } from '../../status.js';
import type { StorageOptions } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { headersWithin } from '../headers.js';
import type { HttpClient } from '../http/client.js';
import { isReadable, type Reply, refusal } from '../http/reply.js';
import { type Request, secretsOf } from '../http/request.js';
import { percentEncode } from '../url.js';
import { type Expiring, Login } from './login.js';
import { type Fault, failureOf, readText } from './replies.js';

export type Query = Record<string, string | undefined>;

export interface Call {
  method?: string;
  /** In place of the object's own URL. It must lie on the same server. */
  url?: URL;
  query?: Query;
  /** Sent as well as the caller's headers. Names are in lower case. */
  headers?: Record<string, string>;
  /** The request describes a new object. A `brief` one is soon read and removed, so is neither archived nor locked. */
  creates?: 'lasting' | 'brief';
  /** Called when an attempt fails in a way that leaves open whether the store will yet carry it out. */
  onUnanswered?(): void;
  /** Called when an attempt fails in a way that leaves open whether the store has carried it out. */
  onDoubt?(): void;
  /** A status that counts as a success, besides those from 200 to 299. */
  accepts?: number;
  range?: string;
  body?: Uint8Array<ArrayBuffer>;
  signal?: AbortSignal;
  source?: Request['source'];
}

export interface Signing<Secret> {
  address: ObjectAddress;
  secret: Secret | undefined;
  /** By the store's clock, as far as that is known. */
  now: Date;
}

export interface Service<Secret extends Expiring> {
  /** As the caller's `headers` name it, such as `s3://`. */
  scope: string;
  /** Headers of the caller's that go only with a request that creates an object, and those only with a lasting one. */
  creationHeaders?: { any: RegExp; lasting: RegExp };
  loginFor(address: ObjectAddress): Login<Secret>;
  /** Where the object's contents are, or with an empty key its bucket. */
  urlOf(address: ObjectAddress): URL;
  sign(request: Request, signing: Signing<Secret>): Request | Promise<Request>;
  faultOf(text: string, reply: Reply): Fault;
  /** Learns from a refusal. If another attempt is then worth making, it gives the URL for it. */
  reroute?(address: ObjectAddress, request: Request, reply: Reply, text: string): URL | undefined;
}

export interface Answer<T> {
  value: T;
  header: Reply['header'];
}

/** Stores allow a difference of 15 minutes. */
const MOST_CLOCK_SKEW_MS = 60_000;

const isWrite = ({ method = 'GET' }: Call): boolean => method !== 'GET' && method !== 'HEAD';

/** Signatures need every reserved character escaped, which `URLSearchParams` does not do. */
export function withQuery(base: URL | string, query: Query = {}): URL {
  const url = new URL(base);
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : `${name}=${percentEncode(value)}`,
  );
  url.search = [url.search.slice(1), ...pairs].filter(Boolean).join('&');
  return url;
}

export class ObjectClient<Secret extends Expiring = Expiring> {
  /** Milliseconds by which the store's clock is ahead of ours. */
  private skew = 0;
  private readonly anonymous = new Login<Secret>();
  /** The buckets that refused the machine's login, but let anyone read. */
  private readonly publicBuckets = new Set<string>();

  constructor(
    readonly http: HttpClient,
    private readonly options: StorageOptions,
    readonly service: Service<Secret>,
  ) {}

  send(address: ObjectAddress, call: Call): Promise<Reply> {
    const login = this.service.loginFor(address);
    return login.isFound && !isWrite(call)
      ? this.readEitherWay(login, address, call)
      : this.sendAs(login, address, call);
  }

  /** A login that was merely found on the machine may be stale or unknown to a bucket, and must not bar a public file. */
  private async readEitherWay(login: Login<Secret>, address: ObjectAddress, call: Call): Promise<Reply> {
    const { anonymous, publicBuckets } = this;
    const refusals = new Map<Login<Secret>, unknown>();
    for (const each of publicBuckets.has(address.bucket) ? [anonymous, login] : [login, anonymous]) {
      try {
        const reply = await this.sendAs(each, address, call);
        if (each === anonymous) publicBuckets.add(address.bucket);
        return reply;
      } catch (error) {
        if (![400, 401, 403].includes(statusOf(error)) || (each === login && !login.hasSecret)) throw error;
        refusals.set(each, error);
      }
    }
    throw refusals.get(login);
  }

  /** One attempt, and one more for each thing that a refusal shows how to mend: the place, the time, the credentials. */
  private async sendAs(login: Login<Secret>, address: ObjectAddress, call: Call): Promise<Reply> {
    const { service } = this;
    const { method = 'GET', range, body, signal, source } = call;
    const headers = { ...this.callersHeaders(address, call), ...call.headers };
    let url = call.url ?? service.urlOf(address);
    if (call.query) url = withQuery(url, call.query);
    for (const left = { moves: 2, clock: 1, logins: 1 }; ; ) {
      const secret = login.fresh ?? (await unlessAborted(() => login.current(isWrite(call)), signal));
      const { skew } = this;
      const unsigned = { file: address.name, url, method, headers, range, body, signal, source };
      const request = await service.sign(unsigned, { address, secret, now: new Date(Date.now() + skew) });
      const reply = await this.http.send(request);
      const { status } = reply;
      if (range ? isReadable(reply) : (status >= 200 && status < 300) || status === call.accepts) return reply;

      const text = await readText(reply).catch(() => '');
      const fault = service.faultOf(text, reply);
      const isDenied = status === 401 || status === 403;
      const elsewhere = left.moves > 0 ? service.reroute?.(address, request, reply, text) : undefined;
      const actualSkew = Date.parse(reply.header('date') ?? fault.time ?? '') - Date.now();
      if (elsewhere) {
        left.moves--;
        url = elsewhere;
      } else if (secret && status === 403 && Math.abs(actualSkew - skew) > MOST_CLOCK_SKEW_MS && left.clock-- > 0) {
        this.skew = actualSkew;
      } else {
        const mayBeStale = secret ? status === 401 || fault.kind === 'expired' : isDenied;
        if (mayBeStale && left.logins-- > 0 && (await unlessAborted(() => login.replace(secret), signal))) continue;
        const secrets = [
          ...Object.values(secret ?? {}).filter((value) => typeof value === 'string'),
          ...secretsOf(request),
        ];
        throw failureOf(address.name, reply, fault, secrets, isDenied && !secret ? login.absence : undefined);
      }
    }
  }

  /** Makes a call, with retries. `read` gives undefined for a reply that is not the `expected` thing, or not all of it. */
  fetch<T>(
    address: ObjectAddress,
    call: Call,
    expected: string,
    read: (text: string, reply: Reply) => T | undefined,
  ): Promise<Answer<T>> {
    const attempt = async (): Promise<Answer<T>> => {
      const reply = await this.send(address, call).catch((error) => {
        // A gateway may give up, with such a status, on a request that the store behind it is still working on.
        if ([0, 502, 504].includes(statusOf(error))) call.onUnanswered?.();
        throw error;
      });
      const value = read(await readText(reply), reply);
      if (value === undefined) throw refusal(address.name, reply, `no ${expected} in the reply`, 'transient');
      return { value, header: reply.header };
    };
    return this.http.schedule.run(address.name, call.signal, () =>
      attempt().catch((error) => {
        if (!/^(4..|503)$/.test(String(statusOf(error)))) call.onDoubt?.();
        throw error;
      }),
    );
  }

  call(address: ObjectAddress, call: Call): Promise<Answer<string>> {
    return this.fetch(address, call, 'text', (text) => text);
  }

  /** For a call whose reply is one XML element named `root`. */
  callXml(address: ObjectAddress, call: Call, root: string): Promise<Answer<string>> {
    return this.fetch(address, call, root, (xml, reply) => {
      // A long call sends its status first, and may fail afterwards.
      if (xml.includes('</Error>')) throw failureOf(address.name, reply, this.service.faultOf(xml, reply), []);
      return xml.includes(`</${root}>`) ? xml : undefined;
    });
  }

  private callersHeaders({ bucket }: ObjectAddress, { creates }: Call): Record<string, string> {
    const { scope, creationHeaders } = this.service;
    const unwanted = creates === 'lasting' ? undefined : creates ? creationHeaders?.lasting : creationHeaders?.any;
    const given = Object.entries(headersWithin(this.options, scope, scope + bucket));
    return Object.fromEntries(given.filter(([name]) => !unwanted?.test(name)));
  }
}
