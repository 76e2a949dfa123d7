// What the rest of Inlay needs from a place that keeps files. Every failure is an InlayError that names the file.

export interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
  expiration?: Date;
}

export interface Token {
  token: string;
  expiration?: Date;
}

/** A bearer token. A function is called again shortly before the expiration, and when the store refuses its token. */
export type TokenOption = string | (() => string | Token | Promise<string | Token>);

/** Each kind of store has its own, so that no token can reach another. */
export interface ServiceOptions {
  token?: TokenOption | undefined;
  endpoint?: string | undefined;
}

export interface AzureOptions extends ServiceOptions {
  account?: string | undefined;
  key?: string | undefined;
  /** A shared access signature. */
  sas?: string | undefined;
  connectionString?: string | undefined;
}

/** How to reach remote storage. */
export interface StorageOptions {
  /** By name, or in an object under the server that they are for: `https://host`, `s3://bucket` or `s3://`. */
  headers?: Record<string, string | Record<string, string>>;
  /** URLs whose login and query are added to the same URL, or one below it, that comes without them. */
  privateUrls?: readonly string[];
  /** For S3. `'anonymous'` holds for every store. */
  credentials?: Credentials | (() => Credentials | Promise<Credentials>) | 'anonymous';
  /** The name of a profile in the AWS tools' files. */
  profile?: string | undefined;
  /** Google Cloud Storage. */
  gs?: ServiceOptions;
  /** Azure Blob Storage. */
  az?: AzureOptions;
  /** The Hugging Face Hub. */
  hf?: ServiceOptions;
  /** The bytes in each part of an upload. */
  partSize?: number;
  /** A Cloudflare Worker's `env`, whose R2 buckets `r2://NAME/key` refers to. */
  bindings?: object;
  region?: string | undefined;
  endpoint?: string | undefined;
  fetch?: typeof fetch;
  /** Milliseconds that a request may stay silent. */
  timeout?: number;
  retries?: number;
  /** The most requests under way at once. */
  concurrency?: number;
}

/** A file that can be read at any offset. It opens on first use, and again after `close`. */
export interface Source {
  /** For messages: it holds no password or signed query. */
  readonly name: string;
  /** The bytes that could arrive in the time one request takes to start, and so the widest gap worth reading. */
  readonly gap: number;
  /** How much of the file's end to ask for first, where that is not 64 KiB. */
  readonly tailSize?: number;
  /** The file's size and its last `length` bytes (or more, or all of a shorter file), in one round trip. */
  tail(length: number, signal?: AbortSignal): Promise<{ size: number; bytes: Uint8Array }>;
  /** Exactly these bytes, which the caller must not change. */
  read(offset: number, length: number, signal?: AbortSignal): Promise<Uint8Array>;
  /** Frees what `read` gave, unless the source has it too. Nothing may use those bytes afterwards. */
  release?(bytes: Uint8Array): void;
  /** Set where any thread of this process can read the file for itself, without waiting. */
  descriptor?(): number;
  /**
   * Throws `fileChanged` if the file was rewritten in place since it was opened. `read` and `tail` check for themselves.
   * Whoever reads through `descriptor` calls this afterwards, before handing out either the result or a failure.
   */
  checkUnchanged?(): void;
  close(): Promise<void>;
}

/** A file being written from start to end, one call at a time. Nothing shows at the target before `commit`. */
export interface Sink {
  /** Resolves when the sink can take more. The sink may keep `parts`. */
  write(parts: Uint8Array[]): Promise<void>;
  /** Set where `write` is done with its parts when it resolves, so that their memory can be used again. */
  readonly keepsNoParts?: boolean;
  /** Ends the file and lets go of it, but leaves it to `commit` to show it. */
  finishWriting?(): Promise<void>;
  commit(): Promise<void>;
  /** Removes all that was written, and stops a `write` that is under way. It never throws. */
  abort(): Promise<void>;
}

export interface ListedFile {
  /** Below the listed folder, with `/` between parts, not escaped. */
  path: string;
  size: number;
  /** Milliseconds since 1970. */
  modified?: number;
  /** When its contents were made, where a copy or an archive can carry that over from another place. */
  edited?: number;
  /** Milliseconds from its last change until it was listed, by the store's own clock. */
  age?: number;
  /** A string that changes whenever the file does, after the name of its kind and a space. */
  version?: string;
  /** A link on its path leads out of the listed folder. */
  isOutside?: boolean;
  /** The listing went on after it with another request, so it lacks what was added before it in between. */
  endsPage?: boolean;
}

/** Says which paths a listing needs. A store may list others too. */
export type ListFilter = (path: string, isFolder: boolean) => boolean;

/** A folder that holds a file or folder, at any depth. */
export interface Ancestor {
  location: string;
  /** The relative path from this folder, with `/` between parts. */
  path: string;
}

/** The processes that can see this one, and that it can see. */
export interface Processes {
  /** An id that these processes share, and no others have. */
  machine: string;
  pid: number;
  hasExited(pid: number): boolean;
}

export interface Address {
  store: Store;
  location: string;
}

export interface CreateOptions {
  /** The file's partial form starts with a dot, and its folders are made as needed. */
  hidden?: boolean;
  /** Files of other names that this one replaces. Only those who can read all of them may read it. */
  replaces?: readonly string[];
  /** The commit fails if a file of that name has appeared by then. */
  isNew?: boolean;
  /** The commit throws `fileChanged` unless the file still has this version, as `versionOf` gave it. */
  ifVersion?: string;
  signal?: AbortSignal;
}

/** One kind of storage. A location is a path or URL as a user would write it. */
export interface Store {
  /** A `size` known from a listing saves asking for it. */
  open(location: string, size?: number): Source;
  /** The location of `path`, as a listing gives it, inside `folder`. */
  join(folder: string, path: string): string;
  /** Every file below a folder at any depth; none if there is no such folder. */
  list?(folder: string, signal?: AbortSignal, wants?: ListFilter): Promise<ListedFile[]>;
  /** As `list`, but only the files whose paths start so. Set where that saves requests. */
  listStarting?(folder: string, start: string, signal?: AbortSignal): Promise<ListedFile[]>;
  create?(location: string, options?: CreateOptions): Promise<Sink>;
  /** Undefined if there is no such file. Only a store that can make a commit depend on it has this. */
  versionOf?(location: string, signal?: AbortSignal): Promise<string | undefined>;
  /** The folders that a file or folder is in, the nearest first. It need not exist. */
  above?(location: string): Promise<Ancestor[]>;
  /**
   * What is directly in a folder and starts with one of `starts`, or the first 1,000 of it. A folder's path ends in `/`.
   * Nothing, if it may not be listed.
   */
  peek?(folder: string, starts: readonly string[], signal?: AbortSignal): Promise<ListedFile[]>;
  /** A small file as it is now. Undefined if it is not there. */
  readText?(location: string, signal?: AbortSignal): Promise<string | undefined>;
  /**
   * Writes a small file in one step, if it holds `expected`, or is absent as expected. False if not.
   * `onUnanswered` tells that a request for it got no answer, and so may yet arrive.
   */
  swap?(location: string, expected: string | undefined, text: string, onUnanswered?: () => void): Promise<boolean>;
  remove?(locations: string[]): Promise<void>;
  /** Removes those of the folders that are empty, in order. It never throws. */
  prune?(folders: string[]): Promise<void>;
  /** The same location, as a process in another working folder must write it. */
  absolute?(location: string): string;
}
