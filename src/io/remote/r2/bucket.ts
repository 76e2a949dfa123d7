// A Cloudflare Worker's binding to an R2 bucket, as far as Inlay uses it.
import { InlayError } from '../../../base/errors.js';
import type { StorageOptions } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { networkFailure } from '../failures.js';
import { RequestScheduler } from '../schedule.js';

export interface R2Object {
  key: string;
  size: number;
  etag: string;
  uploaded: Date;
  customMetadata?: Record<string, string>;
}

export interface R2Condition {
  etagMatches?: string;
  etagDoesNotMatch?: string;
}

export interface R2Part {
  partNumber: number;
  etag: string;
}

export interface R2MultipartUpload {
  uploadPart(partNumber: number, bytes: Uint8Array): Promise<R2Part>;
  complete(parts: R2Part[]): Promise<R2Object>;
  abort(): Promise<void>;
}

export type R2Range = { offset: number; length: number } | { suffix: number };

type Metadata = Pick<R2Object, 'customMetadata'>;

export interface R2Bucket {
  head(key: string): Promise<R2Object | null>;
  get(key: string, options?: { range: R2Range }): Promise<(R2Object & Pick<Response, 'arrayBuffer' | 'text'>) | null>;
  /** Null if the condition does not hold. */
  put(key: string, value: Uint8Array | string, options: Metadata & { onlyIf?: R2Condition }): Promise<R2Object | null>;
  delete(key: string): Promise<void>;
  list(options: { prefix: string; delimiter?: string; cursor?: string }): Promise<{
    objects: R2Object[];
    delimitedPrefixes: string[];
    truncated: boolean;
    cursor?: string;
  }>;
  createMultipartUpload(key: string, options: Metadata): Promise<R2MultipartUpload>;
}

export const IF_ABSENT: R2Condition = { etagDoesNotMatch: '*' };

/** Calls to a binding count among a request's six connections. */
const CONCURRENCY = 6;

export class R2Client {
  private readonly schedule: RequestScheduler;

  constructor(private readonly options: StorageOptions) {
    this.schedule = new RequestScheduler(options, CONCURRENCY);
  }

  /** A binding's errors do not say whether they will pass, so every failed call is made again. */
  async call<T>(
    address: ObjectAddress,
    signal: AbortSignal | undefined,
    step: (bucket: R2Bucket) => Promise<T>,
  ): Promise<T> {
    const bindings = (this.options.bindings ?? {}) as Record<string, R2Bucket | undefined>;
    // A binding to another Worker has a function of every name, `fetch` among them.
    const isBucket = (name: string): boolean =>
      typeof bindings[name]?.createMultipartUpload === 'function' && !('fetch' in bindings[name]);
    const bucket = bindings[address.bucket]!;
    if (!isBucket(address.bucket)) {
      const bound = Object.keys(bindings).filter(isBucket).join(' or ');
      const advice = bound ? `use the name of its binding, such as ${bound}` : "give it the Worker's env";
      const reason = `storage.bindings has no R2 bucket named ${address.bucket}; ${advice}`;
      throw new InlayError('invalid-option', reason, { file: address.name });
    }
    return this.schedule.run(address.name, signal, () =>
      step(bucket).catch((error) => Promise.reject(networkFailure(address.name, error, []))),
    );
  }
}
