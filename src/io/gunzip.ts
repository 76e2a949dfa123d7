// Inflates a stream of gzip members (RFC 1952) in the kernel, a step at a time, through two buffers that it reuses.
import { budget } from '#host/memory';
import { corrupt, type InlayError } from '../base/errors.js';
import { yieldToEventLoop } from '../exec/event-loop.js';
import { crc32 } from '../kernel/checksum.js';
import { inflateKernel } from '../kernel/generated/inflate.js';
import { alloc, copyIn, heap, heapView, type Pointer, viewAt, withScratch } from '../kernel/memory.js';
import { GZIP_TRAILER_BYTES, isGzip, matchesHeaderChecksum, skipGzipHeader } from '../parquet/codec/inflate.js';

/** A member's header has to fit. */
const INPUT_BYTES = 2 ** 18;
const OUTPUT_BYTES = budget(2 ** 20);
/** How far back a match may reach. */
const HISTORY_BYTES = 2 ** 15;
/** See `inflatePart` in kernel/assembly/inflate/blocks.ts. */
const STATE_BYTES = 352;
const Status = { ended: 0, damaged: -1, noRoom: -2, noInput: -3 };

const damaged = (reason: string): InlayError => corrupt(`the gzip data is damaged: ${reason}`);

/** The bytes that have come from the stream and are not yet used. */
class Input {
  private readonly buffer = new Uint8Array(INPUT_BYTES);
  private chunk: Uint8Array = new Uint8Array(0);
  bytes = this.buffer.subarray(0, 0);

  constructor(private readonly chunks: AsyncIterator<Uint8Array>) {}

  skip(size: number): void {
    this.bytes = this.bytes.subarray(size);
  }

  /** Adds at least one byte, or returns false at the end of the stream. */
  async extend(): Promise<boolean> {
    const { buffer, bytes } = this;
    if (bytes.length === buffer.length) throw damaged('a header has no end');
    while (this.chunk.length === 0) {
      const { done, value } = await this.chunks.next();
      if (done) return false;
      this.chunk = value;
    }
    const added = this.chunk.subarray(0, buffer.length - bytes.length);
    buffer.set(bytes);
    buffer.set(added, bytes.length);
    this.bytes = buffer.subarray(0, bytes.length + added.length);
    this.chunk = this.chunk.subarray(added.length);
    return true;
  }
}

/** One step goes through as many members as it can, since a log may have a member for each line. */
class Members {
  private readonly state = new Uint8Array(STATE_BYTES);
  private readonly buffer = new Uint8Array(HISTORY_BYTES + OUTPUT_BYTES);
  /** The latest output, after as much of the output before it as a match may reach. */
  private window = this.buffer.subarray(0, 0);
  /** The part of a member that the input goes on with. */
  next: 'header' | 'data' | 'trailer' = 'header';
  /** These two describe the current member's output so far. */
  private size = 0;
  private checksum = 0;
  /** The next bytes of the input and of the output, in kernel memory. */
  private source: Pointer = 0;
  private target: Pointer = 0;

  step(input: Input): { needsInput: boolean; output: Uint8Array } {
    return withScratch(() => {
      const history = this.window.subarray(-HISTORY_BYTES);
      const [state, source, start] = [copyIn(this.state), copyIn(input.bytes), alloc(this.buffer.length)];
      const end = source + input.bytes.length;
      heap.set(history, start);
      this.source = source;
      this.target = start + history.length;
      let status = Status.ended;
      while (status === Status.ended) {
        if (this.next === 'header') status = this.skipHeader(end);
        else if (this.next === 'data') status = this.inflate(state, end, start);
        else status = this.checkTrailer(end);
      }
      input.skip(this.source - source);
      this.state.set(viewAt(state, STATE_BYTES));
      this.window = this.buffer.subarray(0, this.target - start);
      this.window.set(viewAt(start, this.window.length));
      return { needsInput: status === Status.noInput, output: this.window.subarray(history.length) };
    });
  }

  /** It also passes over the zeros that pad the member before. */
  private skipHeader(end: Pointer): number {
    while (this.source < end && heap[this.source] === 0) this.source++;
    if (end - this.source < 4) return Status.noInput;
    const data = isGzip(this.source) ? skipGzipHeader(this.source, end) : Infinity;
    if (data === Infinity) throw damaged('a member does not start with a header');
    if (data >= end) return Status.noInput;
    if (!matchesHeaderChecksum(this.source, data)) throw damaged('a header does not match its checksum');
    this.source = data;
    this.size = this.checksum = 0;
    this.next = 'data';
    return Status.ended;
  }

  private inflate(state: Pointer, end: Pointer, window: Pointer): number {
    const { source, target } = this;
    const room = window + this.buffer.length - target;
    // No match may reach into the member before.
    const history = Math.min(this.size, target - window);
    const status = inflateKernel().inflatePart(state, source, end - source, target, room, history);
    if (status === Status.damaged) throw damaged('a block cannot be decoded');
    const written = heapView.getUint32(state + 4, true);
    this.source += heapView.getUint32(state, true);
    this.target += written;
    this.size += written;
    this.checksum = crc32(target, written, this.checksum);
    if (status === Status.ended) this.next = 'trailer';
    return status;
  }

  private checkTrailer(end: Pointer): number {
    const { source, checksum, size } = this;
    if (end - source < GZIP_TRAILER_BYTES) return Status.noInput;
    if (heapView.getInt32(source, true) !== checksum || heapView.getUint32(source + 4, true) !== size >>> 0)
      throw damaged('its bytes do not match its checksum');
    this.source += GZIP_TRAILER_BYTES;
    this.next = 'header';
    return Status.ended;
  }
}

/** Each chunk that it gives is valid until the next is asked for. Zeros may follow any member. */
export async function* gunzip(chunks: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  const [input, members] = [new Input(chunks), new Members()];
  for (let needsInput = true; !needsInput || (await input.extend()); await yieldToEventLoop()) {
    const step = members.step(input);
    if (step.output.length > 0) yield step.output;
    needsInput = step.needsInput;
  }
  if (members.next !== 'header' || input.bytes.length > 0) throw damaged('it is cut short');
}
