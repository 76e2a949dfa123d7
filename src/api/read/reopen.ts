// Opens a dataset again after an overwrite has removed its files.

import { InlayError, placeOf } from '../../base/errors.js';
import { isMissing } from '../../io/changed.js';
import { MOST_RESTARTS } from '../../io/restart.js';
import { type Catalog, closeCatalog } from '../../scan/catalog.js';
import { Schema } from '../../schema/schema.js';

export interface Reopener {
  /** The paths and URLs that were opened. */
  sources: readonly string[];
  reopen(): Promise<Catalog>;
  /** The caller may have seen the schema, so the new files must have the same. */
  isSchemaShown: boolean;
}

interface OpenFiles {
  catalog: Catalog;
  files: readonly string[];
  /** Whether rows of these files have been handed out. */
  isPinned: boolean;
  isClosed: boolean;
  restarts: number;
}

const namesIn = ({ files }: Catalog): string[] => files.map(({ name }) => name);
const schemaText = ({ type }: Catalog): string => String(new Schema(type));

/** Resolves once `open` has a newer catalog than `failed`, whose read met `error`. It throws if there can be none. */
export async function replaceCatalog(
  open: OpenFiles,
  reopener: Reopener,
  error: unknown,
  failed: Catalog,
): Promise<void> {
  if (failed !== open.catalog) return;
  if (!open.isPinned && open.restarts++ < MOST_RESTARTS) {
    const next = await reopener.reopen().catch((other) => Promise.reject(isMissing(other) ? error : other));
    const isSame = namesIn(next).join('\0') === open.files.join('\0');
    const fits = !reopener.isSchemaShown || schemaText(next) === schemaText(failed);
    // The old files need no closing: those of a folder are open only while a read is under way.
    if (!isSame && fits && !open.isPinned && !open.isClosed && failed === open.catalog) {
      open.catalog = next;
      open.files = namesIn(next);
    } else await closeCatalog(next);
    if (failed !== open.catalog) return;
    if (isSame) throw error;
  }
  const { reason, cause } = error as InlayError;
  const advice = 'the dataset has changed since it was opened, so open it again';
  throw new InlayError('io', `${reason}; ${advice}`, { ...placeOf(error as InlayError), cause });
}
