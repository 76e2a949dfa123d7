// Microsoft's emulator of Azure Blob Storage, and Microsoft's own client.
import { randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { temporaryFolder } from '../support/cli.js';
import { toolSet } from './bundlers-tools.js';
import { currentNode, startServer } from './runtimes-tools.js';

const { modules, toolPath } = toolSet('azurite', { azurite: '3.37.0', '@azure/storage-blob': '12.34.0' });
export const { ContainerClient, ContainerSASPermissions } = createRequire(modules())('@azure/storage-blob');

/** It has one container, `box`. */
export async function startAzurite() {
  const account = 'inlay';
  const key = randomBytes(64).toString('base64');
  const flags = ['--disableTelemetry', '--inMemoryPersistence', '--skipApiVersionCheck', '--silent'];
  const azurite = [currentNode(), toolPath('azurite-blob'), '--blobHost', '127.0.0.1', '--blobPort', '0', ...flags];
  const { url } = await startServer(temporaryFolder(), 'env', `AZURITE_ACCOUNTS=${account}:${key}`, ...azurite);
  const endpoint = `${url}/${account}`;
  const connectionString = `DefaultEndpointsProtocol=http;AccountName=${account};AccountKey=${key};BlobEndpoint=${endpoint}`;
  const container = new ContainerClient(connectionString, 'box');
  await container.create();
  return { account, key, endpoint, connectionString, container };
}
