// Writes an object: with one request if it fits in a part, else in parts.
import { budget, free, isMemoryScarce } from '#host/memory';
import { InlayError, located, throwIfAborted } from '../../../base/errors.js';
import { fileAppeared, fileReplaced } from '../../changed.js';
import { statusOf } from '../../status.js';
import type { CreateOptions, Sink } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { causeOf } from '../failures.js';
import { PartBuffer } from '../part-buffer.js';
import type { Call } from './client.js';

/** The parts under way at once hold this much, or else there is one. */
const BYTES_AT_ONCE = budget(2 ** 25);

/** The object is gone, is being written by another, or is not the one expected. */
export const CONFLICTS = [404, 409, 412];

export interface NewObject extends Pick<Call, 'creates' | 'onUnanswered' | 'onDoubt' | 'signal'> {
  address: ObjectAddress;
  /** Kept as metadata, to tell the object from any other. Its ETag cannot, since encrypted buckets derive it in secret. */
  tag?: string;
  /** The write fails if the object exists. */
  isNew?: boolean;
  /** The write fails unless the object has this version. */
  ifVersion?: string;
}

export interface PartUpload {
  /** Parts count from 1. */
  send(partNumber: number, bytes: Uint8Array<ArrayBuffer>, isLast: boolean): Promise<void>;
  /** Makes the object appear. */
  complete(): Promise<unknown>;
  discard(): Promise<unknown>;
}

/** How one kind of store changes objects. */
export interface Writer {
  /** The header of a reply that gives the object's version. */
  versionHeader: string;
  /** The statuses that say that an object which had to be new exists. */
  existsStatuses: number[];
  /** The store may be an imitation that lets a write through whatever its conditions. */
  mayIgnoreConditions?: boolean;
  /** The store takes one part at a time. */
  isSequential?: boolean;
  /** Throws past the last part that the store allows. */
  partSize(partNumber: number): number;
  put(object: NewObject, bytes: Uint8Array<ArrayBuffer>): Promise<unknown>;
  /** It does not heed the signal: an upload whose id never arrived could not be removed. */
  begin(object: NewObject): Promise<PartUpload>;
  readTag(address: ObjectAddress, signal?: AbortSignal): Promise<string | undefined>;
  remove(address: ObjectAddress): Promise<unknown>;
}

export class Upload implements Sink {
  readonly keepsNoParts = true;
  private readonly object: NewObject;
  private readonly stop = new AbortController();
  private readonly held = new PartBuffer();
  private parts: Promise<PartUpload> | undefined;
  private partCount = 0;
  private readonly sending = new Set<Promise<void>>();
  private failure: unknown;
  /** A request that seemed to fail may have made the object appear. */
  private isInDoubt = false;
  private ended: Promise<void> | undefined;

  constructor(
    private readonly writer: Writer,
    address: ObjectAddress,
    { signal, isNew, ifVersion }: CreateOptions = {},
  ) {
    const either = signal ? AbortSignal.any([signal, this.stop.signal]) : this.stop.signal;
    const onDoubt = (): void => void (this.isInDoubt = true);
    this.object = { address, creates: 'lasting', tag: crypto.randomUUID(), isNew, ifVersion, onDoubt, signal: either };
  }

  write(parts: Uint8Array[]): Promise<void> {
    const nextSize = (): number => this.writer.partSize(this.partCount + 1);
    return this.abortingOnFailure(() => this.held.add(parts, nextSize, () => this.sendPart(false)));
  }

  commit(): Promise<void> {
    return this.abortingOnFailure(async () => {
      const { writer, object } = this;
      if (this.parts) {
        await this.sendPart(true);
        await Promise.all(this.sending);
        throwIfAborted(object.signal);
        await (await this.parts).complete().catch((error) => this.confirmDespite(error));
      } else {
        // A second attempt, after a lost reply, fails the condition. The tag then tells whose object is there.
        await writer
          .put(object.isNew || object.ifVersion ? object : { ...object, tag: undefined }, this.held.take())
          .catch((error) => (this.failsCondition(error) ? this.confirmDespite(error) : Promise.reject(error)));
      }
      this.ended = Promise.resolve();
    });
  }

  abort(): Promise<void> {
    // The failure that led here is the one to report.
    return (this.ended ??= this.discard().catch(() => {}));
  }

  private failsCondition(error: unknown): boolean {
    const { isNew, ifVersion } = this.object;
    return (isNew ? this.writer.existsStatuses : ifVersion ? CONFLICTS : []).includes(statusOf(error));
  }

  /** If the reply to a completion is lost, the store has the object but no longer knows the upload. */
  private async confirmDespite(error: unknown): Promise<void> {
    const { address, signal, tag } = this.object;
    const [found] = await Promise.allSettled([this.writer.readTag(address, signal)]);
    if (found.status === 'fulfilled' && found.value === tag) return;
    if (this.failsCondition(error)) {
      if (!this.isInDoubt) throw this.object.isNew ? fileAppeared() : fileReplaced();
      const doubt = 'a failed request leaves open whether it has the rows of this one';
      throw new InlayError('io', `another write has made the file in the meantime, and ${doubt}`);
    }
    if (statusOf(error) !== 404) throw error;
    const reason = 'the store no longer knows the upload, and does not show that the object was made from it';
    throw new InlayError('io', reason, { cause: causeOf(reason, { status: 404 }) });
  }

  /** Resolves once the part is under way. */
  private async sendPart(isLast: boolean): Promise<void> {
    const { writer, object } = this;
    const parts = await (this.parts ??= writer.begin(object));
    const most = writer.isSequential ? 1 : Math.max(1, Math.floor(BYTES_AT_ONCE / writer.partSize(1)));
    while (this.sending.size >= most) await Promise.race(this.sending);
    throwIfAborted(object.signal);
    const bytes = this.held.take();
    const sent = parts
      .send(++this.partCount, bytes, isLast)
      // A store may hold the last part back. In Node, a socket of an earlier attempt may still be reading any.
      .then(() => void (isMemoryScarce && !isLast && free([bytes.buffer])))
      .catch((error) => {
        this.failure ??= error;
        this.stop.abort();
      })
      .finally(() => this.sending.delete(sent));
    this.sending.add(sent);
  }

  private async discard(): Promise<void> {
    this.stop.abort();
    this.held.clear();
    await Promise.all(this.sending);
    await (await this.parts)?.discard();
  }

  private async abortingOnFailure(step: () => Promise<void>): Promise<void> {
    try {
      throwIfAborted(this.object.signal);
      await step();
    } catch (error) {
      const first = this.failure ?? error;
      await this.abort();
      throw located(first, { file: this.object.address.name });
    }
  }
}
