// How the page talks to the Web Worker that reads its files.
import type { FailureKind } from './failure.js';
import type { Download, Question } from './questions.js';

/** A file that was picked or dropped. `path` has the folders that came with it. */
export interface LocalFile {
  path: string;
  file: File;
}

/** Local files, or the URL of a source on the page's own host. */
export type PageSource = LocalFile[] | string;

export interface Secrets {
  /** By the names in `WantedKey`. */
  keys: Map<string, Uint8Array>;
  aadPrefix?: string;
}

export interface WantedKey {
  name: string;
  /** Absent for the footer's key. */
  column?: string;
  isGiven: boolean;
}

export interface Opening {
  /** The keys that the source asked for. */
  keys: WantedKey[];
  /** Why it did not open. */
  error?: string;
}

export type Call =
  { open: PageSource; secrets: Secrets } | { question: Question; given: unknown[] } | { download: Download };

export type ToWorker = { id: number; call: Call } | { id: number; isCancelled: true };

export type FromWorker = { id: number } & (
  | { answer: unknown }
  | { failure: { message: string; kind: FailureKind } }
  | { part: Blob }
);
