// Opens one Parquet file: finds its footer and makes sense of it.

import { corrupt, detailsOf, InlayError, located } from '../../base/errors.js';
import { loadLatePart } from '../../base/late-code.js';
import { checkClaims, checkLimit, type Limits } from '../../base/limits.js';
import { keepEmptySpecimen } from '../../base/v8-tuning.js';
import type { Address, Source } from '../../io/store.js';
import { type FooterChecksums, verifyFooterChecksum } from '../../metadata/checksums.js';
import { ENCRYPTED_MAGIC, MAGIC } from '../../metadata/constants.js';
import {
  type ColumnChunk,
  decodeFooter,
  type FileMetaData,
  FooterSchema,
  type KeyValue,
} from '../../metadata/footer.js';
import { decode } from '../../metadata/thrift.js';
import { Truncated } from '../../metadata/thrift-reader.js';
import type { FileDecryptor } from '../../parquet/crypto/decryptor.js';
import { ALLOW_PLAINTEXT, type DecryptionOptions, expectsEncryption } from '../../parquet/crypto/read-options.js';
import type { Segment } from '../../parquet/decode/segments.js';
import type { Calendar } from '../../parquet/decode/spark-calendar.js';
import type { FileSchema, Leaf } from '../../schema/columns.js';
import { markDurations, statedDurations } from '../../schema/durations.js';
import { fromElements } from '../../schema/from-elements.js';
import { isPlainBinary, markGeoColumns } from '../../schema/geoparquet.js';
import { loadCodeFor } from '../../values/extensions.js';
import { Fetcher } from './fetcher.js';
import { notParquet } from './not-parquet.js';

export interface FileSettings {
  limits: Limits;
  signal?: AbortSignal;
  /** For a file with a path or URL, beside which some of its columns may lie. */
  address?: Address;
  parse?: typeof parseFooter;
  checksums?: boolean;
  decryption?: DecryptionOptions;
}

export interface Footer {
  meta: FileMetaData;
  schema: FileSchema;
}

/** Inlay's key-value entries for a dataset's partition keys, and for the files that a summary describes. */
export const KEYS_ENTRY = 'inlay.partitions';
export const FILES_ENTRY = 'inlay.files';
const SPARK = 'org.apache.spark.';

/** The footer's length and the closing magic number. */
const TRAILER_BYTES = 8;
const MAGIC_BYTES = 4;
/** Enough for the schema of several thousand columns. */
const SCHEMA_BYTES = 2 ** 17;
/** A longer footer takes a second request. A browser uses that wait to fetch the kernel that parses wide footers. */
const WIDE_FOOTER_BYTES = 2 ** 17;

interface Trailer {
  size: number;
  tail: Segment;
  footerStart: number;
  footerSize: number;
  isEncrypted: boolean;
}

async function readTrailer(source: Source, { limits, signal }: FileSettings): Promise<Trailer> {
  const { size, bytes } = await source.tail(source.tailSize ?? 2 ** 16, signal);
  const tail = { offset: size - bytes.length, bytes };
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const magic = size >= MAGIC_BYTES + TRAILER_BYTES ? view.getUint32(bytes.length - MAGIC_BYTES, true) : 0;
  const isEncrypted = magic === ENCRYPTED_MAGIC;
  if (magic !== MAGIC && !isEncrypted) {
    await loadLatePart?.('rareCases');
    throw notParquet(await new Fetcher(source, tail, signal).bytes(0, Math.min(size, MAGIC_BYTES)), source.name);
  }
  const footerSize = view.getUint32(bytes.length - TRAILER_BYTES, true);
  const footerStart = size - TRAILER_BYTES - footerSize;
  if (footerStart < MAGIC_BYTES) throw corrupt(`the footer claims ${footerSize} bytes, in a file of ${size}`);
  checkLimit(limits, 'footerSize', footerSize, "the footer's size");
  return { size, tail, footerStart, footerSize, isEncrypted };
}

function inFooter(cause: unknown, source: Source): InlayError {
  const error = located(cause, { file: source.name }, 'corrupt-data');
  if (error.code !== 'corrupt-data') return error;
  return new InlayError(error.code, error.reason, { ...detailsOf(error), kind: 'recoverable' });
}

