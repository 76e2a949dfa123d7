// Frames tables as the messages of an Arrow IPC stream or file.

import { bytesOf } from '../../base/bytes.js';
import { InlayError } from '../../base/errors.js';
import { planCast } from '../../compute/cast/plan.js';
import { alloc, copyIn, copyOut, heapView, withScratch } from '../../kernel/memory.js';
import type { Compressor } from '../../parquet/codec/codec.js';
import { restateDescriptions } from '../../schema/descriptions/index.js';
import { areAlike } from '../../schema/equals.js';
import { childTypes, isStruct, type StructType, type Type } from '../../schema/types.js';
import type { Table } from '../../table/table.js';
import { locatedInBatch } from '../../values/rows.js';
import type { Batch } from '../../vector/batch.js';
import { atOuterSlot } from '../../vector/relocate.js';
import { sliceVector } from '../../vector/reshape.js';
import { VectorOverflow } from '../../vector/scratch.js';
import { ALWAYS } from '../../vector/slots.js';
import type { Vector } from '../../vector/vector.js';
import { DictionaryEncoder } from './dictionary-out.js';
import { passesNanos } from './fixed-out.js';
import { embedReferencedCrs } from './geoarrow.js';
import { CONTINUATION, encodeFooter, encodeHeader, type Header } from './message.js';
import { arrowSchemaOf } from './metadata.js';
import {
  type ArrowField,
  type ArrowSchema,
  type BatchHeader,
  type Block,
  FILE_MAGIC,
  Id,
  Unit,
  valuesField,
  WIDE_INDICES,
} from './model.js';
import { Body } from './vector-out.js';

export interface BodyCodec {
  /** Its number in the format. */
  codec: number;
  compressor: Compressor;
}

const END_OF_STREAM = /* @__PURE__ */ Int32Array.of(CONTINUATION, 0);

/** The buffer's size, then its bytes compressed. */
function compressed(bytes: Uint8Array, compressor: Compressor): Uint8Array {
  if (bytes.length === 0) return bytes;
  return withScratch(() => {
    const source = copyIn(bytes);
    const target = alloc(8 + compressor.bound(bytes.length));
    const size = compressor.compress(source, bytes.length, target + 8);
    heapView.setBigInt64(target, BigInt(bytes.length), true);
    return copyOut(target, 8 + size);
  });
}

export interface EncoderOptions {
  /** `stream` by default. `file` is also known as Feather. */
  format?: 'stream' | 'file';
  /** Gives categories indices of at least 32 bits, for a stream whose later tables may bring many more of them. */
  wideIndices?: boolean;
  /** The unit of `int96` columns. By default `ns`, or `us` if the rows known at the start have a year outside 1677 to 2262. */
  int96Unit?: 'ns' | 'us';
}

/** A column, or a part of one, whose Arrow type depends on its values. */
interface OpenLeaf {
  field: ArrowField;
  type: Type;
  /** The column's name, then that of each field below it. The elements of a list have an empty one. */
  path: string[];
}

function vectorAt(path: readonly string[], type: Type, vector: Vector): Vector {
  for (const name of path) {
    const index = isStruct(type) ? type.fields.findIndex((field) => field.name === name) : 0;
    [type, vector] = [isStruct(type) ? type.fields[index].type : childTypes(type)[0], vector.children[index]];
  }
  return vector;
}

export class IpcEncoder {
  private parts: Uint8Array[] = [];
  private written = 0;
  private readonly openLeaves: OpenLeaf[] = [];
  private readonly type: StructType;
  private readonly schema: ArrowSchema;
  private readonly dictionaries = new Map<ArrowField, DictionaryEncoder>();
  private readonly dictionaryBlocks: Block[] = [];
  private readonly batchBlocks: Block[] = [];
  private waiting: Body[] = [];
  private rows = 0;

  /** `first` gives the schema. `numRows` is the total, where it is known. */
  constructor(
    private readonly first: Table,
    numRows: number | undefined,
    private readonly options: EncoderOptions,
    private readonly codec: BodyCodec | undefined,
  ) {
    this.type = first.type;
    this.schema = arrowSchemaOf(first.type, restateDescriptions(first.type, first.context.keyValues ?? {}), numRows);
    embedReferencedCrs(this.schema.fields, this.schema.metadata!);
    for (const [i, { name, type }] of this.type.fields.entries())
      this.findOpenLeaves(this.schema.fields[i], type, [name]);
  }

  private get isFile(): boolean {
    return this.options.format === 'file';
  }

  private findOpenLeaves(field: ArrowField, type: Type, path: string[]): void {
    const { wideIndices, int96Unit } = this.options;
    if (field.type.typeId === Id.dictionary) {
      field.type.id = this.dictionaries.size;
      if (wideIndices && field.type.indices!.bitWidth! < 32) field.type.indices = WIDE_INDICES;
      this.dictionaries.set(field, new DictionaryEncoder(field, type));
      if (this.isFile) this.openLeaves.push({ field, type, path });
    } else if (type.kind === 'int96') {
      if (int96Unit) field.type = { ...field.type, unit: Unit[int96Unit] };
      else if (field.type.unit === Unit.ns) this.openLeaves.push({ field, type, path });
    } else {
      for (const [i, child] of childTypes(type).entries())
        this.findOpenLeaves(field.type.children![i], child, [...path, isStruct(type) ? type.fields[i].name : '']);
    }
  }

