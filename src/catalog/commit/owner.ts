// Who owns a write, and when that writer is presumed dead. A wrong presumption makes its write fail, but loses no data.
import { localProcesses } from '#host/files';
import type { Owner } from './record.js';
import type { OpenWrite } from './view.js';

/** A writer renews its record this often. */
export const RENEWAL_MS = 10_000;
/** How long a record may go unrenewed. Other writers wait for one that is committing, so that gets less time. */
export const LEASE_MS = { writing: 600_000, committing: 60_000 };

/** The ids of the writes that this instance is still working on. */
export const ownWrites = new Set<string>();

let instance: string | undefined;
let processes: ReturnType<typeof localProcesses> | undefined;

export async function thisOwner(): Promise<Owner> {
  const { machine, pid } = (await (processes ??= localProcesses())) ?? {};
  return { machine, pid, instance: (instance ??= crypto.randomUUID()) };
}

/** Whether the writer is known to have stopped for good. */
export async function hasStopped({ id, record }: OpenWrite): Promise<boolean> {
  const { owner } = record!;
  if (instance && owner.instance === instance) return !ownWrites.has(id);
  const here = await (processes ??= localProcesses());
  return here !== undefined && owner.machine === here.machine && here.hasExited(owner.pid!);
}

export const isSilent = ({ age, record }: OpenWrite): boolean =>
  age > LEASE_MS[record!.state === 'committing' ? 'committing' : 'writing'];
