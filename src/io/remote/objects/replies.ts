// Reads what an object store answers.
import type { InlayError } from '../../../base/errors.js';
import { collect, take } from '../bytes.js';
import { redact } from '../failures.js';
import { type Reply, refusal } from '../http/reply.js';

/** A page of a listing holds a few thousand keys, each of 1 KiB before it is escaped. */
const LONGEST_TEXT = 2 ** 26;

/** What a store says of a request that it refused. The rest of its reply may repeat the request, secrets and all. */
export interface Fault {
  code?: string;
  message?: string;
  /** What the status alone does not tell. */
  kind?: 'transient' | 'throttled' | 'expired';
  /** The store's own time, where its reply has no Date header that we can see. */
  time?: string;
}

export async function readText(reply: Reply): Promise<string> {
  return new TextDecoder().decode(await collect(take(reply.chunks, LONGEST_TEXT)));
}

export function failureOf(file: string, reply: Reply, fault: Fault, secrets: string[], advice?: string): InlayError {
  const said = redact([fault.code, fault.message].filter(Boolean).join(': '), secrets);
  const detail = [said, advice].filter(Boolean).join('; ');
  return refusal(file, reply, detail, fault.kind === 'expired' ? undefined : fault.kind);
}
