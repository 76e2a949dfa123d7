// Azure Blob Storage, against Microsoft's emulator. Microsoft's own client is the other party.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { readRows, toBytes, write } from 'inlay';
import { testObjectStore } from '../storage/object-store-tests.js';
import { failureOf } from '../storage/support.js';
import { startInlay } from '../support/cli.js';
import { ContainerClient, ContainerSASPermissions, startAzurite } from './storage-azurite.js';

const { account, key, endpoint, connectionString, container } = await startAzurite();
const ROWS = [{ n: 1 }];

testObjectStore('az', () => ({ root: `az://box/${randomUUID()}`, storage: { az: { connectionString } } }));

testObjectStore('abfss, with a signature', async () => {
  const permissions = ContainerSASPermissions.parse('rcwdl');
  const sas = new URL(await container.generateSasUrl({ permissions, expiresOn: new Date(Date.now() + 3.6e6) })).search;
  return {
    root: `abfss://box@${account}.dfs.core.windows.net/${randomUUID()}`,
    storage: { az: { account, endpoint, sas } },
  };
});

test("Microsoft's client reads what the command wrote, and the other way round", async () => {
  await container.getBlockBlobClient('città/in.parquet').uploadData(await toBytes(ROWS));
  const env = { ...process.env, AZURE_STORAGE_CONNECTION_STRING: connectionString };
  const args = ['convert', 'az://box/città/in.parquet', '-o', 'az://box/out.parquet', '-H', 'x-ms-access-tier: Cool'];
  const { status, stderr } = await startInlay(args, { env }).ended;
  assert.equal(status, 0, stderr);
  const blob = container.getBlobClient('out.parquet');
  assert.deepEqual(await readRows(await blob.downloadToBuffer()), ROWS);
  assert.equal((await blob.getProperties()).accessTier, 'Cool');
});

test('a public container needs no credentials, and wrong ones show in no error', async () => {
  await new ContainerClient(connectionString, 'public').create({ access: 'container' });
  await write('az://public/d/a.parquet', ROWS, { storage: { az: { account, endpoint, key } } });
  assert.deepEqual(await readRows('az://public/d/', { storage: { az: { endpoint } } }), ROWS);
  for (const wrong of [{ key: btoa('secret') }, { sas: 'sv=2021-12-02&sr=c&sp=r&se=2099-01-01&sig=secret' }])
    await failureOf(
      () => readRows('az://box/out.parquet', { storage: { az: { account, endpoint, ...wrong } } }),
      /access denied/,
    );
});
