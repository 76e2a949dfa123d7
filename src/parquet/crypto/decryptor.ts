// Opens an encrypted file's footer, and the metadata and indexes of its chunks as they are needed.

import { concatBytes } from '../../base/bytes.js';
import { corrupt, expectBadInput, InlayError, located } from '../../base/errors.js';
import { optionName } from '../../base/option-hint.js';
import { FileCryptoMetaData, type ModuleKey } from '../../metadata/crypto.js';
import {
  type ColumnChunk,
  ColumnMetaData,
  type EncryptionAlgorithm,
  type FileMetaData,
} from '../../metadata/footer.js';
import { BloomFilterHeader } from '../../metadata/indexes.js';
import { decode } from '../../metadata/thrift.js';
import { ThriftReader } from '../../metadata/thrift-reader.js';
import type { Leaf } from '../../schema/columns.js';
import { keyName, missingKey, ownBytes, withKey } from './keys.js';
import { LENGTH_BYTES, Module, ModuleCipher, moduleSize, wasChanged } from './modules.js';
import {
  ALLOW_PLAINTEXT,
  type DecryptionOptions,
  decryptionOptionsOf,
  type EncryptionKey,
  type EncryptionOptions,
  textOrBytes,
} from './options.js';
import { withoutExtents } from './redact.js';
import { isSignedBy } from './signature.js';

/** What `readMetadata` says of an encrypted file. */
export interface EncryptionMetadata {
  algorithm: 'AES_GCM_V1' | 'AES_GCM_CTR_V1';
  /** A plaintext footer is `verified` if its key was at hand to check its signature. */
  footer: 'encrypted' | 'verified' | 'unverified';
  footerKeyMetadata?: Uint8Array;
  /** Where the file stores it. */
  aadPrefix?: Uint8Array;
}

interface Unlocked {
  key: ModuleKey;
  meta?: ColumnMetaData;
}

export class FileDecryptor {
  private footerKey: Uint8Array | undefined;
  private knownAad: Uint8Array | undefined;
  /** A plaintext footer, with its signature. */
  private signedFooter: Uint8Array | undefined;
  private readonly unlocked = new Map<string, Unlocked>();

  private constructor(
    private readonly file: string,
    private readonly algorithm: EncryptionAlgorithm,
    private readonly keyMetadata: Uint8Array | undefined,
    private decryption: DecryptionOptions,
  ) {
    if (!algorithm.gcm && !algorithm.gcmCtr)
      throw new InlayError('unsupported', 'the file is encrypted by an algorithm that is not supported');
  }

  /** Also gives the footer in the clear. */
  static async ofEncryptedFooter(
    file: string,
    bytes: Uint8Array,
    decryption: DecryptionOptions = {},
  ): Promise<[FileDecryptor, Uint8Array]> {
    const reader = new ThriftReader(bytes);
    const { algorithm, keyMetadata } = FileCryptoMetaData.read(reader);
    const decryptor = new FileDecryptor(file, algorithm, keyMetadata, decryption);
    const footer = await withKey(decryption, keyMetadata, { file }, 'the footer does not decrypt', async (key) => {
      decryptor.footerKey = key;
      return new ModuleCipher(decryptor.keyAt(key, [])).decrypt(Module.footer, bytes.subarray(reader.at));
    });
    if (!footer) throw missingKey('the file', keyMetadata, decryption);
    return [decryptor, footer];
  }

  static async ofSignedFooter(
    file: string,
    bytes: Uint8Array,
    { encryption, signingKeyMetadata }: FileMetaData,
    decryption: DecryptionOptions = {},
  ): Promise<FileDecryptor> {
    const decryptor = new FileDecryptor(file, encryption!, signingKeyMetadata, decryption);
    decryptor.signedFooter = bytes;
    await decryptor.verifySignature();
    return decryptor;
  }

  private async verifySignature(): Promise<void> {
    const { decryption, keyMetadata, file, signedFooter } = this;
    this.footerKey ??= await withKey(
      decryption,
      keyMetadata,
      { file },
      'the footer does not match its signature',
      async (key) => ((await isSignedBy(new ModuleCipher(this.keyAt(key, [])), signedFooter!)) ? key : undefined),
    );
  }

