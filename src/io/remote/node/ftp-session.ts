import { PassThrough } from 'node:stream';
import { Client, FTPError } from 'basic-ftp';
import { InlayError } from '../../../base/errors.js';
import { onAbort } from '../../abort.js';
import { causeOf, networkFailure, redact, TransientError } from '../failures.js';
import { nameOf, parseUrl, percentDecode } from '../url.js';

export interface FtpAddress {
  name: string;
  /** From the folder where a login starts, as RFC 1738 has it; `%2F` starts it at the root. */
  path: string;
  login: { host: string; port: number; user?: string; password?: string };
}

export function ftpAddressOf(location: string): FtpAddress {
  const url = parseUrl(location);
  const name = nameOf(url);
  const [path, user, password] = [url.pathname.slice(1), url.username, url.password].map(percentDecode);
  // A line break would start another command.
  if (/[\r\n\0]/.test(path + user + password)) {
    throw new InlayError('invalid-option', 'an FTP path or login cannot hold a line break', { file: name });
  }
  const server = { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || 21) };
  return { name, path, login: user ? { ...server, user, password } : server };
}

/** Logs in for one job. FTP has no end to a range but hanging up, so connections are not kept. */
export async function* inSession<T>(
  address: FtpAddress,
  timeout: number,
  signal: AbortSignal | undefined,
  job: (client: Client) => AsyncIterable<T>,
): AsyncGenerator<T> {
  const client = new Client(timeout);
  const forget = onAbort(signal, () => client.close());
  try {
    await client.access(address.login);
    yield* job(client);
  } catch (error) {
    throw ftpError(address, error);
  } finally {
    forget();
    client.close();
  }
}

export async function* retrieve(client: Client, path: string, offset: number): AsyncIterable<Uint8Array> {
  const data = new PassThrough();
  // The stream also ends when the transfer fails; only the server's last word tells which it was.
  const transfer = client.downloadTo(data, path, offset);
  transfer.catch(() => data.destroy());
  try {
    yield* data;
  } catch (error) {
    await transfer;
    throw error;
  }
  await transfer;
}

/** Whether the server does not know the command. */
export function isUnknownCommand(error: unknown): boolean {
  return error instanceof FTPError && [500, 501, 502, 504].includes(error.code);
}

/** FTP has one code for a missing file and a forbidden one. */
export function isNoSuchFile(error: unknown): boolean {
  return error instanceof FTPError && error.code === 550 && !/permission|denied|privilege/i.test(error.message);
}

function ftpError({ name, login }: FtpAddress, error: unknown): InlayError {
  if (error instanceof InlayError) return error;
  const secrets = [login.password ?? ''];
  if (!(error instanceof FTPError)) return networkFailure(name, error, secrets);
  const missing = isNoSuchFile(error);
  const reason = `${missing ? 'no such file' : 'the server refused'} (FTP ${redact(error.message, secrets)})`;
  const cause = causeOf(reason, missing ? { status: error.code, code: 'ENOENT' } : { status: error.code });
  return error.code < 500
    ? new TransientError(name, reason, { cause })
    : new InlayError('io', reason, { file: name, cause });
}
