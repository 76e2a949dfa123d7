// The storage that only Node has.
import { fileSource, pathOf } from '../../io/node/file-source.js';

export { localSize } from '../../base/node/local-size.js';
export { foldsNames } from '../../io/node/name-folding.js';

import { withoutParentSteps } from '../../io/node/paths.js';
import type { Processes, StorageOptions, Store } from '../../io/store.js';

export { readDescriptor } from '../../io/node/file-source.js';

export async function localStore(_options: StorageOptions): Promise<Store> {
  return {
    open: fileSource,
    create: async (location, options) => (await import('../../io/node/file-sink.js')).fileSink(location, options),
    versionOf: async (location) => (await import('../../io/node/file-sink.js')).versionOfFile(location),
    join: (folder, path) => process.getBuiltinModule('node:path').join(withoutParentSteps(pathOf(folder)), path),
    absolute: (location) => process.getBuiltinModule('node:path').resolve(withoutParentSteps(pathOf(location))),
    list: async (...args) => (await import('../../io/node/folders.js')).listFolder(...args),
    above: async (location) => (await import('../../io/node/folders.js')).foldersAbove(location),
    peek: async (folder, starts) => (await import('../../io/node/folders.js')).peekFolder(folder, starts),
    readText: async (location) => (await import('../../io/node/swap.js')).readTextFile(location),
    swap: async (location, expected, text) =>
      (await import('../../io/node/swap.js')).swapFile(location, expected, text),
    remove: async (locations) => (await import('../../io/node/folders.js')).removeFiles(locations),
    prune: async (folders) => (await import('../../io/node/folders.js')).removeEmptyFolders(folders),
  };
}

export async function localProcesses(): Promise<Processes | undefined> {
  return (await import('../../io/node/processes.js')).processes();
}

export async function ftpStore(options: StorageOptions): Promise<Store> {
  return (await import('../../io/remote/node/ftp.js')).ftpStore(options);
}

/** Whether a worker can read through this thread's descriptors. Deno gives each thread a table of its own. */
export const sharesDescriptors: boolean = !('deno' in process.versions);