  /** Throws unless the footer's key has shown the footer to be genuine. */
  async authenticate(): Promise<void> {
    await this.verifySignature();
    // A prefix that comes after the footer was opened has yet to be compared with the file's.
    if (this.footerKey) return void this.keyAt(this.footerKey, []);
    const reason = `the footer's signature cannot be checked, as keys does not give ${keyName(this.keyMetadata)}`;
    throw new InlayError('invalid-option', `${reason}; ${ALLOW_PLAINTEXT}`);
  }

  private fileAad(): Uint8Array {
    const {
      aadPrefix: stored,
      aadFileUnique = new Uint8Array(0),
      supplyAadPrefix,
    } = this.algorithm.gcm ?? this.algorithm.gcmCtr!;
    const { aadPrefix } = this.decryption;
    const option = typeof aadPrefix === 'function' ? aadPrefix(this.file) : aadPrefix;
    if (option !== undefined) textOrBytes(option, 'what aadPrefix gives');
    const given = option === undefined ? undefined : ownBytes(option);
    if (supplyAadPrefix && !given)
      throw new InlayError('invalid-option', `the file does not store its AAD prefix: give ${optionName('aadPrefix')}`);
    if (!supplyAadPrefix && given && String(given) !== String(stored ?? ''))
      throw new InlayError(
        'invalid-file',
        `the file was encrypted with ${stored ? 'another' : 'no'} AAD prefix, and not the one given`,
      );
    return concatBytes([given ?? stored ?? new Uint8Array(0), aadFileUnique]);
  }

  private keyAt(key: Uint8Array, ordinals: number[]): ModuleKey {
    return { key, fileAad: (this.knownAad ??= this.fileAad()), ordinals, isCtr: !this.algorithm.gcm };
  }

  /** Switches to the keys that a read of the open file was given. */
  adopt(options: DecryptionOptions): void {
    const { keys = this.decryption.keys, aadPrefix = this.decryption.aadPrefix } = options;
    if (aadPrefix !== this.decryption.aadPrefix) this.knownAad = undefined;
    else if (keys === this.decryption.keys) return;
    this.decryption = decryptionOptionsOf({ keys, aadPrefix });
  }

  /** Gets the keys of some chunks. With `isOptional`, one whose key is not at hand stays locked. */
  async unlock(
    meta: FileMetaData,
    groups: Iterable<number>,
    leaves: readonly Leaf[],
    isOptional = false,
  ): Promise<void> {
    await this.verifySignature().catch((error) => Promise.reject(located(error, { file: this.file })));
    for (const group of groups) {
      const { columns, ordinal = group } = meta.rowGroups[group];
      const unlocking = leaves.map(async ({ index, name }) => {
        try {
          const id = `${group} ${index}`;
          const chunk = this.unlocked.has(id) ? undefined : columns.at(index);
          if (chunk?.crypto) this.unlocked.set(id, await this.unlockChunk(chunk, [ordinal, index], name));
        } catch (error) {
          if (isOptional && expectBadInput(error).code === 'invalid-option') return;
          throw located(error, { file: this.file, column: name }, 'corrupt-data');
        }
      });
      await Promise.all(unlocking);
    }
  }

  private async unlockChunk(
    { crypto, encryptedMeta }: ColumnChunk,
    ordinals: number[],
    column: string,
  ): Promise<Unlocked> {
    const attempt = async (bytes: Uint8Array): Promise<Unlocked | undefined> => {
      const key = this.keyAt(bytes, ordinals);
      if (!encryptedMeta) return { key };
      const plain = await new ModuleCipher(key).decrypt(Module.columnMetadata, encryptedMeta);
      return plain && { key, meta: decode(ColumnMetaData, plain) };
    };
    const { decryption, file, footerKey } = this;
    const { columnKey } = crypto!;
    const unlocked = columnKey
      ? await withKey(decryption, columnKey.keyMetadata, { file, column }, 'the column does not decrypt', attempt)
      : footerKey && (await attempt(footerKey));
    if (unlocked) return unlocked;
    if (!columnKey && footerKey) throw wasChanged("the column's metadata");
    throw missingKey('the column', columnKey ? columnKey.keyMetadata : this.keyMetadata, decryption);
  }

