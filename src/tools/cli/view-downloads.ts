// Streams downloads to the page. A reply that has begun cannot carry a failure, so the page then asks how it ended.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Download, Downloaded } from '../viewer/questions.js';
import type { Reader } from '../viewer/reader/reader.js';
import { DOWNLOAD_HEADER } from '../viewer/server-protocol.js';

export class Downloads {
  private readonly outcomes = new Map<string, Promise<Downloaded>>();

  /** `signal` aborts when the page hangs up. */
  async send(reader: Reader, download: Download, response: ServerResponse, signal: AbortSignal): Promise<void> {
    const id = randomUUID();
    const send = async (bytes: Uint8Array): Promise<void> => {
      if (!response.write(bytes)) await once(response, 'drain', { signal });
    };
    response.writeHead(200, { 'content-type': 'application/octet-stream', [DOWNLOAD_HEADER]: id });
    const outcome = (async () => reader.download(download, send, signal))();
    this.outcomes.set(id, outcome);
    await Promise.allSettled([outcome]);
    if (signal.aborted) this.outcomes.delete(id);
    response.end();
  }

  /** It is told once. */
  takeOutcome(id: string): Promise<Downloaded> | undefined {
    const outcome = this.outcomes.get(id);
    this.outcomes.delete(id);
    return outcome;
  }
}
