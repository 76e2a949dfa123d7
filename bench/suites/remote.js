import { copyFileSync } from 'node:fs';
import { versions } from '../contenders/index.js';
import { digestRows } from '../data/digest.js';
import { manyFilesInput } from '../data/many-files.js';
import { SHAPES } from '../data/shapes.js';
import { fileInput } from '../jobs.js';

const LATENCY = 50;
const MOST_REQUESTS = { schema: 1, lookup: 4, 'lookup-own': 4 };

async function inlayCalls() {
  const { readRows, readSchema } = await import('inlay');
  return {
    schema: async ({ url }) => (await readSchema(url)).fields.map((field) => field.name),
    lookup: ({ url, id }) => readRows(url, { where: { id } }),
    files: ({ urls }) => readRows(urls),
  };
}

async function hyparquetCalls() {
  const { asyncBufferFromUrl, parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import('hyparquet');
  const { compressors } = await import('hyparquet-compressors');
  const read = async (url, options) =>
    parquetReadObjects({ file: await asyncBufferFromUrl({ url }), compressors, ...options });
  return {
    async schema({ url }) {
      const metadata = await parquetMetadataAsync(await asyncBufferFromUrl({ url }));
      return parquetSchema(metadata).children.map((child) => child.element.name);
    },
    lookup: ({ url, id }) =>
      read(url, { filter: { id: { $eq: BigInt(id) } }, usePageIndex: true, useOffsetIndex: true }),
    files: async ({ urls }) => (await Promise.all(urls.map((url) => read(url)))).flat(),
  };
}

function contendersOf(call, digest = digestRows) {
  const start = (load) => async (input) => {
    const calls = await load();
    return { run: () => calls[call](input), digest };
  };
  return { inlay: start(inlayCalls), hyparquet: start(hyparquetCalls) };
}

let server;

/** Serves the input's file, or Inlay's own rewrite of it, and counts the requests of one call. */
async function served(input, call, context, isRewritten) {
  const name = `${call}${isRewritten ? '-own' : ''}.parquet`;
  const { readTable, write } = await import('inlay');
  if (isRewritten) await write(`${context.folder}/${name}`, await readTable(input.file));
  else copyFileSync(input.file, `${context.folder}/${name}`);
  const remote = { ...input, url: `${server.url}/${name}` };
  server.requests.length = 0;
  await (await inlayCalls())[call](remote);
  return { ...remote, requests: server.requests.length };
}

const lookup = (name, title, isRewritten) => ({
  name,
  title,
  shapes: ['sorted'],
  async input(shape, context) {
    const id = Math.floor(SHAPES[shape].rows * context.scale * ((context.seed * 0.618034) % 1));
    return served(
      { ...(await fileInput(shape, context, { where: `id = ${id}` })), id },
      'lookup',
      context,
      isRewritten,
    );
  },
  contenders: contendersOf('lookup'),
  targets: [{ ratio: 2 }],
});

export default {
  title: 'Over HTTP',
  method: `A server on loopback adds ${LATENCY} ms to each request. Every call starts from the URL alone.`,
  versions: () => versions(['hyparquet']),
  async setUp({ onEnd, folder }) {
    server = await (await import('../../test/support/http-server.js')).startHttpServer({
      root: folder,
      latency: LATENCY,
    });
    onEnd(() => server.close());
  },
  jobs: [
    {
      name: 'schema',
      title: 'The schema',
      shapes: ['sorted'],
      async input(shape, context) {
        const { file, expected } = await fileInput(shape, context, { where: 'id < 5' });
        return served({ file, expected: Object.keys(expected.sample[0]) }, 'schema', context);
      },
      contenders: contendersOf('schema', (names) => names),
    },
    lookup('lookup', "One id in pyarrow's file of 1M sorted rows", false),
    lookup('lookup-own', "One id in Inlay's file of the same rows", true),
    {
      name: 'small-files',
      title: '200 files of 100 rows to row objects',
      shapes: ['mixed'],
      async input(shape, context) {
        const { names, ...input } = await manyFilesInput(shape, context, { name: 'small', count: 200, share: 0.02 });
        return { ...input, urls: names.map((name) => `${server.url}/small/${name}`) };
      },
      contenders: contendersOf('files'),
      targets: [{ ratio: 2 }],
    },
  ],
  checks: (find) =>
    Object.entries(MOST_REQUESTS).flatMap(([job, most]) => {
      const requests = find(job, 'sorted')?.input.requests;
      return requests
        ? { text: `Requests for ${job}: ${requests} (target: at most ${most})`, met: requests <= most }
        : [];
    }),
};
