// Saves the intact rows of a file: finds its layout, inspects every page, and writes what is sound as a new file.

import { isSameFile } from '#host/paths';
import { InlayError, located, throwIfAborted } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { show } from '../../base/show.js';
import { refuseExposure } from '../../file/read/encryption-guards.js';
import { ParquetFile } from '../../file/read/file.js';
import { FileWriter } from '../../file/write/file-writer.js';
import { mayHoldSelfReferences } from '../../file/write/self-references.js';
import { type FileInput, openSource } from '../../io/sources.js';
import type { Source } from '../../io/store.js';
import { storageFor, storesFor } from '../../io/stores.js';
import { isStream } from '../../io/stream-sink.js';
import type { CodecName } from '../../parquet/codec/codec.js';
import { decryptionOptionsOf, expectsEncryption } from '../../parquet/crypto/options.js';
import type { Range } from '../../parquet/decode/segments.js';
import { type FilePlan, planFile } from '../../parquet/encode/plan.js';
import { limitsOf } from '../../scan/options.js';
import { typeEquals } from '../../schema/equals.js';
import { openSink, type Target } from '../write/output.js';
import { asDamage, FileBytes } from './file-bytes.js';
import { inspectChunk } from './inspect-chunk.js';
import { IntactRowReader, rowsOutside } from './intact-rows.js';
import { footerLayout, type LostRows, type RecoveryLayout, type StoredGroup } from './layout.js';
import { checkRecoverOptions, isPathOrUrl, type RecoverOptions } from './options.js';
import type { ChunkInspection } from './place-rows.js';
import { rebuildLayout } from './rebuild.js';

export interface RecoverResult {
  /** Of the new file. */
  rows: number;
  bytes: number;
  /** What showed where the rows lie. */
  basis: RecoveryLayout['basis'];
  /** In order, and none overlaps another. */
  lost: LostRows[];
}

interface InspectedLayout extends RecoveryLayout {
  inspections: { group: StoredGroup; chunks: ChunkInspection[]; kept: Range[] }[];
  keptRows: number;
}

const BLOOM_RATE = 0.01;

export async function recover(input: FileInput, target: Target, options: RecoverOptions = {}): Promise<RecoverResult> {
  checkRecoverOptions(options, 'options');
  checkTarget(target, input, options.like);
  const storage = await storageFor(options.storage ?? {}, [input, options.like, target]);
  const stores = storesFor(storage);
  const settings = {
    limits: limitsOf({ limits: options.limits }),
    signal: options.signal,
    decryption: decryptionOptionsOf(options),
  };
  const source = await openSource(input, stores);
  let sibling: Source | undefined;
  try {
    if (options.like !== undefined) sibling = await openSource(options.like, stores);
    const like = sibling && (await ParquetFile.open(sibling, settings));
    const bytes = await FileBytes.open(source, settings.limits, settings.signal, settings.decryption);
    return await save(bytes, await bestLayout(bytes, like, options), target, { ...options, storage });
  } catch (error) {
    throw located(error, { file: source.name });
  } finally {
    await Promise.all([source.close(), sibling?.close()]);
  }
}

function checkTarget(target: Target, ...inputs: unknown[]): void {
  if (!isPathOrUrl(target) && !isStream(target)) {
    throw new InlayError(
      'invalid-option',
      `the target must be a path, a URL or a writable stream, not ${show(target)}`,
    );
  }
  if (isPathOrUrl(target) && inputs.some((input) => isPathOrUrl(input) && isSameFile(String(input), String(target)))) {
    throw new InlayError(
      'invalid-option',
      'the output is one of the inputs, which recover never changes; name another file',
    );
  }
}

/**
 * A footer without a checksum can be damaged and still parse. So if it leads to lost rows, the layout is also rebuilt
 * without it. The same goes for a footer that leads to no rows, which may belong to a Parquet file stored as a value
 * just before the cut.
 */
async function bestLayout(
  bytes: FileBytes,
  like: ParquetFile | undefined,
  options: RecoverOptions,
): Promise<InspectedLayout> {
  const file = await ParquetFile.open(bytes.source, bytes).catch(asDamage);
  if (file instanceof InlayError) {
    // Only plain pages can be read without a footer.
    if (expectsEncryption(options) || file.code === 'invalid-option' || file.kind === 'wrong-key') throw file;
    const layout = await rebuildLayout(bytes, like);
    if (layout) return inspectLayout(bytes, layout, options);
    const startsWell = String.fromCharCode(...(await bytes.read(0, 4))) === 'PAR1';
    if (file.code === 'limit' || file.code === 'unsupported' || (file.code === 'invalid-file' && !startsWell))
      throw file;
    const advice = `name a sound file with the same columns, with ${optionName('like')}`;
    throw new InlayError('invalid-file', `neither a sound footer nor a checkpoint gives its schema; ${advice}`, {
      cause: file,
    });
  }
  const { decryptor, meta, schema } = file;
  if (decryptor) {
    if (options.encryption) refuseExposure(file, schema.leaves, options.encryption);
    await decryptor.unlock(meta, meta.rowGroups.keys(), schema.leaves);
    const encryption = options.encryption === undefined ? decryptor.sameEncryption(meta, schema.leaves) : undefined;
    return inspectLayout(bytes, { ...footerLayout(file, bytes), encryption }, options);
  }
  const byFooter = await inspectLayout(bytes, footerLayout(file, bytes), options);
  const isSound = file.ownChecksums || (byFooter.lost.length === 0 && file.meta.numRows === file.numRows);
  if (isSound && byFooter.keptRows > 0) return byFooter;
  const other = await rebuildLayout(bytes, like)
    .then((layout) => layout && inspectLayout(bytes, layout, options))
    .catch((error) => void asDamage(error));
  if (!other) return byFooter;
  const hasOtherColumns = other.basis === 'checkpoints' && !typeEquals(other.schema.type, schema.type);
  return other.keptRows > byFooter.keptRows || (byFooter.keptRows === 0 && hasOtherColumns) ? other : byFooter;
}

