// Fetches ranges of a file. Those asked for in one turn of the event loop share requests where they lie close.
import { budget, isMemoryScarce } from '#host/memory';
import { nextTurn } from '#host/threads';
import { concatBytes } from '../../base/bytes.js';
import { throwIfAborted } from '../../base/errors.js';
import { TESTS_WORKERS } from '../../base/test-mode.js';
import type { Source } from '../../io/store.js';
import { clip, gapsIn, mergeRanges, type Range, type Segment, sizeOf } from '../../parquet/decode/segments.js';

/** Ranges are not joined past this, so that several requests can run at once. */
const LONGEST_REQUEST = budget(16 * 2 ** 20);

/**
 * A point lookup aims at this many requests after the one for the footer. They run at once, so fewer would be no
 * quicker.
 */
const FEW_REQUESTS = 3;
/** A wider gap between ranges is fetched too only if that brings the requests down to `FEW_REQUESTS`. */
const NARROW_GAP = 2 ** 18;

/**
 * Joins ranges into requests. `gap` is the bytes that one request is worth, and `few` is what is left of
 * `FEW_REQUESTS`.
 */
function requestsFor(asked: readonly Range[], gap: number, few: number): Range[] {
  const near = mergeRanges(asked, Math.min(gap, NARROW_GAP), LONGEST_REQUEST);
  if (gap <= NARROW_GAP || few < 1 || near.length <= few || sizeOf(near) > gap) return near;
  const gapBefore = (index: number): number => near[index][0] - near[index - 1][1];
  const widest = [...near.keys()].slice(1).sort((a, b) => gapBefore(b) - gapBefore(a));
  const cuts = [0, ...widest.slice(0, few - 1).sort((a, b) => a - b), near.length];
  const joined = cuts.slice(1).map((end, i): Range => [near[cuts[i]][0], near[end - 1][1]]);
  return sizeOf(joined) - sizeOf(near) <= gap ? joined : near;
}

interface Request {
  range: Range;
  segment: Promise<Segment>;
  /** Segments of it that have been asked for and not released. */
  users: number;
}

const releases = new WeakMap<Segment, () => void>();

/**
 * Takes segments from a Fetcher, when nothing uses them or a part of them any more. Where memory is scarce, the last of
 * a request frees its bytes, which the collector would leave until several more had come.
 */
export function releaseSegments(segments: readonly Segment[]): void {
  for (const segment of segments) {
    releases.get(segment)?.();
    releases.delete(segment);
  }
}

export const joinSegments = (segments: Segment[]): Uint8Array =>
  segments.length === 1 ? segments[0].bytes : concatBytes(segments.map((segment) => segment.bytes));

export class Fetcher {
  private asked: Range[] = [];
  private requests: Promise<Request[]> | undefined;

  /** `tail` is the end of the file, which came with its footer. */
  constructor(
    private readonly source: Source,
    readonly tail: Segment,
    readonly signal?: AbortSignal,
    /** The requests so far, after the first for the footer. */
    private sent = 0,
  ) {
    // A read may be answered from the tail and the footer alone, which must still be the file's.
    source.checkUnchanged?.();
  }

  /** The range's bytes, in order. */
  async segments(range: Range): Promise<Segment[]> {
    const held = clip([this.tail], range);
    const [missing] = gapsIn(held, range);
    if (!missing) return held;
    this.asked.push(missing);
    const requests = await (this.requests ??= this.send());
    const request = requests.find(({ range: [start, end] }) => start <= missing[0] && end >= missing[1])!;
    request.users++;
    const whole = await request.segment;
    const fetched = clip([whole], missing);
    if (isMemoryScarce || TESTS_WORKERS)
      releases.set(fetched[0], () => --request.users === 0 && this.source.release?.(whole.bytes));
    return [...fetched, ...held];
  }

  async bytes(offset: number, length: number): Promise<Uint8Array> {
    return joinSegments(await this.segments([offset, offset + length]));
  }

  private async send(): Promise<Request[]> {
    // A local file has no latency to save, and a turn of a busy event loop can be long.
    await (this.source.descriptor ? undefined : nextTurn());
    const ranges = requestsFor(this.asked, this.source.gap, FEW_REQUESTS - this.sent);
    this.sent += ranges.length;
    this.asked = [];
    this.requests = undefined;
    throwIfAborted(this.signal);
    return ranges.map((range) => ({
      range,
      users: 0,
      segment: this.source
        .read(range[0], range[1] - range[0], this.signal)
        .then((bytes) => ({ offset: range[0], bytes })),
    }));
  }
}
