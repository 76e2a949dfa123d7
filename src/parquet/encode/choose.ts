// Chooses how to store a chunk from its data: with a dictionary or not, compressed or not, and in pages of what size.

import { alloc, withScratch } from '../../kernel/memory.js';
import { Encoding, Physical } from '../../metadata/constants.js';
import type { Compressor } from '../codec/codec.js';
import { bitWidth } from '../encoding/bit-width.js';
import {
  buildDictionary,
  type Dictionary,
  extendDictionary,
  guessDistinct,
  mergeDictionary,
  rebuildDictionary,
} from '../encoding/encode/dictionary.js';
import { ENCODERS, plainSize, sliceDense } from '../encoding/encode/values.js';
import { cutPages, joinPages, type PageCut } from './page-cuts.js';
import { dataPage, dictionaryPage, type PageFormat, type PageMaker, pageMaker, withoutCompression } from './pages.js';
import type { ChunkSettings } from './settings.js';
import type { Shredded } from './shred.js';

export interface Choice {
  cuts: PageCut[];
  /** The distinct values, if they were found, whether or not the pages use them. */
  distinct?: Dictionary;
  maker: PageMaker;
}

/** A reader that wants one row takes a page of each column, so pages are short. */
const PAGE_ROWS = 8192;
const PAGE_BYTES = 2 ** 20;
/** Below this, a page's header and index entries begin to count, so short pages are joined. */
const SMALL_PAGE_BYTES = 8192;
const MOST_JOINED = 32;
const DICTIONARY_BYTES = 2 ** 23;
const ASKED_DICTIONARY_BYTES = 2 ** 28;
/** What a dictionary page's header and its mention in the footer take. */
const DICTIONARY_OVERHEAD = 30;
/** Compression that saves less than this share is not worth a reader's time. */
const LEAST_SAVING = 1 / 512;

export function chooseEncoding(column: Shredded, settings: ChunkSettings, compressor: Compressor | undefined): Choice {
  const { pageSize, mostPages = Infinity } = settings;
  let cuts = cutPages(column, pageSize ? column.rows : PAGE_ROWS, pageSize ?? PAGE_BYTES);
  if (cuts.length > mostPages) cuts = joinPages(cuts, Math.ceil(cuts.length / mostPages), Infinity);
  const plain = cuts.reduce((total, cut) => total + cut.plainSize, 0);
  const isAllowed = settings.dictionary !== false;
  const categories = isAllowed && settings.holdsCategories ? categoriesOf(column) : undefined;
  const distinct = categories ?? (isAllowed ? findDictionary(column, plain, settings.dictionary) : undefined);
  const format: PageFormat = { version: settings.pageVersion, compressor, level: settings.level };
  let best = distinct && trial(pageMaker(column, format, Encoding.dictionary, distinct), cuts);
  if (!best || (!settings.dictionary && !categories && plainMayBeSmaller(best, cuts.length, settings))) {
    const level = format.level ?? textLevel(column, settings, plain, compressor);
    const other = trial(pageMaker(column, { version: format.version, compressor, level }, settings.encoding), cuts);
    if (!best || other.stored <= best.stored) best = other;
  }
  const { maker } = best;
  // Wrongly leaving a chunk uncompressed is the costliest mistake, so more pages are sampled first.
  const compress = settings.alwaysCompress || best.shrinks || trial(maker, cuts, CLOSE_STRIDE).shrinks;
  let joined = 1;
  const pageBytes = (best.stored - best.dictionary) / cuts.length;
  // The index entries of a list's pages are longer, by their histograms.
  const small = settings.smallPageBytes ?? (column.leaf.maxRep > 0 ? 2 * SMALL_PAGE_BYTES : SMALL_PAGE_BYTES);
  while (!pageSize && joined < MOST_JOINED && joined * pageBytes < small) joined *= 2;
  return {
    cuts: joined > 1 && cuts.length > 1 ? joinPages(cuts, joined, 4 * PAGE_BYTES) : cuts,
    distinct,
    maker: compress ? maker : withoutCompression(maker),
  };
}

/** The dictionaries that came with the values keep their order and their unused entries. */
function categoriesOf({ dense, given, givenEntries }: Shredded): Dictionary | undefined {
  if (dense.count === 0 || !givenEntries?.count) return undefined;
  return given ? mergeDictionary(given) : extendDictionary(givenEntries, dense);
}

const SHUFFLED_BITS = 4;
const MANY_REPEATS = 16;
const FEW_VALUES = 256;

/**
 * Whether plain values could be smaller than this dictionary encoding. Indices alone always win, so that takes a
 * dictionary page of over an eighth of the chunk.
 */
