// Lays out an encrypted file.

import { concatBytes } from '../bytes.js';
import { InlayError } from '../errors.js';
import { ENCRYPTED_MAGIC, MAGIC } from '../format/constants.js';
import { FileCryptoMetaData, type ModuleKey } from '../format/crypto.js';
import { type ColumnChunk, ColumnMetaData, type EncryptionAlgorithm, FileMetaData } from '../format/footer.js';
import { encode } from '../format/thrift.js';
import { FileAssembler, type FileLayout } from '../write/assembler.js';
import type { ChunkSettings } from '../write/settings.js';
import { columnKeys, type Key, keyOf } from './column-keys.js';
import { type ChunkEncryption, PAGE_GROWTH } from './encrypt-chunk.js';
import { ownBytes } from './keys.js';
import { MOST_ORDINALS, Module, ModuleCipher } from './modules.js';
import type { EncryptionOptions } from './options.js';
import { bareMetadata, openKeyValues, openOrder } from './redact.js';
import { signed } from './signature.js';

const UNIQUE_BYTES = 8;
/** Setting up a page's two ciphers takes as long as passing about 48 KiB through one. */
const SMALL_PAGE_BYTES = 96 * 1024;

export class EncryptedAssembler extends FileAssembler {
  private readonly footerKey: Key;
  private readonly keys: (Key | undefined)[];
  /** For each leaf, whether some who can read the footer may not read it. */
  private readonly isHidden: boolean[];
  private readonly isCtr: boolean;
  private readonly pageChecksums: boolean;
  private readonly algorithm: EncryptionAlgorithm;
  private readonly fileAad: Uint8Array;

  constructor(
    layout: FileLayout,
    private readonly options: EncryptionOptions,
  ) {
    const { plaintextFooter = false, storeAadPrefix = true } = options;
    // Readers check a signature by encoding the footer again, so a signed one has no room for a seal.
    const checksums = layout.checksums !== false && !plaintextFooter;
    super({ ...layout, checkpoints: false, checksums }, plaintextFooter ? MAGIC : ENCRYPTED_MAGIC);
    this.footerKey = keyOf(options.footerKey);
    this.keys = columnKeys(layout.leaves, options, this.footerKey);
    if (this.keys.findLastIndex(Boolean) >= MOST_ORDINALS)
      throw new InlayError('limit', `the format can encrypt only the first ${MOST_ORDINALS} columns of a file`);
    this.isHidden = this.keys.map((key) => key !== undefined && (plaintextFooter || key !== this.footerKey));
    this.isCtr = options.algorithm === 'AES_GCM_CTR_V1';
    this.pageChecksums = this.isCtr && layout.checksums !== false;
    const prefix = ownBytes(options.aadPrefix ?? '');
    const aadFileUnique = crypto.getRandomValues(new Uint8Array(UNIQUE_BYTES));
    const aadPrefix = prefix.length > 0 && storeAadPrefix ? prefix : undefined;
    const aes = { aadPrefix, aadFileUnique, supplyAadPrefix: prefix.length > 0 && !storeAadPrefix };
    this.algorithm = this.isCtr ? { gcmCtr: aes } : { gcm: aes };
    this.fileAad = concatBytes([prefix, aadFileUnique]);
  }

  private keyAt({ key }: Key, ...ordinals: number[]): ModuleKey {
    return { key, fileAad: this.fileAad, ordinals, isCtr: this.isCtr };
  }

  /** The checksums of a page in the clear would be no use, and pages must be few enough to number. */
  settingsFor(settings: ChunkSettings[]): ChunkSettings[] {
    return settings.map((own, leaf) =>
      this.keys[leaf]
        ? {
            ...own,
            checksums: false,
            mostPages: MOST_ORDINALS,
            pageRoom: PAGE_GROWTH,
            smallPageBytes: SMALL_PAGE_BYTES,
          }
        : own,
    );
  }

  /** Undefined for a chunk that stays in the clear. */
  encryptionOf(group: number, leaf: number): ChunkEncryption | undefined {
    if (group >= MOST_ORDINALS)
      throw new InlayError('limit', `an encrypted file holds at most ${MOST_ORDINALS} row groups; raise rowGroupSize`);
    const key = this.keys[leaf];
    return key && { key: this.keyAt(key, group, leaf), checksums: this.pageChecksums };
  }

  private *encryptedChunks(): Generator<[ColumnChunk, ModuleCipher, leaf: number]> {
    for (const [group, { columns }] of this.rowGroups.entries()) {
      for (const [leaf, key] of this.keys.entries())
        if (key) yield [columns.at(leaf)!, new ModuleCipher(this.keyAt(key, group, leaf)), leaf];
    }
  }

  /** In place of `finish`. `given` are the key-values that the options name. */
  async finishEncrypted(keyValues: FileLayout['keyValues'], given?: FileLayout['keyValues']): Promise<Uint8Array[]> {
    const { footerKey, algorithm, isHidden } = this;
    const { leaves } = this.layout;
    const { plaintextFooter } = this.options;
    const indexOf = new Map(this.indexes.map((index) => [index.column, index]));
    for (const [column, cipher, leaf] of this.encryptedChunks()) {
      const index = indexOf.get(column);
      if (index) index.offsetIndex = concatBytes(await cipher.encrypt(Module.offsetIndex, index.offsetIndex!));
      const key = this.keys[leaf]!;
      column.crypto =
        key === footerKey ? { footerKey: {} } : { columnKey: { path: leaves[leaf].path, keyMetadata: key.metadata } };
      if (!isHidden[leaf]) continue;
      column.encryptedMeta = concatBytes(
        await cipher.encrypt(Module.columnMetadata, encode(ColumnMetaData, column.meta!)),
      );
      column.meta = plaintextFooter ? bareMetadata(column.meta!) : undefined;
    }
    for (const group of this.rowGroups) group.sortingColumns = openOrder(group.sortingColumns, isHidden);
    const hidden = leaves.filter(({ index }) => isHidden[index]).map(({ path }) => path[0]);
    const [before, indexes] = this.placeIndexes(openKeyValues(keyValues, hidden, given));
    const cipher = new ModuleCipher(this.keyAt(footerKey));
    const footer = plaintextFooter
      ? await signed(
          cipher,
          encode(FileMetaData, { ...this.metadata(), encryption: algorithm, signingKeyMetadata: footerKey.metadata }),
        )
      : concatBytes([
          encode(FileCryptoMetaData, { algorithm, keyMetadata: footerKey.metadata }),
          ...(await cipher.encrypt(Module.footer, this.footerAfter(indexes))),
        ]);
    return this.end([...before, indexes], footer);
  }
}