/** Reads no more of the footer than the schema takes. */
export async function readFileSchema(source: Source, settings: FileSettings): Promise<FileSchema> {
  try {
    const { tail, footerStart, footerSize, isEncrypted } = await readTrailer(source, settings);
    // It takes the whole footer to decrypt it, or to check a signature.
    if (isEncrypted || settings.decryption?.keys || expectsEncryption(settings.decryption))
      return (await ParquetFile.open(source, settings)).schema;
    const fetcher = new Fetcher(source, tail, settings.signal);
    for (let wanted = Math.max(SCHEMA_BYTES, source.gap); ; wanted *= 8) {
      const bytes = await fetcher.bytes(footerStart, Math.min(wanted, footerSize));
      if (bytes.length === footerSize && settings.checksums !== false) verifyFooterChecksum(bytes);
      try {
        const { schema } = decode(FooterSchema, bytes);
        // Only the key-values, at the footer's end, tell whether a column of bytes is a geometry.
        if (!schema.some(isPlainBinary)) return fromElements(schema, settings.limits);
        const whole = bytes.length === footerSize ? bytes : await fetcher.bytes(footerStart, footerSize);
        return parseFooter(whole, settings.limits).schema;
      } catch (error) {
        if (!(error instanceof Truncated) || wanted >= footerSize) throw error;
      }
    }
  } catch (error) {
    throw inFooter(error, source);
  }
}

export function keyValuesOf(pairs: KeyValue[] = []): Record<string, string> {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true });
  return Object.fromEntries(pairs.map(({ key, value }) => [key, decoder.decode(value)]));
}

/** The entries that still hold for a file's rows once they are read: not those about its folder or its calendar. */
export function carriedKeyValues(keyValues: Readonly<Record<string, string>>): Record<string, string> {
  const own = [KEYS_ENTRY, FILES_ENTRY, ...['legacyDateTime', 'legacyINT96', 'timeZone'].map((key) => SPARK + key)];
  if (legacyKinds(keyValues).length > 0) own.push(`${SPARK}version`);
  return Object.fromEntries(Object.entries(keyValues).filter(([key]) => !own.includes(key)));
}

/** The types that Spark wrote in the Julian calendar: because it was told to, or because that version always did. */
function legacyKinds(keyValues: Readonly<Record<string, string>>): string[] {
  const version = keyValues[`${SPARK}version`];
  const isLegacy = (versions: RegExp, key: string): boolean => versions.test(version) || SPARK + key in keyValues;
  return [
    ...(isLegacy(/^[0-2]\./, 'legacyDateTime') ? ['date', 'timestamp'] : []),
    ...(isLegacy(/^([0-2]|3\.0)\./, 'legacyINT96') ? ['int96'] : []),
  ];
}

export function parseFooter(bytes: Uint8Array, limits: Limits): Footer {
  const meta = decodeFooter(bytes);
  const schema = fromElements(meta.schema, limits);
  markGeoColumns(schema.type, meta);
  markDurations(schema.type, statedDurations(meta, schema));
  return { meta, schema };
}

let Decryptor: typeof FileDecryptor | undefined;
const loadDecryptor = async () => (Decryptor ??= (await import('../../parquet/crypto/decryptor.js')).FileDecryptor);

export class ParquetFile {
  readonly name: string;
  /** Set where the footer is Inlay's own, and was checked. */
  ownChecksums?: FooterChecksums;
  /** Set for an encrypted file. */
  decryptor?: FileDecryptor;
  readonly meta: FileMetaData;
  /** Set where dates and timestamps are stored in another calendar. */
  calendar: Calendar | undefined;
  readonly schema: FileSchema;
  /** The first row of each group, then the number of rows. The footer's own count is not trusted: some are wrong. */
  readonly groupStarts: number[] = [0];

  constructor(
    readonly source: Source,
    readonly trailer: Trailer,
    { meta, schema }: Footer,
    readonly address?: Address,
  ) {
    this.name = source.name;
    this.meta = meta;
    this.schema = schema;
    for (const [index, { numRows, columns }] of meta.rowGroups.entries()) {
      if (numRows < 0 || !Number.isSafeInteger(this.numRows + numRows))
        throw corrupt(`row group ${index} claims ${numRows} rows`);
      if (columns.length !== this.schema.leaves.length && numRows > 0) {
        throw corrupt(`row group ${index} has ${columns.length} columns, and the schema ${this.schema.leaves.length}`);
      }
      this.groupStarts.push(this.numRows + numRows);
    }
  }