function plainMayBeSmaller(
  { maker, stored, dictionary, pagesShrink }: Trial,
  pages: number,
  { codec }: ChunkSettings,
): boolean {
  const { entries, ids } = maker.dictionary!;
  const { slots, reps } = maker.column;
  // Snappy shrinks plain values only by runs and cycles. If a page has many repeated values, its dictionary indices
  // would show those too.
  const hasManyRepeats = ids.count / pages >= Math.max(FEW_VALUES, entries.count * MANY_REPEATS);
  const isShuffled = !reps && !pagesShrink && (stored - dictionary) * 8 >= slots * SHUFFLED_BITS;
  return dictionary * 8 > stored && !(codec === 'snappy' && hasManyRepeats && isShuffled);
}

const TEXT_SAMPLE_BYTES = 2 ** 15;

/** The codec's level for text, where a sample of plain text from the middle is smaller with it. */
function textLevel(
  { dense }: Shredded,
  { encoding, pageSize = PAGE_BYTES }: ChunkSettings,
  plain: number,
  compressor?: Compressor,
): number | undefined {
  const isPlainText = dense.physical === Physical.bytes && encoding === Encoding.plain;
  if (compressor?.textLevel === undefined || !isPlainText || plain < 8 * TEXT_SAMPLE_BYTES) return undefined;
  // A page that is shorter than the sample has too few long repeats.
  if (pageSize < TEXT_SAMPLE_BYTES) return undefined;
  const sample = sliceDense(dense, dense.count >> 1, Math.ceil((dense.count * TEXT_SAMPLE_BYTES) / plain));
  return withScratch(() => {
    const raw = alloc(plainSize(sample));
    const size = Math.min(ENCODERS[encoding](sample, raw), 2 * TEXT_SAMPLE_BYTES);
    const packed = alloc(compressor.bound(size));
    const usual = compressor.compress(raw, size, packed);
    return compressor.compress(raw, size, packed, compressor.textLevel) < usual ? compressor.textLevel : undefined;
  });
}

function findDictionary({ dense, given }: Shredded, plain: number, isAsked = false): Dictionary | undefined {
  const { count } = dense;
  if (count === 0) return undefined;
  const entrySize = plain / count;
  const limit = isAsked ? ASKED_DICTIONARY_BYTES : DICTIONARY_BYTES;
  let most = Math.min(count, Math.floor(limit / Math.max(4, entrySize)));
  if (!isAsked) {
    const guess = guessDistinct(dense);
    // Runs make indices cheaper than their width, so this leaves the close cases to a trial.
    most = Math.min(most, Math.floor(count * (1 - bitWidth(guess) / 10 / entrySize)));
    if (guess > most) return undefined;
  }
  const dictionary = given ? rebuildDictionary(given, most) : buildDictionary(dense, most);
  return dictionary && plainSize(dictionary.entries) <= limit ? dictionary : undefined;
}

/** Estimates for a whole chunk. */
interface Trial {
  maker: PageMaker;
  /** Its bytes, and those of them that are the dictionary. */
  stored: number;
  dictionary: number;
  /** Whether compression pays, and whether it does for the data pages alone. */
  shrinks: boolean;
  pagesShrink: boolean;
}

/** A trial encodes one page in this many. */
const STRIDE = 24;
const CLOSE_STRIDE = 6;

const weightOf = (cut: PageCut): number => cut.plainSize + cut.slots / 8;

function trial(maker: PageMaker, cuts: PageCut[], stride = STRIDE): Trial {
  const all = cuts.reduce((total, cut) => total + weightOf(cut), 0);
  const count = Math.ceil(cuts.length / stride);
  let raw = 0;
  let packed = 0;
  let tried = 0;
  // Pages are picked by weight, so that a stretch of nulls does not speak for the values around it.
  for (let i = 0, passed = 0, next = 0.49; i < cuts.length; i++) {
    passed += weightOf(cuts[i]);
    if (passed * count <= next * all) continue;
    while (passed * count > next * all) next++;
    const { header } = dataPage(maker, cuts[i]);
    raw += header.uncompressedSize;
    packed += header.compressedSize;
    tried += weightOf(cuts[i]);
  }
  const pagesShrink = packed < raw;
  const first = dictionaryPage(maker)?.header;
  raw = (raw * all) / tried + (first?.uncompressedSize ?? 0);
  packed = (packed * all) / tried + (first?.compressedSize ?? 0);
  const overhead = first ? DICTIONARY_OVERHEAD : 0;
  const dictionary = first ? Math.min(first.compressedSize, first.uncompressedSize) + overhead : 0;
  const shrinks = raw - packed > raw * LEAST_SAVING;
  return { maker, stored: Math.min(raw, packed) + overhead, dictionary, shrinks, pagesShrink };
}
