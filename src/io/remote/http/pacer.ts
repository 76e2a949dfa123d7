// Holds requests back for a server that has asked for fewer: by its RateLimit header, or with a 429 or 503.
import { LONGEST_RETRY_AFTER_MS, pause, waitFor } from '../schedule.js';
import type { Reply } from './reply.js';
import type { Request } from './request.js';

/** What each accepted request adds to the limit, which so grows by a quarter with each round trip. */
const GROWTH = 0.25;

/** The seconds until requests are allowed again, if the reply says that a quota is used up. */
function secondsToReset({ header, status }: Reply): number | undefined {
  const field = header('ratelimit') ?? '';
  // Early drafts of the standard have a header for each number, or one with longer names. The last lists policies.
  const quotas = [
    [header('ratelimit-remaining'), header('ratelimit-reset')],
    [/\bremaining=(\d+)/.exec(field)?.[1], /\breset=(\d+)/.exec(field)?.[1]],
    ...field.split(',').map((policy) => [/;\s*r=(\d+)/.exec(policy)?.[1], /;\s*t=(\d+)/.exec(policy)?.[1]]),
  ].filter(([left, reset]) => /^\d+$/.test(reset ?? '') && (left === '0' || (!left && status === 429)));
  return quotas.length > 0 ? Math.max(...quotas.map(([, reset]) => Number(reset))) : undefined;
}

/** Paces the requests to one origin. Each refusal halves the number that may await a reply at once. */
export class Pacer {
  private limit = Infinity;
  private underWay = 0;
  /** Refusals of requests that began before the last cut say nothing about the present limit. */
  private cuts = 0;
  private resumeAt = 0;
  private readonly waiting = new Set<() => void>();

  async run({ file, signal }: Request, exchange: () => Promise<Reply>): Promise<Reply> {
    if (this.underWay + 1 <= this.limit) this.underWay++;
    else await waitFor(file, signal, (done) => this.enqueue(done));
    try {
      while (Date.now() < this.resumeAt) await pause(file, signal, this.resumeAt - Date.now());
      const { cuts } = this;
      const reply = await exchange();
      if (reply.status !== 429 && reply.status !== 503) this.limit += GROWTH;
      else if (cuts === this.cuts) {
        this.cuts++;
        this.limit = Math.max(1, Math.min(this.limit, this.underWay) / 2);
      }
      return this.readRateLimit(reply);
    } finally {
      this.underWay--;
      for (const start of this.waiting) {
        if (this.underWay + 1 > this.limit) break;
        this.waiting.delete(start);
        this.underWay++;
        start();
      }
    }
  }

  /** Reads a reply's RateLimit header. Its wait is used where Retry-After gives none. */
  readRateLimit(reply: Reply): Reply {
    const seconds = reply.header('retry-after') ? undefined : secondsToReset(reply);
    if (seconds === undefined) return reply;
    if (seconds * 1000 <= LONGEST_RETRY_AFTER_MS) this.resumeAt = Math.max(this.resumeAt, Date.now() + seconds * 1000);
    return { ...reply, header: (name) => (name === 'retry-after' ? String(seconds) : reply.header(name)) };
  }

  private enqueue(start: () => void): () => void {
    this.waiting.add(start);
    return () => this.waiting.delete(start);
  }
}
