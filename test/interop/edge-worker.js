// A Cloudflare Worker. The path of a request names one of these functions, and its body has the argument.
import * as inlay from 'inlay';
import * as arrow from 'inlay/arrow';
import * as generating from 'inlay/generate';
import { orders, useFeatures, useStore } from './runtimes-features.js';

const { convert, open, readMetadata, readRows, write } = inlay;

// The inspector counts the heap and buffers, but not the memories of WebAssembly.
const memories = new Set();
const { Instance, instantiate } = WebAssembly;
WebAssembly.Instance = new Proxy(Instance, {
  construct(_, [module, imports]) {
    memories.add(imports.env?.memory);
    return watched(new Instance(module, imports));
  },
});
WebAssembly.instantiate = async (module, imports) => watched(await instantiate(module, imports));

function watched(instance) {
  for (const value of Object.values(instance.exports)) if (value instanceof WebAssembly.Memory) memories.add(value);
  return instance;
}

const failureOf = (promise) => promise.then(String, ({ code, message }) => `${code}: ${message}`);

const TASKS = {
  features: () => useFeatures(inlay, arrow, generating),

  store: ({ root }, storage) => useStore(inlay, root, storage),

  count: async ({ source, ...options }, storage) => (await readRows(source, { ...options, storage })).length,

  rows: ({ source, ...options }, storage) => readRows(source, { ...options, storage }),

  async dataset(_, storage) {
    const totals = async (source, where) => (await readRows(source, { storage, where })).length;
    const options = { storage, partitionBy: 'city' };
    await write('r2://DATA/orders/', orders(30), options);
    await write('r2://DATA/orders/', orders(3), { ...options, mode: 'append' });
    const appended = [
      await totals('r2://DATA/orders'),
      await totals('r2://DATA/orders/*/*.parquet', { city: 'São Paulo' }),
    ];
    await write('r2://DATA/orders/', orders(2), { ...options, mode: 'overwrite' });
    const { objects } = await storage.bindings.DATA.list({ prefix: 'orders/' });
    return { appended, overwritten: await totals('r2://DATA/orders/'), objects: objects.length };
  },

  async refusals(_, storage) {
    await write('r2://DATA/a.parquet', orders(200_000), { storage, compression: 'none' });
    const dataset = await open('r2://DATA/a.parquet', { storage });
    await write('r2://DATA/a.parquet', orders(200_001), { storage, compression: 'none' });
    return [
      await failureOf(dataset.rows().next()),
      await failureOf(write('r2://DATA/a.parquet', orders(1), { storage, mode: 'create' })),
      await failureOf(readRows('r2://DATA/none.parquet', { storage })),
      await failureOf(readRows('r2://OTHER/a.parquet', { storage })),
      await failureOf(readRows('a.parquet')),
    ];
  },

  async streamRows({ source }, storage) {
    const totals = { rows: 0, ids: 0, letters: 0 };
    for await (const { id, note } of (await open(source, { storage })).rows()) {
      totals.rows++;
      totals.ids += id;
      totals.letters += note.length;
    }
    return totals;
  },

  async streamBatches({ source }, storage) {
    let ids = 0;
    for await (const table of (await open(source, { storage })).batches()) ids += Number(table.column('id').sum());
    return ids;
  },

  async aggregate({ source }, storage) {
    const totals = await (await open(source, { storage })).aggregate({
      values: { ids: { sum: 'id' }, last: { max: 'note' } },
    });
    return Number(totals.toRows()[0].ids);
  },

  async convert({ source, target, ...options }, storage) {
    await convert(source, target, { ...options, storage });
    return target.endsWith('.parquet') ? (await readMetadata(target, { storage })).numRows : null;
  },
};

export default {
  async fetch(request, env) {
    const [, name, key] = new URL(request.url).pathname.split('/');
    if (name === 'put') return Response.json(!!(await env.DATA.put(decodeURIComponent(key), request.body)));
    if (name === 'get') return new Response((await env.DATA.get(key)).body);
    const argument = await request.json();
    await env.PROBE.fetch('http://127.0.0.1/start');
    const result = await TASKS[name](argument, { bindings: env, ...argument.storage });
    const heapAndBuffers = await (await env.PROBE.fetch('http://127.0.0.1/peak')).json();
    const wasm = [...memories].reduce((total, memory) => total + (memory?.buffer.byteLength ?? 0), 0);
    return Response.json({ result, heapAndBuffers, wasm });
  },
};
