// Turns picked or dropped files into sources. A page has no folders, but the engine can list a bucket that is bound to it
// as R2's are. So a dropped folder is given as one, and the engine finds its partitions, summary or table log.
import type { SourceInput, StorageOptions } from '../../../index.js';
import type { LocalFile } from '../worker-protocol.js';

const BUCKET = 'dropped';
export const BUCKET_URL = `r2://${BUCKET}/`;

type ByteRange = { offset: number; length: number } | { suffix: number };

function readOnlyBucket(files: Map<string, File>): object {
  function describe(key: string): object {
    const { size, lastModified } = files.get(key)!;
    return { key, size, etag: String(lastModified), uploaded: new Date(lastModified) };
  }
  return {
    async get(key: string, { range = { offset: 0, length: Infinity } }: { range?: ByteRange } = {}) {
      const file = files.get(key);
      if (!file) return null;
      const part =
        'suffix' in range
          ? file.slice(-range.suffix)
          : file.slice(range.offset, Math.min(file.size, range.offset + range.length));
      return { ...describe(key), arrayBuffer: () => part.arrayBuffer(), text: () => part.text() };
    },
    async list({ prefix, delimiter }: { prefix: string; delimiter?: string }) {
      const objects: object[] = [];
      const folders = new Set<string>();
      for (const key of files.keys()) {
        if (!key.startsWith(prefix)) continue;
        const folderEnd = delimiter ? key.indexOf(delimiter, prefix.length) : -1;
        if (folderEnd < 0) objects.push(describe(key));
        else folders.add(key.slice(0, folderEnd + 1));
      }
      return { objects, delimitedPrefixes: [...folders], truncated: false };
    },
    // The engine knows a bucket by this method.
    createMultipartUpload: () => Promise.reject(new Error('a dropped folder cannot be written to')),
  };
}

/** Each loose file and each folder is one input. `names` are theirs. */
export function inputsOf(files: LocalFile[]): { inputs: SourceInput[]; names: string[]; storage: StorageOptions } {
  const sorted = files.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  const inputs = new Map<SourceInput, string>();
  for (const { path, file } of sorted) {
    const [name, ...below] = path.split('/');
    inputs.set(below.length > 0 ? `${BUCKET_URL}${name}/` : file, name);
  }
  const bucket = readOnlyBucket(new Map(sorted.map(({ path, file }) => [path, file])));
  const storage = { bindings: { [BUCKET]: bucket }, retries: 0 };
  return { inputs: [...inputs.keys()], names: [...inputs.values()], storage };
}
