// Inflates a stream of gzip members (RFC 1952) in the kernel, a step at a time, through two buffers that it reuses.
import { budget } from '#host/memory';
import { corrupt, type InlayError } from '../base/errors.js';
import { yieldToEventLoop } from '../exec/event-loop.js';
import { crc32 } from '../kernel/checksum.js';
import { inflateKernel } from '../kernel/generated/inflate.js';
import { alloc, copyIn, heap, heapView, viewAt, withScratch } from '../kernel/memory.js';
import { GZIP_TRAILER_BYTES, isGzip, skipGzipHeader } from '../parquet/codec/inflate.js';

/** A member's header has to fit. */
const INPUT_BYTES = 2 ** 18;
/** Each step copies the input at hand, so a member starts with this little. A log may have a member for each line. */
const FIRST_INPUT_BYTES = 2 ** 11;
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
  /** The most that `extend` adds next. */
  private portion = FIRST_INPUT_BYTES;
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
    const added = this.chunk.subarray(0, Math.min(this.portion, buffer.length - bytes.length));
    this.portion = Math.min(2 * this.portion, buffer.length);
    buffer.set(bytes);
    buffer.set(added, bytes.length);
    this.bytes = buffer.subarray(0, bytes.length + added.length);
    this.chunk = this.chunk.subarray(added.length);
    return true;
  }

  /** Passes over the zeros that pad a member. Returns false at the end of the stream. */
  async findMember(): Promise<boolean> {
    this.portion = FIRST_INPUT_BYTES;
    do {
      const start = this.bytes.findIndex((byte) => byte !== 0);
      this.skip(start < 0 ? this.bytes.length : start);
      await yieldToEventLoop();
    } while (this.bytes.length === 0 && (await this.extend()));
    return this.bytes.length > 0;
  }

  async needMore(): Promise<void> {
    if (!(await this.extend())) throw damaged('it is cut short');
  }
}

/** Returns false if more of the header is still to come. */
function skipHeader(input: Input): boolean {
  return withScratch(() => {
    const start = copyIn(input.bytes);
    const end = start + input.bytes.length;
    if (end - start < 4) return false;
    const data = isGzip(start) ? skipGzipHeader(start, end) : Infinity;
    if (data === Infinity) throw damaged('a member does not start with a header');
    if (data < end) input.skip(data - start);
    return data < end;
  });
}

class Member {
  private readonly state = new Uint8Array(STATE_BYTES);
  /** The latest output, after as much of the output before it as a match may reach. */
  private window: Uint8Array;
  size = 0;
  checksum = 0;

  constructor(private readonly buffer: Uint8Array) {
    this.window = buffer.subarray(0, 0);
  }

  step(input: Input): { status: number; output: Uint8Array } {
    return withScratch(() => {
      const history = this.window.subarray(-HISTORY_BYTES);
      const [state, source, start] = [copyIn(this.state), copyIn(input.bytes), alloc(this.buffer.length)];
      const target = start + history.length;
      heap.set(history, start);
      const status = inflateKernel().inflatePart(
        state,
        source,
        input.bytes.length,
        target,
        OUTPUT_BYTES,
        history.length,
      );
      if (status === Status.damaged) throw damaged('a block cannot be decoded');
      const written = heapView.getUint32(state + 4, true);
      input.skip(heapView.getUint32(state, true));
      this.state.set(viewAt(state, STATE_BYTES));
      this.size += written;
      this.checksum = crc32(target, written, this.checksum);
      this.window = this.buffer.subarray(0, history.length + written);
      this.window.set(viewAt(start, this.window.length));
      return { status, output: this.window.subarray(history.length) };
    });
  }
}

/** Each chunk that it gives is valid until the next is asked for. Zeros may follow any member. */
export async function* gunzip(chunks: AsyncIterator<Uint8Array>): AsyncGenerator<Uint8Array> {
  const input = new Input(chunks);
  const buffer = new Uint8Array(HISTORY_BYTES + OUTPUT_BYTES);
  while (await input.findMember()) {
    while (!skipHeader(input)) await input.needMore();
    const member = new Member(buffer);
    for (let isEnded = false; !isEnded; await yieldToEventLoop()) {
      const { status, output } = member.step(input);
      if (output.length > 0) yield output;
      if (status === Status.noInput) await input.needMore();
      isEnded = status === Status.ended;
    }
    while (input.bytes.length < GZIP_TRAILER_BYTES) await input.needMore();
    const trailer = new DataView(input.bytes.buffer, input.bytes.byteOffset);
    if (trailer.getInt32(0, true) !== member.checksum || trailer.getUint32(4, true) !== member.size % 2 ** 32)
      throw damaged('its bytes do not match its checksum');
    input.skip(GZIP_TRAILER_BYTES);
  }
}
