// Reads Arrow IPC streams and files. The parser does no I/O: it yields the ranges that it wants, and messages.

import { bytesOf, concatBytes } from '../../base/bytes.js';
import { corrupt, fromCaller, InlayError, located } from '../../base/errors.js';
import { isArrayBuffer } from '../../base/js-kinds.js';
import { show } from '../../base/show.js';
import { type ByteRange, rangeOfBytes } from '../../io/byte-range.js';
import type { StructType } from '../../schema/types.js';
import { Table, type TableContext } from '../../table/table.js';
import { concatVectors } from '../../vector/reshape.js';
import type { Vector } from '../../vector/vector.js';
import { arraysOfBody, buffersOfBody, type StoredBody } from './body.js';
import { CONTINUATION, decodeFooter, decodeHeader, type Header, int32At } from './message.js';
import { keyValuesOfSchema } from './metadata.js';
import { type ArrowField, type ArrowSchema, FILE_MAGIC, Id, valuesField } from './model.js';
import { structOfFields, typeOfField } from './type-in.js';
import { rowsIn, wholeVector } from './vector-in.js';

interface Range {
  offset: number;
  length: number;
}
export interface Message {
  header: Header;
  body: Range;
}
/** Each range is answered with its bytes, or with fewer at the end of the input. */
type Parser<Result = void> = Generator<Range | Message, Result, Uint8Array>;
/** A message with the buffers of its body. */
export type LoadedMessage = [Header, Uint8Array[]];

const MAGIC_SIZE = 6;
const cutShort = (): InlayError => corrupt('the Arrow data is cut short');
const startsWith = (bytes: Uint8Array, text: string): boolean =>
  String.fromCharCode(...bytes.subarray(0, text.length)) === text;
const isFile = (bytes: Uint8Array): boolean => startsWith(bytes, 'ARROW1');

/** Turns messages into tables. The first message is the schema. */
class Decoder {
  private schema: ArrowSchema | undefined;
  private type!: StructType;
  private context!: TableContext;
  private readonly dictionaries = new Map<number, { field: ArrowField; parts: Vector[] }>();
  private rows = 0;

  private start(schema: ArrowSchema): void {
    this.schema = schema;
    this.type = structOfFields(schema.fields);
    this.context = { keyValues: keyValuesOfSchema(schema) };
    for (const field of schema.fields) this.findDictionaries(field);
  }

  private findDictionaries(field: ArrowField): void {
    const { typeId, id, dictionary, children = dictionary?.children ?? [] } = field.type;
    if (typeId === Id.dictionary) {
      const values = valuesField(field);
      const sharer = this.dictionaries.get(id!)?.field;
      if (sharer && JSON.stringify(typeOfField(sharer)) !== JSON.stringify(typeOfField(values))) {
        throw corrupt('fields of different types share an Arrow dictionary');
      }
      this.dictionaries.set(id!, { field: values, parts: [] });
    }
    for (const child of children) this.findDictionaries(child);
  }

  private readonly dictionaryOf = (id: number): Vector => {
    const entry = this.dictionaries.get(id)!;
    const whole = concatVectors(typeOfField(entry.field), entry.parts);
    entry.parts = [whole];
    return whole;
  };

  private tableOf(vectors: Vector[]): Table {
    const batches = vectors.map((vector) => ({ vector }));
    return new Table(this.type, batches, this.context);
  }

  /** Only a batch that has rows gives a table. */
  *decode([{ schema, batch, dictionary }, body]: LoadedMessage): Generator<Table> {
    if (!this.schema) return this.start(schema!);
    const { fields } = this.schema;
    if (batch) {
      const children = arraysOfBody(fields, batch, body, this.dictionaryOf);
      const vectors = rowsIn(fields, this.type, { length: batch.length, nullCount: 0, children }, this.rows);
      this.rows += batch.length;
      if (batch.length > 0) yield this.tableOf(vectors);
      return;
    }
    if (!dictionary) throw corrupt('the Arrow data has a second schema');
    const entry = this.dictionaries.get(dictionary.id);
    if (!entry || !dictionary.data) throw corrupt('an Arrow dictionary belongs to no field');
    const [array] = arraysOfBody([entry.field], dictionary.data, body, this.dictionaryOf);
    if (!dictionary.isDelta) entry.parts = [];
    entry.parts.push(wholeVector(entry.field.type, typeOfField(entry.field), array));
  }

