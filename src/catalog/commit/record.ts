// The commit record: a small file that says how far a write to a dataset has got. docs/commits.md gives its format.
import { InlayError } from '../../base/errors.js';
import { isFileChanged, isMissing } from '../../io/changed.js';
import type { Source, Store } from '../../io/store.js';

const STATES = ['writing', 'committing', 'committed', 'aborted'] as const;
export type CommitState = (typeof STATES)[number];

export interface Owner {
  /** Stands for a set of processes that can see each other's ids. */
  machine?: string;
  pid?: number;
  /** Tells apart the threads and copies of Inlay in one process. */
  instance: string;
}

export interface CommitRecord {
  version: 1;
  state: CommitState;
  owner: Owner;
  /** The writer's clock. It only makes each renewal differ from the last. */
  renewed: number;
  /** Another writer aborted this write, and its owner may not know that yet. */
  fenced?: boolean;
  /**
   * A request to change this record got no answer. The record must stay: if that request arrived after its removal, it
   * would hide the committed files.
   */
  unanswered?: boolean;
  /** Once committed, the files that no longer count. The size tells a later file of the same name from them. */
  removes?: [path: string, size: number][];
}

/** A record as it was read, with the text that a change of it must still find there. */
export interface StoredRecord extends CommitRecord {
  text: string;
}

export const RECORD_PREFIX = '.inlay-commit-';
const RECORD_PATH = /(?:^|\/)\.inlay-commit-([ar][\da-f]{15})$/;
const DATA_PATH = /(?:^|\/)\.?part-\d+-([ar][\da-f]{15})\.parquet(?:\.partial)?$/;
const LONGEST_RECORD = 2 ** 29;

/** An id starts with `r` if its write may replace files, and with `a` if it only adds. */
export function newWriteId(replaces: boolean): string {
  return (replaces ? 'r' : 'a') + crypto.randomUUID().replaceAll('-', '').slice(-15);
}

export const onlyAdds = (id: string): boolean => id[0] === 'a';

export const DATA_PREFIX = 'part-';

export const dataFileName = (number: number, id: string): string =>
  `${DATA_PREFIX}${String(number).padStart(5, '0')}-${id}.parquet`;

/** The id of the write that made a data file, whole or partial, if that was one of Inlay's. */
export const writeOfFile = (path: string): string | undefined => DATA_PATH.exec(path)?.[1];

export const writeOfRecord = (path: string): string | undefined => RECORD_PATH.exec(path)?.[1];

const isRemoval = (item: unknown): boolean =>
  Array.isArray(item) && typeof item[0] === 'string' && typeof item[1] === 'number';

function parseRecord(text: string, file: string): StoredRecord {
  const unknown = "so it is not known which of the dataset's files count";
  let record: Partial<CommitRecord> | null;
  try {
    record = JSON.parse(text);
  } catch (cause) {
    throw new InlayError('invalid-file', `this commit record is not JSON, ${unknown}`, { file, cause });
  }
  const { version, state, owner, removes = [] } = record ?? {};
  if (typeof version === 'number' && version > 1) {
    throw new InlayError('unsupported', `this commit record is from a later version of Inlay, ${unknown}`, { file });
  }
  if (version !== 1 || !STATES.includes(state!) || !owner || !Array.isArray(removes) || !removes.every(isRemoval)) {
    throw new InlayError('invalid-file', `this commit record is damaged, ${unknown}`, { file });
  }
  return { ...(record as CommitRecord), text };
}

/** Undefined if it is gone. */
export async function readRecord(
  store: Store,
  location: string,
  signal?: AbortSignal,
): Promise<StoredRecord | undefined> {
  const text = await (store.readText?.(location, signal) ?? readWhole(store.open(location), signal));
  return text === undefined ? undefined : parseRecord(text, store.open(location).name);
}

/** For stores that can list but not write, such as FTP. */
async function readWhole(source: Source, signal?: AbortSignal): Promise<string | undefined> {
  try {
    return new TextDecoder().decode((await source.tail(LONGEST_RECORD, signal)).bytes);
  } catch (error) {
    if (isMissing(error) || isFileChanged(error)) return undefined;
    throw error;
  } finally {
    await source.close();
  }
}
