// Puts the page's questions to `inlay view`, which holds the source and its credentials.
import { Failure, type FailureKind } from '../../failure.js';
import { DOWNLOAD_HEADER, FAILURE_STATUS, READER_HEADER } from '../../server-protocol.js';
import type { Transport } from './connection.js';

const STOPPED = 'inlay view does not answer. If it has stopped, start it again and open the address that it prints.';

/** `fetch` and the reading of its reply fail with a TypeError when the network does. */
function noteStopped(error: unknown): never {
  throw error instanceof TypeError ? new Failure(STOPPED, 'unreachable') : error;
}

/** The source as it is at the first question, which must be `overview`. */
export function served(): Transport {
  const headers = new Headers();
  async function request(path: string, signal: AbortSignal, given?: unknown[]): Promise<Response> {
    const reply = await fetch(path, { headers, signal, ...(given && { method: 'POST', body: JSON.stringify(given) }) });
    if (reply.ok) return reply;
    // A later run on the same port has another secret.
    if (reply.status === 403) throw new Failure(await reply.text(), 'unreachable');
    const [kind = 'refused'] = Object.entries(FAILURE_STATUS).find(([, status]) => status === reply.status) ?? [];
    throw new Failure(await reply.text(), kind as FailureKind);
  }
  const transport: Transport = {
    async ask(question, given, signal) {
      const reply = await request(`ask/${question}`, signal, given);
      headers.set(READER_HEADER, reply.headers.get(READER_HEADER)!);
      return reply.json();
    },
    async download(download, onPart, signal) {
      const reply = await request('ask/download', signal, [download]);
      await reply.body!.pipeTo(new WritableStream({ write: (bytes) => onPart(new Blob([bytes])) }));
      return (await request(`outcome/${reply.headers.get(DOWNLOAD_HEADER)}`, signal)).json();
    },
  };
  return {
    ask: (...call) => transport.ask(...call).catch(noteStopped),
    download: (...call) => transport.download(...call).catch(noteStopped),
  };
}