  /** Undefined for a chunk that is plain or locked. */
  chunkAt(group: number, leaf: Leaf): Unlocked | undefined {
    return this.unlocked.get(`${group} ${leaf.index}`);
  }

  async index(key: ModuleKey, type: 'columnIndex' | 'offsetIndex', module: Uint8Array): Promise<Uint8Array> {
    const plain = await new ModuleCipher(key).decrypt(Module[type], module);
    if (!plain) throw wasChanged('the page index');
    return plain;
  }

  /** Decrypts a bloom filter's header and bitset. One tag covers the whole bitset, so it cannot be read in part. */
  async bloomFilter(
    key: ModuleKey,
    { bloomFilterOffset: offset = 0, bloomFilterLength: length = 0 }: ColumnMetaData,
    end: number,
    fetch: (offset: number, length: number) => Promise<Uint8Array>,
  ): Promise<Uint8Array> {
    const inside = (start: number, size: number): Promise<Uint8Array> => {
      if (start < 4 || start + size > end) throw corrupt('the bloom filter lies outside the file');
      return fetch(start, size);
    };
    const whole = length > 0 ? await inside(offset, length) : undefined;
    const read = (at: number, size: number) => whole?.subarray(at, at + size) ?? inside(offset + at, size);
    const parts: Uint8Array[] = [];
    let at = 0;
    for (const type of [Module.bloomHeader, Module.bloomBits]) {
      const module = await read(at, moduleSize(await read(at, LENGTH_BYTES)));
      const plain = await new ModuleCipher(key).decrypt(type, module);
      if (!plain) throw wasChanged('the bloom filter');
      parts.push(plain);
      at += module.length;
    }
    // parquet-java pads the header before it encrypts it.
    const reader = new ThriftReader(parts[0]);
    BloomFilterHeader.read(reader);
    return concatBytes([parts[0].subarray(0, reader.at), parts[1]]);
  }

  /** The options that encrypt another file as this one is, whose chunks must be unlocked. */
  sameEncryption({ rowGroups }: FileMetaData, leaves: readonly Leaf[]): EncryptionOptions {
    const { footerKey, keyMetadata, knownAad, algorithm } = this;
    if (!footerKey) throw missingKey("the footer's signature", keyMetadata, this.decryption);
    const columns = new Map<string, EncryptionKey | true>();
    for (const [id, { key }] of this.unlocked) {
      const [group, leaf] = id.split(' ').map(Number);
      const { columnKey } = rowGroups[group].columns.at(leaf)!.crypto!;
      columns.set(leaves[leaf].name, !columnKey || { key: key.key, metadata: columnKey.keyMetadata });
    }
    const { aadFileUnique, supplyAadPrefix } = algorithm.gcm ?? algorithm.gcmCtr!;
    return {
      footerKey: { key: footerKey, metadata: keyMetadata },
      columns: columns.size > 0 ? Object.fromEntries(columns) : undefined,
      plaintextFooter: this.signedFooter !== undefined,
      algorithm: this.describe().algorithm,
      aadPrefix: knownAad!.subarray(0, knownAad!.length - (aadFileUnique?.length ?? 0)),
      storeAadPrefix: !supplyAadPrefix,
    };
  }

  readonly sharable = withoutExtents;

  describe(): EncryptionMetadata {
    const { gcm, gcmCtr } = this.algorithm;
    return {
      algorithm: gcm ? 'AES_GCM_V1' : 'AES_GCM_CTR_V1',
      footer: !this.signedFooter ? 'encrypted' : this.footerKey ? 'verified' : 'unverified',
      footerKeyMetadata: this.keyMetadata && ownBytes(this.keyMetadata),
      aadPrefix: (gcm ?? gcmCtr)!.aadPrefix && ownBytes((gcm ?? gcmCtr)!.aadPrefix!),
    };
  }
}