  /** Without rows there is one empty table, so that the schema is always known. */
  *end(): Generator<Table> {
    if (this.rows === 0) yield this.tableOf([]);
  }
}

function* exactly(offset: number, length: number): Parser<Uint8Array> {
  const bytes = offset >= 0 && length >= 0 ? yield { offset, length } : undefined;
  if (bytes?.length !== length) throw cutShort();
  return bytes;
}

/** Undefined at the end of a stream. */
function* message(offset: number, total: number): Parser<Message | undefined> {
  const first = yield { offset, length: 4 };
  if (first.length === 0) return undefined;
  if (first.length < 4) throw cutShort();
  const isMarked = int32At(first, 0) === CONTINUATION;
  const size = int32At(isMarked ? yield* exactly(offset + 4, 4) : first, 0);
  if (size === 0) return undefined;
  const start = offset + (isMarked ? 8 : 4);
  const header = decodeHeader(yield* exactly(start, size));
  if (!(header.bodyLength >= 0 && start + size + header.bodyLength <= total)) throw cutShort();
  return { header, body: { offset: start + size, length: header.bodyLength } };
}

const endOf = ({ body }: Message): number => body.offset + body.length;

function* parseStream(size: number): Parser {
  let next = yield* message(0, size);
  if (!next?.header.schema) throw new InlayError('invalid-file', 'the Arrow stream does not start with a schema');
  for (; next; next = yield* message(endOf(next), size)) yield next;
}

function* parseFile(size: number): Parser {
  const tailAt = size - 4 - MAGIC_SIZE;
  const tail = yield* exactly(tailAt, 4 + MAGIC_SIZE);
  if (!isFile(tail.subarray(4))) throw corrupt('the Arrow file has no footer; it may be cut short');
  const { schema, dictionaries, batches } = decodeFooter(yield* exactly(tailAt - int32At(tail, 0), int32At(tail, 0)));
  yield { header: { schema, bodyLength: 0 }, body: { offset: 0, length: 0 } };
  let unclaimed = size;
  for (const { offset } of [...dictionaries, ...batches]) {
    const next = offset >= 0 ? yield* message(offset, size) : undefined;
    if (!next || (unclaimed -= endOf(next) - offset) < 0)
      throw corrupt("the Arrow file's footer lists a batch wrongly");
    yield next;
  }
}

function* parse(head: Uint8Array, size: number): Parser {
  if (startsWith(head, 'FEA1'))
    throw new InlayError('unsupported', 'Feather version 1 is not Arrow IPC; save it as version 2');
  // Without the marker, only the size of a padded header can start a stream.
  const first = int32At(head, 0);
  if (!isFile(head) && (head.length < 8 || (first !== CONTINUATION && (first % 4 !== 0 || first > 2 ** 26)))) {
    throw new InlayError('invalid-file', `this is ${startsWith(head, 'PAR1') ? 'Parquet, ' : ''}not Arrow IPC data`);
  }
  yield* isFile(head) ? parseFile(size) : parseStream(size);
}

export function storedBody({ batch, dictionary }: Header, range: ByteRange): StoredBody {
  const { regions = [], compression } = batch ?? dictionary?.data ?? {};
  return { range, regions, compression };
}

function withBody({ header, body }: Message, bytes: Uint8Array): LoadedMessage {
  if (bytes.length !== body.length) throw cutShort();
  return [header, buffersOfBody(storedBody(header, rangeOfBytes(bytes)))];
}

function* tablesOfBytes(bytes: Uint8Array): Generator<Table> {
  const read = ({ offset, length }: Range): Uint8Array => bytes.subarray(offset, offset + length);
  const parser = parse(bytes, bytes.length);
  const decoder = new Decoder();
  for (let step = parser.next(); !step.done; ) {
    const { value } = step;
    if ('header' in value) yield* decoder.decode(withBody(value, read(value.body)));
    step = 'header' in value ? parser.next() : parser.next(read(value));
  }
  yield* decoder.end();
}

type ReadRange = (range: Range) => Promise<Uint8Array>;

