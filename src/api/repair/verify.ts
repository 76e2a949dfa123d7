// Verifies each file that a source stands for.

import {
  corrupt,
  type ErrorCode,
  expectBadInput,
  InlayError,
  located,
  type Place,
  placeOf,
  withPlace,
} from '../../base/errors.js';
import { functionHint } from '../../base/option-hint.js';
import { DatasetContext } from '../../catalog/dataset-file.js';
import { isIcebergMetadata, mayBeTable } from '../../catalog/foreign-tables.js';
import { isSplit, type SourceInput } from '../../catalog/input.js';
import { listDataset, listGlob } from '../../catalog/listing.js';
import { keyOfBytes } from '../../compute/predicate/keys.js';
import { isMissing } from '../../io/changed.js';
import { folderOf, isNamedAsData, pathInside } from '../../io/names.js';
import { restarting } from '../../io/restart.js';
import { type FileInput, openSource } from '../../io/sources.js';
import type { Source, Store } from '../../io/store.js';
import { storesFor } from '../../io/stores.js';
import { chunkRange, type RowGroup, type Statistics } from '../../metadata/footer.js';
import { decryptionOptionsOf } from '../../parquet/crypto/options.js';
import { limitsOf } from '../../scan/options.js';
import { asDamage, FileBytes } from './file-bytes.js';
import { checkVerifyOptions, isPathOrUrl, type VerifyOptions } from './options.js';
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

function problemOf(error: InlayError): Problem {
  return { code: error.code, ...placeOf(error), reason: error.reason, message: withPlace(error.reason, error) };
}

/** The files of a folder or a glob. Their footers are not read here, as they may be what is damaged. */
async function filesIn(store: Store, location: string, signal: AbortSignal | undefined): Promise<[Source, string][]> {
  if (!store.list || location === '') return [];
  let folder = await listDataset(store, location, signal);
  if (folder.entries.length === 0) folder = (await listGlob(store, location, signal)) ?? folder;
  return folder.entries.map(({ path, size }) => {
    const file = store.join(folder.location, path);
    return [store.open(file, size), file];
  });
}

/** A summary may leave statistics out, or move a bound from the deprecated field to the new one. */
function isStatedBy(summarized: Statistics = {}, own: Statistics = {}): boolean {
  const isAmong = (bound: Uint8Array | undefined, ...others: (Uint8Array | undefined)[]): boolean =>
    !bound || others.some((other) => other && keyOfBytes(other) === keyOfBytes(bound));
  return (
    (summarized.nullCount ?? own.nullCount) === own.nullCount &&
    [summarized.min, summarized.signedMin].every((bound) => isAmong(bound, own.min, own.signedMin)) &&
    [summarized.max, summarized.signedMax].every((bound) => isAmong(bound, own.max, own.signedMax))
  );
}

/** Whether a summary says of a file's row groups what the file's own footer says. */
function describes(summarized: RowGroup[], own: RowGroup[]): boolean {
  const chunksOf = (groups: RowGroup[]) =>
    groups.flatMap(({ numRows, columns }) =>
      Array.from(numRows > 0 ? columns : [], ({ meta }) => ({
        outline: JSON.stringify([numRows, meta && [chunkRange(meta), meta.codec, meta.numValues]]),
        statistics: meta?.statistics,
      })),
    );
  const [said, found] = [chunksOf(summarized), chunksOf(own)];
  return (
    said.length === found.length &&
    said.every(
      ({ outline, statistics }, i) => outline === found[i].outline && isStatedBy(statistics, found[i].statistics),
    )
  );
}

