import { isBytes, isDate } from '../../base/js-kinds.js';
import { anObject, aSignal, aString, expecting, oneOf, optionsOf, wholeNumber } from '../../base/options.js';
import { parseInstant } from './instant.js';

/** Keeps the number of every list element exact. */
export const MAX_COUNT = 1e12;

export interface GenerateOptions {
  /** These three override the config's `<env>`. */
  seed?: string | number;
  count?: number;
  locale?: string;
  /** The clock of `today`, `now`, `birth` and the default window: a Date, or ISO 8601 text. */
  now?: Date | string;
  /** `'2/8'` makes the second of eight parts of the rows. */
  shard?: string;
  /** 1 makes all rows in memory before it gives any. 2, the default, and 3 stream. */
  engine?: 1 | 2 | 3;
  /** Where a config given as text or bytes lies: errors name it, and `src` is relative to it. */
  path?: string;
  /** The contents of files, by `src` as the config writes it, to use in place of the disk. */
  files?: Record<string, string | Uint8Array>;
  /** The folders in which a `src` that starts with `@data/` is looked for, in order. */
  dataPath?: string[];
  /** Threads to use, the calling one included. By default, one for each core. */
  jobs?: number;
  signal?: AbortSignal;
}

export function parseShard(shard: unknown): [part: number, parts: number] | undefined {
  const [part, parts] = (typeof shard === 'string' && /^(\d{1,9})\/(\d{1,9})$/.exec(shard)?.slice(1).map(Number)) || [];
  return part >= 1 && part <= parts ? [part, parts] : undefined;
}

const isContent = (content: unknown): boolean => typeof content === 'string' || isBytes(content);

export function checkOptions(options: GenerateOptions): void {
  optionsOf({
    seed: expecting('text or a number', (seed) => typeof seed === 'string' || Number.isFinite(seed)),
    count: wholeNumber(0, MAX_COUNT),
    locale: aString,
    now: expecting('a date such as 2024-01-31 or 2024-01-31T08:30:00Z', (now) => {
      const text = isDate(now) ? now.toJSON() : now;
      return typeof text === 'string' && parseInstant(text) !== undefined;
    }),
    shard: expecting('I/N with I from 1 to N, as in 2/8', (shard) => parseShard(shard) !== undefined),
    engine: oneOf(1, 2, 3),
    path: aString,
    dataPath: expecting(
      'a list of folders',
      (folders) => Array.isArray(folders) && folders.every((folder) => typeof folder === 'string'),
    ),
    files(files, name) {
      anObject(files, name);
      for (const content of Object.values(files as object))
        expecting('text or bytes for each path', isContent)(content, name);
    },
    jobs: wholeNumber(1),
    signal: aSignal,
  })(options, 'options');
}
