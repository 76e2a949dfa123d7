// Checks what a request to `inlay view` asks for. No request can name a file or URL to read, or pass an option.
import type { IncomingMessage } from 'node:http';
import { json } from 'node:stream/consumers';
import {
  DOWNLOAD_FORMATS,
  type Download,
  MOST_EXCERPT_CELLS,
  MOST_TILE_FIELDS,
  MOST_TILE_ROWS,
  type Query,
  type Question,
} from '../viewer/questions.js';

const MOST_QUESTION_BYTES = 2 ** 22;

type Fits = (value: unknown) => boolean;

const isText: Fits = (value) => typeof value === 'string';
const isUpTo =
  (most: number): Fits =>
  (value) =>
    Number.isInteger(value) && (value as number) >= 0 && (value as number) <= most;
const isIndex = isUpTo(Number.MAX_SAFE_INTEGER);
const isListOf =
  (fits: Fits, most = Infinity): Fits =>
  (value) =>
    Array.isArray(value) && value.length <= most && value.every(fits);

function isQuery(value: unknown): boolean {
  const { where, order }: Query = Object(value);
  // The engine checks the keys.
  return isText(where) && Array.isArray(order);
}

function isDownload(value: unknown): boolean {
  const { query, fields, format }: Download = Object(value);
  return isQuery(query) && isListOf(isIndex)(fields) && DOWNLOAD_FORMATS.includes(format);
}

const PARAMETERS: Record<Question | 'download', Fits[]> = {
  overview: [],
  check: [isQuery],
  count: [isText],
  tile: [isQuery, isIndex, isUpTo(MOST_TILE_ROWS), isListOf(isIndex, MOST_TILE_FIELDS)],
  value: [isQuery, isIndex, isIndex],
  excerpt: [isQuery, isIndex, isUpTo(MOST_EXCERPT_CELLS), isListOf(isIndex)],
  profile: [isText, isIndex],
  plan: [isText],
  rowsBefore: [isText, isIndex],
  download: [isDownload],
};

export type RequestName = keyof typeof PARAMETERS;

export const isRequestName = (name: string): name is RequestName => Object.hasOwn(PARAMETERS, name);

/** The arguments in a request's body. Undefined if they are too long, or not what `name` takes. */
export async function readArguments(name: RequestName, request: IncomingMessage): Promise<unknown[] | undefined> {
  if (!(Number(request.headers['content-length']) <= MOST_QUESTION_BYTES)) return undefined;
  const given = await json(request);
  return Array.isArray(given) && PARAMETERS[name].every((fits, i) => fits(given[i])) ? given : undefined;
}
