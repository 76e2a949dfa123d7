import { free } from '#host/memory';
import { refusesEncodedRanges } from '#host/network';
import { InlayError } from '../../../base/errors.js';
import { fileChanged } from '../../changed.js';
import { collect, rangeOf, skip } from '../bytes.js';
import { pastTheEnd, TransientError } from '../failures.js';
import type { Link } from '../link.js';
import type { RequestScheduler } from '../schedule.js';
import type { StreamingSource } from '../streaming.js';
import { PinnedVersion } from '../version.js';
import { contentRangeOf, cutToRange, isEncoded, isWhole, lengthOf, type Reply } from './reply.js';

/** A file behind HTTP, however its requests are addressed and signed. */
export interface Resource {
  name: string;
  /** Across origins, a browser sends a suffix range only after a preflight that many servers refuse. */
  crossOrigin: boolean;
  /** The server is known to answer a suffix range with all of the file. */
  lacksSuffixRanges?: boolean;
  link: Link;
  /** Gives a reply of status 200, 206 or 416, and throws for any other. */
  get(range: string | undefined, signal: AbortSignal | undefined): Promise<Reply>;
}

/** What servers answer to a kind of range that they do not know. */
const RANGE_NOT_UNDERSTOOD = [400, 501];
/** Holds the footer of most files, so that their schema takes one round trip. */
const TAIL_BYTES = 2 ** 17;
/** A reply that is at most this much longer than was asked for is taken as it is. */
const SURPLUS_BYTES = 2 ** 20;

export class HttpSource implements StreamingSource {
  readonly name: string;
  readonly tailSize = TAIL_BYTES;
  private readonly resource: Resource;
  private readonly schedule: RequestScheduler;
  private readonly version: PinnedVersion;
  private listedSize: number | undefined;
  /** The file itself, from a server that sends no ranges of it. */
  private whole: Promise<Uint8Array> | undefined;
  /** The results of `read` that are no part of `whole`. */
  private readonly ranges = new WeakSet<Uint8Array>();

  constructor(resource: Resource, schedule: RequestScheduler, listedSize?: number) {
    this.name = resource.name;
    this.resource = {
      ...resource,
      async get(range, signal) {
        const reply = await resource.link.timeReply(resource.get(range, signal));
        // Across origins a range may count compressed bytes without our knowing.
        return resource.crossOrigin ? reply : cutToRange(reply);
      },
    };
    this.schedule = schedule;
    this.version = new PinnedVersion(resource.name);
    this.listedSize = listedSize;
  }

  get gap(): number {
    return this.resource.link.gap;
  }

  async tail(length: number, signal?: AbortSignal): Promise<{ size: number; bytes: Uint8Array }> {
    try {
      return await this.rangedTail(length, signal);
    } catch (error) {
      const { cause } = error as { cause?: { code?: string; status?: number } };
      if (!refusesEncodedRanges || !cause || cause.code || cause.status) throw error;
      // Every attempt failed for no stated reason, as ranges of a file that is stored gzipped do.
      const bytes = await this.schedule.run(this.name, signal, async () =>
        this.download(await this.resource.get(undefined, signal), signal),
      );
      return { size: bytes.length, bytes };
    }
  }

  async read(offset: number, length: number, signal?: AbortSignal): Promise<Uint8Array> {
    const end = offset + length;
    const size = this.version.size ?? this.listedSize;
    if (size !== undefined && end > size) throw pastTheEnd(this.name, end, size);
    let bytes: Uint8Array | undefined;
    let at = offset;
    // What arrived before a failure or in a short reply is kept, and only the rest is asked for again.
    return this.schedule.run(this.name, signal, async (advanced) => {
      while (at < end) {
        if (this.whole) return rangeOf(this.name, await this.shared(this.whole), offset, length);
        const reply = await this.resource.get(`bytes=${at}-${end - 1}`, signal);
        if (isWhole(reply) || isEncoded(reply)) {
          return rangeOf(this.name, await this.download(reply, signal), offset, length);
        }
        const from = at;
        const start = this.startOf(reply, from, end);
        this.ranges.add((bytes ??= new Uint8Array(length)));
        for await (const chunk of start < from ? skip(reply.chunks, from - start) : reply.chunks) {
          const wanted = chunk.subarray(0, end - at);
          bytes.set(wanted, at - offset);
          at += wanted.length;
          if (wanted.length > 0) advanced();
          if (wanted.length < chunk.length) break;
        }
        if (at === from) throw new TransientError(this.name, 'the server sent an empty reply');
      }
      return bytes ?? new Uint8Array();
    });
  }

