import { brand } from './brand.js';
import { isError } from './js-kinds.js';
import { functionHint } from './option-hint.js';

export type ErrorCode =
  | 'invalid-file'
  | 'corrupt-data'
  | 'unsupported'
  | 'invalid-value'
  | 'invalid-schema'
  | 'invalid-option'
  | 'limit'
  | 'io'
  | 'aborted'
  | 'internal';

/**
 * Tells apart failures that share a code, for callers inside Inlay. A `recoverable` one gets the advice to run
 * `recover`.
 */
export type ErrorKind =
  'empty-file' | 'not-parquet' | 'no-column' | 'wrong-key' | 'checksum' | 'exposure' | 'recoverable' | 'table';

/** Where a failure happened. `line` and `row` count from 1; `rowGroup` and `page` count from 0, as in the file's metadata. */
export interface Place {
  file?: string;
  /** In a text file. */
  line?: number;
  rowGroup?: number;
  column?: string;
  page?: number;
  row?: number;
}

export interface ErrorDetails extends Place {
  cause?: unknown;
  /** @internal */
  kind?: ErrorKind;
  /** @internal The option whose name begins the reason. */
  option?: string;
}

/** Every failure that Inlay reports. */
export class InlayError extends Error implements Place {
  /** @internal A bundler renames the class. */
  static override readonly name: string = 'InlayError';
  static {
    brand(InlayError, 'InlayError');
  }
  override readonly name: string = 'InlayError';
  readonly code: ErrorCode;
  /** The message without its place. */
  declare readonly reason: string;
  /** @internal */
  declare readonly kind?: ErrorKind;
  /** @internal */
  declare readonly option?: string;
  declare readonly file?: string;
  declare readonly line?: number;
  declare readonly rowGroup?: number;
  declare readonly column?: string;
  declare readonly page?: number;
  declare readonly row?: number;

  constructor(code: ErrorCode, reason: string, details: ErrorDetails = {}) {
    const { cause, kind, option, rowGroup } = details;
    const isRecoverable = kind === 'recoverable' || (code === 'corrupt-data' && rowGroup !== undefined);
    const advice = isRecoverable ? `; ${functionHint('recover')} saves what is intact` : '';
    super(withPlace(reason, details) + advice, cause === undefined ? undefined : { cause });
    // Bun and Safari give every error the line and column of the code that made it.
    for (const name of ['line', 'column']) Reflect.deleteProperty(this, name);
    this.code = code;
    Object.defineProperties(this, { reason: { value: reason }, kind: { value: kind }, option: { value: option } });
    Object.assign(this, placeOf(details));
  }
}

/** The parts of a place that are known. */
export function placeOf({ file, line, rowGroup, column, page, row }: Place): Place {
  const entries = Object.entries({ file, line, rowGroup, column, page, row });
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The details that, with its code and reason, are enough to rebuild the error. */
export function detailsOf(error: InlayError): ErrorDetails {
  return { ...placeOf(error), cause: error.cause, kind: error.kind, option: error.option };
}

export function withPlace(reason: string, { file, line, rowGroup, column, page, row }: Place): string {
  const inside = [
    line !== undefined && `line ${line}`,
    rowGroup !== undefined && `row group ${rowGroup}`,
    column !== undefined && `column ${JSON.stringify(column)}`,
    page !== undefined && `page ${page}`,
    row !== undefined && `row ${row}`,
  ].filter(Boolean);
  const prefix = [file !== undefined && !reason.includes(` ${file}`) && file, inside.join(', ')].filter(Boolean);
  return [...prefix, reason].join(': ');
}

const thrownByCaller = new WeakSet<object>();

/** Marks what the caller's own code threw, so that it reaches the caller as it is. */
export function fromCaller(error: unknown): unknown {
  if (Object(error) === error) thrownByCaller.add(error as object);
  return error;
}

/** Inlay itself throws only objects. */
export function isFromCaller(error: unknown): boolean {
  return Object(error) !== error || thrownByCaller.has(error as object);
}

/**
 * For a `catch` that expects bad input: returns such an error, and rethrows a bug, an abort or an error of the
 * caller's.
 */
export function expectBadInput(thrown: unknown): InlayError {
  const error = asInlayError(thrown, 'corrupt-data');
  if (isFromCaller(thrown) || /^(internal|aborted)$/.test(error.code)) throw thrown;
  return error;
}

/** Engines give an allocation that failed no class or code of its own, so only their words tell it from a bug. */
export function isOutOfMemory(error: unknown): boolean {
  const words = /allocation failed|allocate memory|out of memory|Invalid string length|create a string longer/i;
  return isError(error) && words.test(error.message);
}

function codeOf(error: unknown, ofBadInput: ErrorCode): ErrorCode {
  if (isOutOfMemory(error)) return 'limit';
  const { code, name } = Object(error);
  if (name === 'CompileError') return 'unsupported';
  if (/^(RuntimeError|RangeError|SyntaxError)$/.test(name)) return ofBadInput;
  const isOfSystem = error instanceof DOMException || (typeof code === 'string' && code !== 'ERR_INVALID_ARG_TYPE');
  return isOfSystem ? 'io' : 'internal';
}

/**
 * Gives an error of the engine or the system the code that suits it. Code that parses input names `ofBadInput`, the
 * code for a WebAssembly trap, a read out of range and bad syntax. Elsewhere those are bugs, as a TypeError always is.
 */
export function asInlayError(cause: unknown, ofBadInput: ErrorCode = 'internal'): InlayError {
  if (cause instanceof InlayError) return cause;
  const code = codeOf(cause, ofBadInput);
  return new InlayError(code, code === 'internal' ? `a bug in Inlay: ${cause}` : messageOf(cause), { cause });
}

export const messageOf = (error: unknown): string => (isError(error) ? error.message : String(error));

/** Wraps whatever a caller's own source or stream threw as an `io` error. */
export function ioError(cause: unknown, file?: string): InlayError {
  return cause instanceof InlayError
    ? placed(cause, { file })
    : new InlayError('io', messageOf(cause), { file, cause });
}

function placed(error: InlayError, place: Place): InlayError {
  return new InlayError(error.code, error.reason, { ...place, ...detailsOf(error) });
}

/**
 * Adds a file, column or row to an error. What the error already names is kept. An error from the caller's own code is
 * rethrown unchanged.
 */
export function located(error: unknown, place: Place, ofBadInput?: ErrorCode): InlayError {
  if (isFromCaller(error)) throw error;
  return placed(asInlayError(error, ofBadInput), place);
}

/** For a failure in an encrypted column, where the reason or the cause may quote a value. */
export function withoutValue(error: InlayError): InlayError {
  if (error.code !== 'invalid-value' && error.row === undefined && error.line === undefined) return error;
  const reason = 'a value does not suit its type or options, and is not shown because the data is encrypted';
  return new InlayError(error.code, reason, placeOf(error));
}

export function invalidOption(option: string, complaint: string): InlayError {
  return new InlayError('invalid-option', `${option} ${complaint}`, { option });
}

export function corrupt(reason: string): InlayError {
  return new InlayError('corrupt-data', reason);
}

/** The signal's reason is the cause. */
export function aborted(signal: AbortSignal, file?: string): InlayError {
  return new InlayError('aborted', 'the operation was aborted', { file, cause: signal.reason });
}

export function throwIfAborted(signal: AbortSignal | undefined): void {
  if (signal?.aborted) throw aborted(signal);
}
