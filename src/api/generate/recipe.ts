import type { Drawing } from './drawing/drawing.js';
import type { WordList } from './word-lists.js';

/** All that the generated data depends on. It is plain data, so that it can cross to a worker. */
export interface Recipe {
  text: string;
  file?: string;
  seed: string;
  count: number;
  locale: string;
  now: number;
  /** By the offset of the <gen> that reads them. */
  fileValues: Record<number, string[]>;
  /** The column `weight` of those values, by the same offset. All the <gen>s of a `row` have it, if one names it. */
  fileWeights: Record<number, string[]>;
  /** What the `src` of a `pattern` shows, by the same offset. */
  drawings: Record<number, Drawing>;
  /** By locale, a space and path. */
  wordLists: Record<string, WordList>;
}
