// Compare-and-swap for a small local file, with no lock that a dead process could leave held.
//
// Each contender writes a draft, removes the drafts of the others, compares, and renames its own. Of two contenders
// at least one sees the other's draft. Either it removes that draft, or it is too late and reads the new text.
import * as fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMissing } from '../changed.js';
import { ignoreMissing } from '../status.js';
import { hasCode } from './error-code.js';
import { syncFolder } from './file-sink.js';
import { fileError, pathOf } from './file-source.js';
import { removeFiles } from './folders.js';

const MOST_DRAFTS = 20;

export async function readTextFile(location: string): Promise<string | undefined> {
  try {
    return fs.readFileSync(pathOf(location), 'utf8');
  } catch (cause) {
    return ignoreMissing(fileError(cause, location));
  }
}

async function writeDraft(draft: string, text: string): Promise<void> {
  const file = await fs.promises.open(draft, 'wx');
  try {
    // Whoever can read the folder's data must be able to read this too. Some file systems keep no permissions.
    await Promise.allSettled([file.chmod(0o644)]);
    await file.writeFile(text);
    await file.datasync().catch((error) => (hasCode(error, 'EINVAL', 'ENOTSUP') ? undefined : Promise.reject(error)));
  } finally {
    await file.close();
  }
}

export async function swapFile(location: string, expected: string | undefined, text: string): Promise<boolean> {
  const path = pathOf(location);
  const [folder, name] = [dirname(path), basename(path)];
  for (let attempt = 1; ; attempt++) {
    const own = `${name}.${crypto.randomUUID().slice(0, 8)}.partial`;
    try {
      if (expected === undefined) fs.mkdirSync(folder, { recursive: true });
      await writeDraft(join(folder, own), text);
      const others = fs.readdirSync(folder).filter((other) => other.startsWith(`${name}.`) && other !== own);
      await removeFiles(others.map((other) => join(folder, other)));
      if ((await readTextFile(location)) !== expected) {
        await removeFiles([join(folder, own)]);
        return false;
      }
      await fs.promises.rename(join(folder, own), path);
      await syncFolder(folder);
      return true;
    } catch (cause) {
      await Promise.allSettled([fs.promises.unlink(join(folder, own))]);
      const error = fileError(cause, location);
      if (!isMissing(error) || attempt === MOST_DRAFTS) throw error;
      if (expected !== undefined && !fs.existsSync(path)) return false;
      await sleep(attempt * Math.random());
    }
  }
}
