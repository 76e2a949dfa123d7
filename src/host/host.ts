// All that Inlay needs from a JavaScript runtime. The folders node/, browser/ and edge/ implement it, a file for each part.
// Code imports a part as `#host/PART`, and the build picks the folder by the conditions in package.json's `imports`.
import type { Responder } from '../exec/messages.js';
import type { Pool } from '../exec/worker-pool.js';
import type { AwsProfile } from '../io/remote/s3/profile.js';
import type { Transport } from '../io/remote/transport.js';
import type { Spool } from '../io/spool.js';
import type { Processes, StorageOptions, Store } from '../io/store.js';
import type { Pointer } from '../kernel/memory.js';
import type { Deflate, Inflate, InflateAtMost } from '../parquet/codec/library.js';
import type { Aes } from '../parquet/crypto/aes.js';

export interface Host {
  code: {
    /** Whether `new Function` is worth trying. */
    allowsCompiling: () => boolean;
    /** How many values are made without generated code before `new Function` is tried. */
    VALUES_BEFORE_COMPILING: number;
    makeFunction: (parameters: string, body: string) => unknown;
    /** Both take WebAssembly as the build embeds it for this host: as bytes, or on the edge as a compiled module. */
    compileWasm: (embedded: BufferSource) => WebAssembly.Module;
    loadWasm: (embedded: BufferSource) => Promise<WebAssembly.Module>;
    /** A file of the package, loaded without waiting. Undefined where that cannot be done. */
    requireBeside: (path: string) => unknown;
  };

  bytes: {
    fromBase64: (text: string) => Uint8Array<ArrayBuffer>;
    /** Bytes that the caller will overwrite, and that need not be cleared. */
    allocateUnset: (size: number) => Uint8Array;
    readAscii: (start: Pointer, size: number) => string;
    readUtf16: (start: Pointer, units: number) => string;
    writeUtf16: (text: string, start: Pointer) => void;
  };

  /** Sizes are in bytes, and Infinity where the runtime does not tell. */
  memory: {
    /** False where nothing but `heapLimit` is known. The build then leaves out the code that would use the rest. */
    tellsMemory: boolean;
    heapLimit: () => number;
    heapUsed: () => number;
    /** What each full collection since the last call left in the heap. */
    newCollections: () => number[];
    /** A string of more characters than this lies outside the heap. */
    LONGEST_HEAP_TEXT: number;
    machineMemory: () => number;
    isMemoryScarce: boolean;
    /** How much to buffer here, for work that would buffer `bytes` where memory is plentiful. */
    budget: (bytes: number) => number;
    /**
     * Frees buffers now. The collector would leave those that have lived a while until its next full run, by which time
     * a stream has made as many again. Nothing else may hold them.
     */
    free: (buffers: ArrayBufferLike[]) => void;
  };

  codecs: {
    loadGzipDecoder: () => Promise<Inflate>;
    loadRawInflater: () => Promise<InflateAtMost>;
    loadGzipEncoder: () => Promise<Deflate>;
    loadBrotliDecoder: () => Promise<Inflate>;
    loadBrotliEncoder: () => Promise<Deflate>;
  };

  aes: {
    aesOf: (key: Uint8Array) => Aes;
  };

  threads: {
    /** How long the calling thread works before it lets the event loop run. */
    STRETCH_MS: number;
    nextTurn: () => Promise<void>;
    /** The workers that the `jobs` option allows beside the calling thread. */
    workerLimit: (jobs: number | undefined) => number;
    pool: Pool;
    /** Called in a worker, to answer the pool's requests. */
    serve: (responder: Responder) => void;
  };

  files: {
    /** The store for a location that has no scheme. */
    localStore: (options: StorageOptions) => Promise<Store>;
    ftpStore: (options: StorageOptions) => Promise<Store>;
    localProcesses: () => Promise<Processes | undefined>;
    /** Whether names that differ only in case are one file there. */
    foldsNames: (location: string) => boolean;
    /** The size of the file at a path, if that can be told at once, and otherwise 0. */
    localSize: (location: unknown) => number;
    /** Whether a worker can read through this thread's file descriptors. */
    sharesDescriptors: boolean;
    readDescriptor: (descriptor: number, offset: number, size: number, target: Uint8Array, at: number) => void;
  };

  network: {
    transport: Transport;
    /** The default for `storage.concurrency`. */
    MOST_CONNECTIONS: number;
    environment: Record<string, string | undefined>;
    /** Whether the runtime keeps the target of a redirect from us. */
    hidesRedirects: boolean;
    /** Whether a compressed reply to a range looks like a failed connection. */
    refusesEncodedRanges: boolean;
    /** Whether the rules of CORS hold for a request. */
    isCrossOrigin: (url: URL) => boolean;
    /** The clock, in milliseconds, by which the network's speed is measured. */
    waitingTime: () => number;
    md5: (bytes: Uint8Array) => Promise<Uint8Array>;
  };

  /** The logins that the cloud providers' own tools keep on a machine. */
  logins: {
    /** Without a name, the profile that AWS's tools would use. */
    awsProfile: (name: string | undefined) => Promise<AwsProfile | undefined>;
    /** A leading `~` is the home folder. Undefined for a file that is missing or may not be read. */
    readLoginFile: (path: string) => Promise<string | undefined>;
  };

  streams: {
    /** The bytes at a local path that can be read only from start to end. Undefined for any other location. */
    pipeAt: (location: string, signal?: AbortSignal) => AsyncIterable<Uint8Array> | undefined;
    /** Whether what is written to a local path goes out at once, and cannot be taken back. */
    isDevice: (location: string) => boolean;
    /** Whether `lastingSpool` keeps its bytes out of memory. */
    hasTemporaryFiles: boolean;
    /** A spool that keeps all that it is given. */
    lastingSpool: () => Spool;
    gzip: (parts: AsyncGenerator<Uint8Array>, threads: number) => AsyncIterable<Uint8Array>;
  };

  paths: {
    /** Where a path that a generator's config names leads. */
    resolveBeside: (config: string | undefined, path: string | URL) => string;
    readLocalFile: (file: string) => Promise<Uint8Array>;
    isSameFile: (a: string, b: string) => boolean;
  };
}

type Fits<Actual extends Wanted, Wanted> = Actual;

/** Fails to compile if a host does not match the interface. */
export type CheckedHosts = [
  Fits<typeof import('./node/index.js'), Host>,
  Fits<typeof import('./browser/index.js'), Host>,
  Fits<typeof import('./edge/index.js'), Host>,
  // The type checker resolves `#host` to Node's files, so they must offer nothing that the interface lacks.
  Fits<Host, typeof import('./node/index.js')>,
];