  /** The columns that `preview` learns from: those with int96 values, and a file's categories. */
  get openColumns(): string[] {
    return [...new Set(this.openLeaves.map(({ path }) => path[0]))];
  }

  /** Fits the schema and the dictionaries to rows that are to come. The table needs only the `openColumns`. */
  preview(table: Table): void {
    for (const { field, path } of this.openLeaves) {
      for (const batch of table.batches) {
        const vector = vectorAt(path, table.type, batch.vector);
        const dictionary = this.dictionaries.get(field);
        if (dictionary) dictionary.indicesOf(vector);
        else if (passesNanos(vector)) field.type = { ...field.type, unit: Unit.us };
      }
    }
  }

  /** Flush after each table. */
  add(table: Table): void {
    if (!areAlike(this.type, table.type)) {
      throw new InlayError('invalid-schema', `the tables' schemas differ: ${this.first.schema} and ${table.schema}`);
    }
    if (this.written === 0 && this.openLeaves.some(({ type }) => type.kind === 'int96')) this.preview(table);
    const before = this.rows;
    this.addBatches(table);
    // Polars reads no deltas, so a stream replaces a dictionary that lacks a value with one of this table's alone.
    const stale = [...this.dictionaries.values()].filter((encoder) => encoder.isStale && !this.isFile);
    if (stale.length === 0) return;
    for (const { field, type } of stale) this.dictionaries.set(field, new DictionaryEncoder(field, type));
    [this.rows, this.waiting] = [before, []];
    this.addBatches(table);
  }

  private addBatches(table: Table): void {
    const cast = planCast(table.type, this.type);
    for (const batch of table.batches) {
      const { length } = batch.vector;
      this.addRows({ ...batch, vector: cast(batch.vector) }, 0, length);
      this.rows += length;
    }
  }

  private addRows(batch: Batch, start: number, end: number): void {
    if (start === end || this.type.fields.length === 0) return;
    const body = new Body(this.dictionaries);
    try {
      body.addFields(this.schema.fields, this.type, sliceVector(this.type, batch.vector, start, end), ALWAYS);
      this.waiting.push(body);
    } catch (error) {
      if (!(error instanceof VectorOverflow) || end - start < 2) {
        throw locatedInBatch(
          atOuterSlot(error, (slot) => start + slot),
          batch,
          this.rows,
        );
      }
      // Text that a dictionary held once may pass 2 GiB when it is spelt out.
      const middle = (start + end) >>> 1;
      this.addRows(batch, start, middle);
      this.addRows(batch, middle, end);
    }
  }

  private write(view: ArrayBufferView): void {
    const padding = -view.byteLength & 7;
    this.parts.push(bytesOf(view), new Uint8Array(padding));
    this.written += view.byteLength + padding;
  }

  private writeHeader(header: Header): Block {
    const offset = this.written;
    this.write(encodeHeader(header));
    return { offset, metadataLength: this.written - offset, bodyLength: header.bodyLength };
  }

  private writeBody({ nodes, variadic, buffers }: Body, dictionary?: { id: number; isDelta: boolean }): void {
    const { codec } = this;
    const stored = buffers.map((buffer) => {
      const bytes = bytesOf(typeof buffer === 'function' ? buffer() : buffer);
      return codec ? compressed(bytes, codec.compressor) : bytes;
    });
    let size = 0;
    const regions = stored.map(({ length }) => {
      const offset = size;
      size += length + (-length & 7);
      return { offset, length };
    });
    const compression = codec && { codec: codec.codec, method: 0 };
    const data: BatchHeader = { length: nodes[0].length, nodes, regions, variadic, compression };
    if (dictionary)
      this.dictionaryBlocks.push(this.writeHeader({ bodyLength: size, dictionary: { ...dictionary, data } }));
    else this.batchBlocks.push(this.writeHeader({ bodyLength: size, batch: data }));
    for (const bytes of stored) this.write(bytes);
  }

  /** The bytes of what was added since the last call. */
  flush(isLast: boolean): Uint8Array[] {
    for (const encoder of this.dictionaries.values()) encoder.makeRoom(this.written > 0);
    if (this.written === 0) {
      if (this.isFile) this.write(FILE_MAGIC);
      this.writeHeader({ bodyLength: 0, schema: this.schema });
    }
    for (const encoder of this.dictionaries.values()) {
      // A file may not replace a dictionary, so values that come later follow as a delta.
      const isDelta = encoder.isSent;
      if (isDelta && !encoder.isStale) continue;
      const body = new Body(this.dictionaries);
      body.add(valuesField(encoder.field), encoder.type, encoder.take(), ALWAYS);
      this.writeBody(body, { id: encoder.field.type.id!, isDelta });
    }
    for (const body of this.waiting) this.writeBody(body);
    if (isLast) this.write(END_OF_STREAM);
    if (isLast && this.isFile) {
      this.parts.push(
        encodeFooter({ schema: this.schema, dictionaries: this.dictionaryBlocks, batches: this.batchBlocks }),
      );
    }
    const { parts } = this;
    [this.parts, this.waiting] = [[], []];
    return parts;
  }
}