export async function verify(input: SourceInput, options: VerifyOptions = {}): Promise<VerifyResult> {
  checkVerifyOptions(options, 'options');
  const { signal, limits, onProgress } = options;
  const decryption = decryptionOptionsOf(options);
  const storeOf = storesFor(options.storage, [input]);
  const result: VerifyResult = { ok: true, files: 0, rows: 0, pages: 0, problems: [] };
  let isOpen = false;

  async function verifyFile(source: Source, isListed: boolean): Promise<FileVerifier | undefined> {
    try {
      isOpen = false;
      const verifier = new FileVerifier(
        await FileBytes.open(source, limitsOf({ limits }), signal, decryption),
        options.jobs,
      );
      isOpen = true;
      await verifier.run(onProgress);
      if (isListed && verifier.problems[0]?.kind === 'not-parquet' && !isNamedAsData(source.name)) return undefined;
      result.files++;
      result.rows += verifier.rows;
      result.pages += verifier.pages;
      for (const problem of verifier.problems) result.problems.push(problemOf(problem));
      return verifier;
    } catch (error) {
      throw located(error, { file: source.name });
    } finally {
      await source.close();
    }
  }

  /** A summary stands for the files that it names. */
  async function verifyNamed({ externalGroups }: FileVerifier, summary: string, location: unknown): Promise<void> {
    for (const [path, groups] of externalGroups) {
      const name = JSON.stringify(path);
      try {
        if (!isPathOrUrl(location))
          throw new InlayError('unsupported', `rows lie in ${name}, which only a path or URL of this file can lead to`);
        const store = await storeOf(String(location));
        const source = store.open(store.join(folderOf(String(location)), pathInside(path, summary)));
        const { file, externalGroups: further } = (await verifyFile(source, false))!;
        if (further.size > 0 || (file && !describes(groups, file.meta.rowGroups)))
          throw corrupt(`${name} is not the file that it describes; run ${functionHint('summarize')} again`);
      } catch (error) {
        const problem = isMissing(error) ? corrupt(`it names ${name}, which is not there`) : asDamage(error);
        result.problems.push(problemOf(located(problem, { file: summary })));
      }
    }
  }

  /** `location` is where the files lie that it may name. */
  async function verifyWithNamed(source: Source, isListed: boolean, location: unknown): Promise<void> {
    const verifier = await verifyFile(source, isListed);
    // The location is a file, so a later failure is no reason to try it as a folder.
    if (verifier) await verifyNamed(verifier, source.name, location).finally(() => (isOpen = true));
  }

  /** Verifies the data files of a table's current state. False if the location is no table that Inlay reads. */
  async function verifyTable(location: string): Promise<boolean> {
    const { openTable } = await import('../../catalog/tables/open.js');
    const context = new DatasetContext(limitsOf({ limits }), undefined, decryption);
    const table = await openTable(await storeOf(location), location, context, { signal, limits });
    for (const { source, deletedRows } of table?.files ?? []) {
      await verifyFile(source, false);
      await deletedRows?.load(signal).catch((error) => result.problems.push(problemOf(asDamage(error))));
    }
    return table !== undefined;
  }

  for (const part of Array.isArray(input) ? input : [input]) {
    const one = (isSplit(part) ? part.file : part) as FileInput;
    if (isPathOrUrl(one) && isIcebergMetadata(String(one)) && (await verifyTable(String(one)))) continue;
    try {
      await verifyWithNamed(await openSource(one, storeOf), false, one);
    } catch (failure) {
      if (isOpen || !isPathOrUrl(one)) throw failure;
      const before = { ...result, problems: [...result.problems] };
      await restarting(
        async () => {
          Object.assign(result, before, { problems: [...before.problems] });
          const listing = filesIn(await storeOf(String(one)), String(one), signal);
          const files = await listing.catch((error) =>
            Promise.reject(expectBadInput(error).code === 'unsupported' ? error : failure),
          );
          if (files.length === 0) throw failure;
          for (const [source, location] of files) await verifyWithNamed(source, true, location);
        },
        (file) => file !== (failure as InlayError).file,
      ).catch(async (error) => {
        if (!mayBeTable(await storeOf(String(one)), String(one), error) || !(await verifyTable(String(one))))
          throw error;
      });
    }
  }
  return { ...result, ok: result.problems.length === 0 };
}