  release(bytes: Uint8Array): void {
    if (this.ranges.has(bytes)) free([bytes.buffer]);
  }

  stream(signal?: AbortSignal): AsyncIterable<Uint8Array> {
    const seen = { encoding: false };
    return this.schedule.stream(this.name, signal, (offset) => this.streamFrom(offset, seen, signal));
  }

  async close(): Promise<void> {
    this.whole = undefined;
  }

  private async rangedTail(length: number, signal?: AbortSignal): Promise<{ size: number; bytes: Uint8Array }> {
    const bytes = await this.schedule.run(this.name, signal, () => this.findEnd(Math.max(length, 1), signal));
    const size = this.version.size!;
    // A listing may be out of date; from here on the reader goes by this size.
    this.listedSize = undefined;
    const start = Math.max(0, size - length);
    return { size, bytes: bytes ?? (await this.read(start, size - start, signal)) };
  }

  /** Learns the size, and returns the end of the file if that came along. */
  private async findEnd(length: number, signal?: AbortSignal): Promise<Uint8Array | undefined> {
    if (this.whole) return this.shared(this.whole);
    if (this.resource.crossOrigin || this.resource.lacksSuffixRanges) {
      this.version.check({ size: this.version.size ?? this.listedSize });
      return this.version.size === undefined ? this.findSize(length, signal) : undefined;
    }
    const reply = await this.resource.get(`bytes=-${length}`, signal).catch((error) => {
      if (!RANGE_NOT_UNDERSTOOD.includes(error.cause?.status)) throw error;
    });
    if (!reply) return this.findSize(length, signal);
    if (isWhole(reply) || isEncoded(reply)) return this.takeWhole(reply, length, signal);
    const { start, total } = this.inspect(reply);
    if (start === undefined || total === undefined || total - start > length + SURPLUS_BYTES) {
      reply.close();
      return total === undefined ? this.findSize(length, signal) : undefined;
    }
    const bytes = await this.bodyIfWhole(reply);
    return bytes && start + bytes.length === total && bytes.length >= Math.min(length, total) ? bytes : undefined;
  }

  /** Where the connection is lost, `read` takes over, since it keeps what each attempt brings. */
  private async bodyIfWhole(reply: Reply): Promise<Uint8Array | undefined> {
    try {
      return await this.resource.link.timeBody(collect(reply.chunks));
    } catch (error) {
      if (error instanceof TransientError) return undefined;
      throw error;
    }
  }

  /** An open range needs no preflight, and its Content-Length, which no browser hides, is the size of the file. */
  private async findSize(length: number, signal?: AbortSignal): Promise<Uint8Array | undefined> {
    const reply = await this.resource.get('bytes=0-', signal);
    if (reply.status === 416) {
      reply.close();
      this.version.check({ size: 0 });
      return undefined;
    }
    if (isWhole(reply) || isEncoded(reply)) return this.takeWhole(reply, length, signal);
    const size = this.inspect(reply).total ?? lengthOf(reply);
    if (size === undefined) return this.download(reply, signal);
    if (size > length) {
      reply.close();
      this.version.check({ size });
      return undefined;
    }
    const bytes = await this.resource.link.timeBody(collect(reply.chunks));
    // More bytes than announced were compressed on the way, which a browser does not tell.
    this.version.check({ size: Math.max(size, bytes.length) });
    if (bytes.length > size) this.whole = Promise.resolve(bytes);
    return bytes.length >= size ? bytes : undefined;
  }