function lossOf(
  { index: rowGroup, firstRow }: StoredGroup,
  [start, end]: Range,
  error: InlayError,
  column?: string,
): LostRows {
  const { page, reason } = error;
  return { start: firstRow + start, end: firstRow + end, rowGroup, column: error.column ?? column, page, reason };
}

async function inspectLayout(
  bytes: FileBytes,
  layout: RecoveryLayout,
  { onProgress }: RecoverOptions,
): Promise<InspectedLayout> {
  const result: InspectedLayout = { ...layout, lost: [...layout.lost], inspections: [], keptRows: 0 };
  const totalRows = layout.groups.reduce((total, { numRows }) => total + numRows, 0);
  let rows = 0;
  for (const group of layout.groups) {
    const { numRows } = group;
    const chunks: ChunkInspection[] = [];
    const lost: Range[] = [];
    const lose = (range: Range, error: InlayError, column?: string): void => {
      lost.push(range);
      result.lost.push(lossOf(group, range, error, column));
    };
    if (group.hasOpenEnd)
      lose([numRows - 1, numRows], new InlayError('corrupt-data', 'the row may go on past the cut'));
    for (const leaf of layout.schema.leaves) {
      try {
        const inspection = await inspectChunk(bytes, await group.chunk(leaf), leaf, numRows);
        chunks.push(inspection);
        for (const { rows, error } of inspection.lost) lose(rows, error, leaf.name);
      } catch (error) {
        lose([0, numRows], asDamage(error), leaf.name);
        break;
      }
    }
    const kept = rowsOutside(lost, numRows);
    if (kept.length > 0) result.inspections.push({ group, chunks, kept });
    for (const [start, end] of kept) result.keptRows += end - start;
    onProgress?.({ file: bytes.name, stage: 'checking', rows: (rows += numRows), totalRows });
  }
  return result;
}

/** Each column keeps its codec and its bloom filter. */
function planOf(
  { schema, keyValues, sortingColumns, inspections }: InspectedLayout,
  { compression }: RecoverOptions,
): FilePlan {
  const plan = planFile(schema.type, { compression });
  const settings = plan.settings.map((own, leaf) => {
    const chunks = inspections.flatMap((inspection) => inspection.chunks[leaf]?.chunk ?? []);
    const found: CodecName = chunks.find(({ codec }) => codec !== 'none')?.codec ?? 'none';
    const codec = compression ?? (found === 'lz4-hadoop' ? 'lz4' : found);
    return { ...own, codec, bloomRate: chunks.some((chunk) => chunk.hasBloomFilter) ? BLOOM_RATE : undefined };
  });
  // Only rows are saved, so a FILE value that pointed between them must not pass for a reference.
  if (mayHoldSelfReferences(schema.type))
    for (const element of plan.elements) if (element.logical?.file) element.logical = undefined;
  return { ...plan, settings, keyValues, sortingColumns };
}

async function save(
  bytes: FileBytes,
  layout: InspectedLayout,
  target: Target,
  options: RecoverOptions,
): Promise<RecoverResult> {
  const { signal, jobs, onProgress } = options;
  const { lost, basis, keptRows: totalRows } = layout;
  const plan = planOf(layout, options);
  const sink = await openSink(target, options);
  const writer = new FileWriter(sink, plan, { signal, jobs, encryption: options.encryption ?? layout.encryption });
  try {
    let rows = 0;
    for (const { group, chunks, kept } of layout.inspections) {
      const reader = new IntactRowReader(bytes, layout.schema.root, chunks, group.numRows);
      for (const range of kept) {
        for await (const [window, result] of reader.read(range)) {
          if (result instanceof InlayError) lost.push(lossOf(group, window, result));
          else await writer.add(result);
          onProgress?.({ file: bytes.name, stage: 'saving', rows: (rows += window[1] - window[0]), totalRows });
        }
      }
      await writer.flush();
    }
    throwIfAborted(signal);
    return { ...(await writer.close()), basis, lost: withoutOverlaps(lost) };
  } catch (error) {
    await sink.abort();
    throw error;
  } finally {
    await writer.stop();
  }
}

/** Rows that are lost for several reasons are listed under the first, and neighbours with one reason are joined. */
function withoutOverlaps(lost: LostRows[]): LostRows[] {
  const listed: LostRows[] = [];
  for (const range of lost.toSorted((a, b) => a.start - b.start)) {
    const last = listed.at(-1);
    const start = Math.max(range.start, last?.end ?? 0);
    if (range.end !== null && range.end <= start) continue;
    const isSame = last && (['rowGroup', 'column', 'page', 'reason'] as const).every((key) => last[key] === range[key]);
    if (isSame && last.end === start) last.end = range.end;
    else listed.push(JSON.parse(JSON.stringify({ ...range, start })));
  }
  return listed;
}