  static async open(source: Source, settings: FileSettings): Promise<ParquetFile> {
    try {
      const trailer = await readTrailer(source, settings);
      let [footer] = await Promise.all([
        new Fetcher(source, trailer.tail, settings.signal).bytes(trailer.footerStart, trailer.footerSize),
        trailer.footerSize > WIDE_FOOTER_BYTES && loadLatePart?.('wideFooters'),
      ]);
      const { parse = parseFooter, limits, address, decryption } = settings;
      let decryptor: FileDecryptor | undefined;
      if (trailer.isEncrypted)
        [decryptor, footer] = await (await loadDecryptor()).ofEncryptedFooter(source.name, footer, decryption);
      const ownChecksums = settings.checksums === false ? undefined : verifyFooterChecksum(footer);
      const file = new ParquetFile(source, trailer, parse(footer, limits), address);
      keepEmptySpecimen(ParquetFile, source, trailer, file);
      keepEmptySpecimen(Fetcher, source, trailer.tail);
      file.ownChecksums = ownChecksums;
      if (file.meta.encryption)
        decryptor ??= await (await loadDecryptor()).ofSignedFooter(source.name, footer, file.meta, decryption);
      file.decryptor = decryptor;
      if (decryption && expectsEncryption(decryption)) await file.authenticate(decryption);
      // `count` trusts the footer's number of rows, so an absurd one is refused here. A summary's rows lie in other
      // files.
      if (file.numRows > trailer.size && !file.meta.rowGroups[0].columns.at(0)?.filePath)
        checkClaims(limits, file.numRows, 0, trailer.size);
      const spark = file.meta.keyValues?.filter(({ key }) => key.startsWith(SPARK) && !key.endsWith('metadata'));
      const said = spark?.length ? keyValuesOf(spark) : undefined;
      const kinds = said ? legacyKinds(said) : [];
      if (kinds.length > 0)
        file.calendar = new (await import('../../parquet/decode/spark-calendar.js')).Calendar(
          kinds,
          said![`${SPARK}timeZone`],
        );
      await loadCodeFor(file.schema.type);
      return file;
    } catch (error) {
      throw inFooter(error, source);
    }
  }

  /** Throws unless the file is encrypted, and these keys show its footer to be genuine. */
  async authenticate(decryption: DecryptionOptions): Promise<void> {
    try {
      if (!this.decryptor) {
        const given = decryption.keys ? 'keys were' : 'an AAD prefix was';
        throw new InlayError('invalid-file', `the file is not encrypted, though ${given} given; ${ALLOW_PLAINTEXT}`);
      }
      this.decryptor.adopt(decryption);
      await this.decryptor.authenticate();
    } catch (error) {
      throw located(error, { file: this.name });
    }
  }

  /** Whether the request for the footer fetched the whole file. */
  get isInMemory(): boolean {
    return this.trailer.tail.offset === 0;
  }

  get numRows(): number {
    return this.groupStarts.at(-1)!;
  }

  get keyValues(): Record<string, string> {
    return keyValuesOf(this.meta.keyValues);
  }

  /** The key-value entries that may be copied into another file, without any that would reveal encrypted columns. */
  get sharableKeyValues(): Readonly<Record<string, string>> {
    return this.decryptor?.sharable(this.keyValues) ?? this.keyValues;
  }

  chunkOf(group: number, leaf: Leaf, isBrief = false): ColumnChunk {
    const chunk = this.meta.rowGroups[group].columns.at(leaf.index, isBrief && !this.calendar)!;
    if (chunk.encryptedMeta) chunk.meta = this.decryptor?.chunkAt(group, leaf)?.meta ?? chunk.meta;
    // The indexes of a chunk that lies in another file are not looked for, there or here.
    if (chunk.filePath) {
      chunk.offsetIndexOffset = chunk.columnIndexOffset = undefined;
      if (chunk.meta) chunk.meta.bloomFilterOffset = undefined;
    }
    return this.calendar ? this.calendar.withSoundBounds(leaf, chunk) : chunk;
  }

  /** For one scan. */
  fetcher(signal: AbortSignal | undefined): Fetcher {
    const { tail, footerStart } = this.trailer;
    return new Fetcher(this.source, tail, signal, Number(footerStart < tail.offset));
  }
}
