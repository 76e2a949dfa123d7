// Lays out an encrypted file.

import { concatBytes } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { ENCRYPTED_MAGIC, MAGIC } from '../../metadata/constants.js';
import { FileCryptoMetaData, type ModuleKey } from '../../metadata/crypto.js';
import { ColumnMetaData, type EncryptionAlgorithm, FileMetaData } from '../../metadata/footer.js';
import { encode } from '../../metadata/thrift-writer.js';
import { FileAssembler, type FileDescription } from '../encode/assembler.js';
import type { ChunkSettings } from '../encode/settings.js';
import { type ColumnKey, columnKeys, keyOf } from './column-keys.js';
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
  private readonly footerKey: ColumnKey;
  private readonly keys: (ColumnKey | undefined)[];
  /** For each leaf, whether some who can read the footer may not read it. */
  private readonly isHidden: boolean[];
  private readonly isCtr: boolean;
  private readonly pageChecksums: boolean;
  private readonly algorithm: EncryptionAlgorithm;
  private readonly fileAad: Uint8Array;

  constructor(
    layout: FileDescription,
    private readonly options: EncryptionOptions,
    partitionBy: string | readonly string[] = [],
  ) {
    const { plaintextFooter = false, storeAadPrefix = true } = options;
    // Readers check a signature by encoding the footer again, so a signed one has no room for a checksum.
    const checksums = layout.checksums !== false && !plaintextFooter;
    super({ ...layout, checkpoints: false, checksums }, plaintextFooter ? MAGIC : ENCRYPTED_MAGIC);
    this.footerKey = keyOf(options.footerKey);
    // A dataset's keys are in the names of its folders, and not in its files.
    const plaintextColumns = options.plaintextColumns?.filter((name) => ![partitionBy].flat().includes(name));
    this.keys = columnKeys(layout.leaves, { ...options, plaintextColumns }, this.footerKey);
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

  private keyAt({ key }: ColumnKey, ...ordinals: number[]): ModuleKey {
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
      throw new InlayError(
        'limit',
        `an encrypted file holds at most ${MOST_ORDINALS} row groups; raise ${optionName('rowGroupSize')}`,
      );
    const key = this.keys[leaf];
    return key && { key: this.keyAt(key, group, leaf), checksums: this.pageChecksums };
  }

  /** Encrypts what the footer and the offset index will say of a row group's chunks. */
  private async encryptMetadata(ordinal: number): Promise<void> {
    const { group, indexes } = this.groups.open(ordinal);
    for (const [leaf, key] of this.keys.entries()) {
      if (!key) continue;
      const cipher = new ModuleCipher(this.keyAt(key, ordinal, leaf));
      const [column, index] = [group.columns[leaf], indexes[leaf]];
      index.offsetIndex &&= concatBytes(await cipher.encrypt(Module.offsetIndex, index.offsetIndex));
      const { path } = this.description.leaves[leaf];
      column.crypto = key === this.footerKey ? { footerKey: {} } : { columnKey: { path, keyMetadata: key.metadata } };
      if (!this.isHidden[leaf]) continue;
      column.encryptedMeta = concatBytes(
        await cipher.encrypt(Module.columnMetadata, encode(ColumnMetaData, column.meta!)),
      );
      column.meta = this.options.plaintextFooter ? bareMetadata(column.meta!) : undefined;
    }
    group.sortingColumns = openOrder(group.sortingColumns, this.isHidden);
    this.groups.set(ordinal, { group, indexes });
  }

  /** The key-values that reveal nothing about an encrypted column. `given` are those that the options name. */
  openKeyValues(
    keyValues: FileDescription['keyValues'],
    given?: FileDescription['keyValues'],
  ): FileDescription['keyValues'] {
    const hidden = this.description.leaves.filter(({ index }) => this.isHidden[index]).map(({ path }) => path[0]);
    return openKeyValues(keyValues, hidden, given);
  }

  /** In place of `finish`. The key-values must have been through `openKeyValues`. */
  async finishEncrypted(keyValues: FileDescription['keyValues']): Promise<Uint8Array[]> {
    const { footerKey, algorithm } = this;
    const { plaintextFooter } = this.options;
    for (let ordinal = 0; ordinal < this.groups.length; ordinal++) await this.encryptMetadata(ordinal);
    const [before, indexes] = this.placeIndexes(keyValues);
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
