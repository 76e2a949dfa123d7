// The failures that come of another program's changing a file. A reader can get past them by starting again.
import { InlayError } from '../base/errors.js';

/** The system's code for a handle to a file that has been replaced, which NFS also reports by itself. */
const STALE = 'ESTALE';

export function fileChanged(file: string | undefined, reason = 'the file has changed since it was opened'): InlayError {
  return new InlayError('io', reason, { file, cause: Object.assign(new Error(reason), { code: STALE }) });
}

export function fileAppeared(): InlayError {
  return fileChanged(undefined, 'another write has made the file in the meantime; nothing was written');
}

export function fileReplaced(): InlayError {
  return fileChanged(undefined, 'another write has replaced the file in the meantime; nothing was written');
}

export function isFileChanged(error: unknown): boolean {
  return error instanceof InlayError && (error.cause as { code?: string } | undefined)?.code === STALE;
}

export function isMissing(error: unknown): boolean {
  return error instanceof InlayError && (error.cause as { code?: string } | undefined)?.code === 'ENOENT';
}
