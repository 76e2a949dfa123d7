// Gives a new file the owner, group and permissions of the files that it replaces.
import * as fs from 'node:fs';
import { hasCode } from './error-code.js';

export type FilePermissions = Pick<fs.Stats, 'uid' | 'gid' | 'mode'>;

/**
 * The mode for a file that gets another group. Any user may then be in the group or among the others, so both get only
 * what both had.
 */
function forAnyGroup(mode: number): number {
  const shared = mode & (mode >> 3) & 0o7;
  return (mode & 0o700) | (shared << 3) | shared;
}

/** What all of the files allow, with the owner and group of the first. */
export function commonAccess(files: readonly FilePermissions[]): FilePermissions | undefined {
  if (files.length === 0) return undefined;
  const [{ uid, gid }] = files;
  const mode = files.reduce((all, file) => all & (file.gid === gid ? file.mode : forAnyGroup(file.mode)), 0o777);
  return { uid, gid, mode };
}

/** Whether the change was made. Only root may give a file away, and some file systems keep no owners or permissions. */
function ifPermitted(change: () => void): boolean {
  try {
    change();
    return true;
  } catch (error) {
    if (hasCode(error, 'EPERM', 'EACCES', 'EINVAL', 'ENOTSUP', 'ENOSYS')) return false;
    throw error;
  }
}

export function grantAccess(descriptor: number, { uid, gid, mode }: FilePermissions): void {
  const own = fs.fstatSync(descriptor);
  const keepsGroup = own.gid === gid || ifPermitted(() => fs.fchownSync(descriptor, -1, gid));
  ifPermitted(() => fs.fchmodSync(descriptor, (keepsGroup ? mode : forAnyGroup(mode)) & 0o777));
  if (own.uid !== uid) ifPermitted(() => fs.fchownSync(descriptor, uid, -1));
}
