import type { Client } from 'basic-ftp';
import { InlayError } from '../../../base/errors.js';
import type { ListedFile, ListFilter, StorageOptions } from '../../store.js';
import { secretsFrom } from '../private-urls.js';
import { RequestScheduler } from '../schedule.js';
import type { StreamingStore } from '../streaming.js';
import { joinUrl } from '../url.js';
import { ftpAddressOf, inSession, isNoSuchFile } from './ftp-session.js';
import { FtpSource } from './ftp-source.js';

// Servers allow few logins from one address.
const CONCURRENCY = 4;
const DEEPEST_FOLDER = 32;

export function ftpStore(options: StorageOptions): StreamingStore {
  const schedule = new RequestScheduler(options, CONCURRENCY);
  const withSecrets = secretsFrom(options);
  return {
    join: joinUrl,
    open: (location, size) => new FtpSource(ftpAddressOf(withSecrets(location)), schedule, size),
    async list(folder, signal, wants = () => true) {
      const address = ftpAddressOf(withSecrets(folder));
      return schedule.run(address.name, signal, async () => {
        const entries: ListedFile[] = [];
        const files = inSession(address, schedule.timeout, signal, async function* (client) {
          if (await enter(client, address.path || '.')) yield* walk(client, await client.pwd(), [], wants);
        });
        for await (const entry of files) entries.push(entry);
        return entries;
      });
    },
  };
}

/** Lists from inside each folder, because servers read the argument of LIST as a pattern or as options. */
async function* walk(client: Client, root: string, parents: string[], wants: ListFilter): AsyncIterable<ListedFile> {
  if (parents.length > DEEPEST_FOLDER) {
    throw new InlayError('limit', `folders nest over ${DEEPEST_FOLDER} deep; does a link lead back to its own folder?`);
  }
  for (const item of await client.list()) {
    if (item.name === '.' || item.name === '..') continue;
    const parts = [...parents, item.name];
    const location = [root.replace(/\/$/, ''), ...parts].join('/');
    const path = parts.join('/');
    const isWanted = item.isSymbolicLink ? wants(path, true) || wants(path, false) : wants(path, item.isDirectory);
    if (!isWanted) continue;
    if (item.isDirectory) await client.cd(location);
    if (item.isDirectory || (item.isSymbolicLink && (await enter(client, location)))) {
      yield* walk(client, root, parts, wants);
    } else {
      // A listing gives the size of a link, not of its file.
      const size = item.isSymbolicLink ? await client.size(location) : item.size;
      yield { path, size, modified: item.modifiedAt?.getTime() };
    }
  }
}

async function enter(client: Client, folder: string): Promise<boolean> {
  try {
    await client.cd(folder);
    return true;
  } catch (error) {
    if (isNoSuchFile(error)) return false;
    throw error;
  }
}
