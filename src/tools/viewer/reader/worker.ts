// The static page's Web Worker. It holds the reader, so that no read, sort or profile keeps a key waiting.
import { keyNameOf } from '../../../base/key-text.js';
import type { KeyUse, ReadOptions } from '../../../index.js';
import { failureOf } from '../failure.js';
import type { Call, FromWorker, Opening, PageSource, Secrets, ToWorker, WantedKey } from '../worker-protocol.js';
import { BUCKET_URL, inputsOf } from './local-files.js';
import { Reader } from './reader.js';
import { titleOf } from './title.js';

let reader: Reader | undefined;
const running = new Map<number, AbortController>();

const post = (message: FromWorker): void => postMessage(message);

/** A worker is not bound by the policy in the page's markup, so it keeps to the page's host by itself. */
const fetchFromOwnHost: typeof fetch = (url, init) => fetch(url, { ...init, mode: 'same-origin' });

function describeFailure(error: unknown) {
  const { message, kind } = failureOf(error);
  return { message: message.replaceAll(BUCKET_URL, ''), kind };
}

async function open(source: PageSource, { keys, aadPrefix }: Secrets): Promise<Opening> {
  const wanted = new Map<string, WantedKey>();
  function keyFor(metadata: Uint8Array, { column }: KeyUse): Uint8Array | undefined {
    const name = keyNameOf(metadata, column);
    if (!wanted.has(name)) wanted.set(name, { name, column, isGiven: keys.has(name) });
    return keys.get(name);
  }
  const { inputs, names, storage } =
    typeof source === 'string' ? { inputs: [source], names: [source], storage: {} } : inputsOf(source);
  const reading: ReadOptions = {
    keys: keyFor,
    aadPrefix,
    allowPlaintext: true,
    storage: { ...storage, fetch: fetchFromOwnHost },
    // The viewer's folder has no script for further workers.
    jobs: 1,
  };
  await reader?.close();
  try {
    reader = await Reader.open({ title: titleOf(names), inputs, reading });
    return { keys: [...wanted.values()] };
  } catch (error) {
    reader = undefined;
    return { keys: [...wanted.values()], error: describeFailure(error).message };
  }
}

function run(id: number, call: Call, signal: AbortSignal): Promise<unknown> {
  if ('open' in call) return open(call.open, call.secrets);
  if ('question' in call) return reader!.answer(call.question, call.given, signal);
  return reader!.download(call.download, (bytes) => post({ id, part: new Blob([bytes as BlobPart]) }), signal);
}

addEventListener('message', async ({ data }: MessageEvent<ToWorker>) => {
  const { id } = data;
  if (!('call' in data)) return running.get(id)?.abort();
  running.set(id, new AbortController());
  try {
    post({ id, answer: await run(id, data.call, running.get(id)!.signal) });
  } catch (error) {
    post({ id, failure: describeFailure(error) });
  }
  running.delete(id);
});
