// Gets past the removal of files by another program.
import type { InlayError } from '../base/errors.js';
import { isMissing } from './changed.js';

/** How often a reader starts again on a dataset that keeps being overwritten, before it gives up. */
export const MOST_RESTARTS = 100;

/**
 * For work that lists files and then opens them: starts it again if one has gone in between, as after an overwrite.
 * A file that is missing twice is missing for another reason.
 */
export async function restarting<T>(work: () => Promise<T>, mayRestart = (_file?: string) => true): Promise<T> {
  for (const missing = new Set<string | undefined>(); ; ) {
    try {
      return await work();
    } catch (error) {
      const { file } = Object(error) as InlayError;
      if (!isMissing(error) || !mayRestart(file) || missing.has(file) || missing.size === MOST_RESTARTS) throw error;
      missing.add(file);
    }
  }
}
