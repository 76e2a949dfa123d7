import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { icebergRead } from 'icebird';
import { digestRows } from '../data/digest.js';

/** icebird reads only through `fetch`, so this one answers from the disk. The table was made in another folder. */
async function fetchFile(table, url, { headers } = {}) {
  const descriptor = openSync(url.replace(/^.*(?=\/(data|metadata)\/)/, table));
  try {
    const [, first = 0, last] = /(\d+)-(\d+)?/.exec(new Headers(headers).get('range')) ?? [];
    const bytes = new Uint8Array(Number(last ?? fstatSync(descriptor).size - 1) + 1 - first);
    readSync(descriptor, bytes, 0, bytes.length, Number(first));
    const response = new Response(bytes, { status: last ? 206 : 200 });
    return Object.assign(response, { arrayBuffer: async () => bytes.buffer });
  } finally {
    closeSync(descriptor);
  }
}

export const readRows = ({ file }) => ({
  run() {
    const table = dirname(dirname(file));
    globalThis.fetch = (...request) => fetchFile(table, ...request);
    return icebergRead({ tableUrl: `file://${table}`, metadataFileName: basename(file) });
  },
  digest: digestRows,
});
