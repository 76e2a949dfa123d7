// Verifies each file that a source stands for.

import { listDataset, listGlob } from '../dataset/files/listing.js';
import { isNamedAsData } from '../dataset/files/names.js';
import { isSplit, type SourceInput } from '../dataset/input.js';
import { limitsOf } from '../dataset/options.js';
import { NOT_PARQUET } from '../dataset/read/file.js';
import { accessOf } from '../encryption/options.js';
import { type ErrorCode, type InlayError, located, type Place, placeOf } from '../errors.js';
import { type FileInput, sourceOf } from '../io/sources.js';
import type { Source, Store } from '../io/store.js';
import { storesFor } from '../io/stores.js';
import { FileBytes } from './file-bytes.js';
import { checkVerifyOptions, type VerifyOptions } from './options.js';
import { FileVerifier } from './verify-file.js';

export interface Problem extends Place {
  code: ErrorCode;
  reason: string;
  /** The place and the reason, as one line. */
  message: string;
}

export interface VerifyResult {
  ok: boolean;
  /** What was looked at. */
  files: number;
  rows: number;
  pages: number;
  problems: Problem[];
}

const ADVICE = /; `inlay recover` saves what is intact$/;

function problemOf(error: InlayError): Problem {
  const [reason, message] = [error.reason, error.message].map((text) => text.replace(ADVICE, ''));
  return { code: error.code, ...placeOf(error), reason, message };
}

/** The files of a folder or a glob. Their footers are not asked, as they may be what is damaged. */
async function filesIn(store: Store, location: string, signal: AbortSignal | undefined): Promise<Source[]> {
  if (!store.list || location === '') return [];
  let folder = await listDataset(store, location, signal);
  if (folder.entries.length === 0) folder = (await listGlob(store, location, signal)) ?? folder;
  return folder.entries.map(({ path, size }) => store.open(store.join(folder.location, path), size));
}

export async function verify(input: SourceInput, options: VerifyOptions = {}): Promise<VerifyResult> {
  checkVerifyOptions(options, 'options');
  const { signal, limits, onProgress } = options;
  const access = accessOf(options);
  const storeOf = storesFor(options.storage);
  const result: VerifyResult = { ok: true, files: 0, rows: 0, pages: 0, problems: [] };
  let isOpen = false;

  async function verifyFile(source: Source, isListed: boolean): Promise<void> {
    try {
      isOpen = false;
      const verifier = new FileVerifier(await FileBytes.open(source, limitsOf({ limits }), signal, access));
      isOpen = true;
      await verifier.run(onProgress);
      if (isListed && verifier.problems[0]?.reason === NOT_PARQUET && !isNamedAsData(source.name)) return;
      result.files++;
      result.rows += verifier.rows;
      result.pages += verifier.pages;
      for (const problem of verifier.problems) result.problems.push(problemOf(problem));
    } catch (error) {
      throw located(error, { file: source.name });
    } finally {
      await source.close();
    }
  }

  for (const part of Array.isArray(input) ? input : [input]) {
    const one = (isSplit(part) ? part.file : part) as FileInput;
    try {
      await verifyFile(await sourceOf(one, storeOf), false);
    } catch (failure) {
      if (isOpen || !(typeof one === 'string' || one instanceof URL)) throw failure;
      const listing = filesIn(await storeOf(String(one)), String(one), signal);
      const files = await listing.catch((error) => Promise.reject(error.code === 'unsupported' ? error : failure));
      if (files.length === 0) throw failure;
      for (const source of files) await verifyFile(source, true);
    }
  }
  return { ...result, ok: result.problems.length === 0 };
}
