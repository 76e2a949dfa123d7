// How the page and `inlay view` talk over HTTP. A question is a POST to ask/NAME, with its arguments as a JSON array.
import type { FailureKind } from './failure.js';

/** Names the server's reader of the source: in the reply to `overview`, and in every later request. */
export const READER_HEADER = 'inlay-reader';

/** Names a download in its reply. A GET of outcome/NAME then tells how it ended. */
export const DOWNLOAD_HEADER = 'inlay-download';

export const FAILURE_STATUS: Record<FailureKind, number> = { outdated: 409, unreachable: 503, refused: 422 };