async function* drive(parser: Parser, read: ReadRange): AsyncGenerator<Message> {
  for (let step = parser.next(); !step.done; ) {
    const { value } = step;
    if ('header' in value) yield value;
    step = 'header' in value ? parser.next() : parser.next(await read(value));
  }
}

async function* loadEach(messages: AsyncIterable<Message>, read: ReadRange): AsyncGenerator<LoadedMessage> {
  for await (const next of messages) yield withBody(next, await read(next.body));
}

async function* tablesOfMessages(messages: AsyncIterable<LoadedMessage>): AsyncGenerator<Table> {
  const decoder = new Decoder();
  for await (const next of messages) yield* decoder.decode(next);
  yield* decoder.end();
}

export interface RandomAccess {
  size: number;
  read(offset: number, length: number): Promise<Uint8Array>;
}

/** `load` fetches the bodies of the messages. By default they are read from the source, one after another. */
export async function* readFromSource(source: RandomAccess, load = loadEach): AsyncGenerator<Table> {
  const read: ReadRange = async ({ offset, length }) => {
    const present = Math.min(length, source.size - offset);
    return present > 0 ? source.read(offset, present) : new Uint8Array(0);
  };
  const parser = parse(await read({ offset: 0, length: FILE_MAGIC.length }), source.size);
  yield* tablesOfMessages(load(drive(parser, read), read));
}

async function* readFromPipe(pipe: AsyncIterable<Uint8Array>): AsyncGenerator<Table> {
  const chunks = pipe[Symbol.asyncIterator]();
  let rest: Uint8Array = new Uint8Array(0);
  const take = async (length: number): Promise<Uint8Array> => {
    const parts: Uint8Array[] = [];
    for (let missing = length; missing > 0; ) {
      if (rest.length === 0) {
        const { done, value } = await Promise.resolve(chunks.next()).catch((error) =>
          Promise.reject(fromCaller(error)),
        );
        if (done) break;
        if (!ArrayBuffer.isView(value)) throw new InlayError('invalid-option', 'the stream must give bytes, not text');
        rest = value;
      }
      parts.push(rest.subarray(0, missing));
      rest = rest.subarray(missing);
      missing -= parts.at(-1)!.length;
    }
    return concatBytes(parts);
  };
  const read: ReadRange = ({ length }) => take(length);
  try {
    const head = await take(FILE_MAGIC.length);
    rest = concatBytes([head, rest]);
    // Only the footer says where a file's batches and dictionaries are, so it has to arrive first.
    if (isFile(head)) yield* tablesOfBytes(await take(Infinity));
    else yield* tablesOfMessages(loadEach(drive(parse(head, Infinity), read), read));
  } finally {
    await chunks.return?.();
  }
}

/** One Table for each batch of a stream or a file, and one empty Table if there are no rows. `name` is for messages. */
export async function* readIPC(
  source: RandomAccess | AsyncIterable<Uint8Array>,
  { name }: { name?: string } = {},
): AsyncGenerator<Table> {
  const isPipe = typeof source === 'object' && source !== null && Symbol.asyncIterator in source;
  if (!isPipe && !(typeof source?.read === 'function' && source.size >= 0)) {
    throw new InlayError('invalid-option', 'the source must be a stream of bytes, or { size, read(offset, length) }');
  }
  try {
    yield* isPipe ? readFromPipe(source) : readFromSource(source);
  } catch (error) {
    throw located(error, { file: name }, 'corrupt-data');
  }
}

/** Reads an Arrow IPC stream or file (Feather). The Table shares uncompressed buffers with `bytes`. */
export function fromIPC(bytes: Uint8Array | ArrayBufferLike): Table {
  if (!isArrayBuffer(bytes) && !ArrayBuffer.isView(bytes)) {
    throw new InlayError('invalid-option', `fromIPC takes a Uint8Array or an ArrayBuffer, not ${show(bytes)}`);
  }
  try {
    const tables = [...tablesOfBytes(ArrayBuffer.isView(bytes) ? bytesOf(bytes) : new Uint8Array(bytes))];
    const batches = tables.flatMap((table) => table.batches);
    return new Table(tables[0].type, batches, tables[0].context);
  } catch (error) {
    throw located(error, {}, 'corrupt-data');
  }
}