  /** Some stores, Azure's among them, send all of a file for a suffix range, but do serve plain ranges. */
  private async takeWhole(reply: Reply, length: number, signal?: AbortSignal): Promise<Uint8Array | undefined> {
    const size = lengthOf(reply) ?? 0;
    if (reply.header('accept-ranges') !== 'bytes' || size <= length + SURPLUS_BYTES)
      return this.download(reply, signal);
    reply.close();
    this.inspect(reply);
    this.version.check({ size });
    return undefined;
  }

  /** Takes the whole file, once for all the reads under way. */
  private async download(reply: Reply, signal?: AbortSignal): Promise<Uint8Array> {
    // A range of compressed bytes is of no use.
    const isUsable = isWhole(reply) || !isEncoded(reply);
    if (this.whole || !isUsable) reply.close();
    if (this.whole) return this.shared(this.whole);
    const take = async () => {
      const full = isUsable ? reply : await this.resource.get(undefined, signal);
      const { total } = this.inspect(full);
      const bytes = await collect(full.chunks, total);
      if (bytes.length < (total ?? 0)) throw new TransientError(this.name, 'the reply ended early');
      this.version.check({ size: bytes.length });
      return bytes;
    };
    this.whole = take();
    try {
      return await this.whole;
    } catch (error) {
      this.whole = undefined;
      throw error;
    }
  }

  /** The read that began a download may be aborted; the others then try for themselves. */
  private shared(whole: Promise<Uint8Array>): Promise<Uint8Array> {
    return whole.catch((error: InlayError) => {
      throw /^(io|aborted)$/.test(error?.code)
        ? new TransientError(this.name, error.reason, { cause: error.cause as Error })
        : error;
    });
  }

  private async *streamFrom(offset: number, seen: { encoding: boolean }, signal?: AbortSignal) {
    if (offset > 0 && !this.version.hasValidator) {
      throw new InlayError('io', 'the connection was lost, and without an ETag or a date the read cannot go on');
    }
    // A range would count compressed bytes, so a compressed reply starts over.
    const reply = await this.resource.get(offset > 0 && !seen.encoding ? `bytes=${offset}-` : undefined, signal);
    seen.encoding ||= isEncoded(reply);
    const { total = 0 } = this.inspect(reply);
    if (offset > 0 && offset === total) return reply.close();
    const start = isWhole(reply) ? 0 : this.startOf(reply, offset, Infinity);
    for await (const chunk of skip(reply.chunks, offset - start)) {
      offset += chunk.length;
      yield chunk;
    }
    if (offset < total) throw new TransientError(this.name, 'the reply ended early');
  }

  /** Where a reply to a request for the bytes `from` to `end` starts. It must hold the first of them. */
  private startOf(reply: Reply, from: number, end: number): number {
    const { start, total = this.listedSize } = this.inspect(reply);
    const isStale = this.listedSize !== undefined && total !== this.listedSize;
    const fits = start === undefined ? (lengthOf(reply) ?? 0) <= end - from : start <= from;
    if (fits && !isStale && reply.status !== 416 && !isEncoded(reply)) return start ?? from;
    reply.close();
    throw isStale
      ? fileChanged(this.name)
      : new InlayError('io', `the server does not send byte ${from} when asked for it`);
  }

  /** Checks a reply against the pinned version, and gives its range as far as its headers tell it. */
  private inspect(reply: Reply): { start?: number; total?: number } {
    // Across origins a length may count compressed bytes without our knowing.
    const wholeLength = this.resource.crossOrigin ? undefined : lengthOf(reply);
    const { start, total } = isWhole(reply) ? { start: 0, total: wholeLength } : contentRangeOf(reply);
    // The ETag and date of a 416 reply are those of its error page.
    const validators = reply.status !== 416 && {
      etag: reply.header('etag')?.replace(/^W\//, ''),
      modified: reply.header('last-modified'),
    };
    try {
      this.version.check({ size: total, ...validators });
    } catch (error) {
      reply.close();
      throw error;
    }
    return { start, total };
  }
}
