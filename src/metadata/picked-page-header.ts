// Reads a page header through the kernel that picks fields. In JavaScript that has not been optimised yet, a header
// takes longer to read than a page of a few thousand values takes to decode.
import { thriftKernel } from '../kernel/generated/thrift.js';
import { heap, heapBuffer, type Pointer } from '../kernel/memory.js';
import { PageType } from './constants.js';
import { PageHeader } from './page-header.js';
import { routesTo } from './picked-fields.js';
import { type ThriftReader, Wire } from './thrift-reader.js';

const within = (struct: string, names: string[]): string[] => names.map((name) => `${struct}.${name}`);
const PATHS = [
  ...['type', 'uncompressedSize', 'compressedSize', 'crc', 'headerChecksum'],
  ...within('data', ['numValues', 'encoding', 'definitionEncoding', 'repetitionEncoding']),
  ...within('dictionary', ['numValues', 'encoding']),
  ...within('dataV2', ['numValues', 'numNulls', 'numRows', 'encoding', 'definitionSize', 'repetitionSize']),
  'dataV2.isCompressed',
];
const CHECKSUM = PATHS.indexOf('headerChecksum');
const DATA = PATHS.indexOf('data.numValues');
const DICTIONARY = PATHS.indexOf('dictionary.numValues');
const DATA_V2 = PATHS.indexOf('dataV2.numValues');
const IS_COMPRESSED = PATHS.indexOf('dataV2.isCompressed');

/**
 * The kernel's static memory holds 48 bytes for each path: its routes and its number, and in `others` the wire type and
 * the address of a value that is no integer.
 */
let laidOut: { buffer: ArrayBuffer; routes: Pointer; numbers: Float64Array; others: Uint32Array } | undefined;

function layOut(): NonNullable<typeof laidOut> {
  const start = thriftKernel().staticRoom();
  const numbers = new Float64Array(heapBuffer, start, PATHS.length);
  const others = new Uint32Array(heapBuffer, start + numbers.byteLength, 2 * PATHS.length);
  const routes = others.byteOffset + others.byteLength;
  heap.set(routesTo(PageHeader, PATHS), routes);
  return { buffer: heapBuffer, routes, numbers, others };
}

/**
 * For a reader of kernel memory, inside `withScratch`. It gives undefined, with the reader unmoved, for a header that is
 * cut short, damaged or unusual.
 */
export function pickPageHeader(reader: ThriftReader): PageHeader | undefined {
  if (laidOut?.buffer !== heapBuffer) laidOut = layOut();
  const { routes, numbers, others } = laidOut;
  const end = thriftKernel().pickStruct(
    reader.at,
    reader.end,
    routes,
    PATHS.length,
    numbers.byteOffset,
    others.byteOffset,
  );
  const header: PageHeader = {
    type: numbers[0],
    uncompressedSize: numbers[1],
    compressedSize: numbers[2],
    crc: Number.isFinite(numbers[3]) ? numbers[3] : undefined,
    data: undefined,
    dictionary: undefined,
    dataV2: undefined,
    headerChecksum: undefined,
  };
  // One field that is absent, or is no integer, makes the sum of them all not finite.
  let sum = header.uncompressedSize + header.compressedSize;
  if (header.type === PageType.data) {
    const data = (header.data = {
      numValues: numbers[DATA],
      encoding: numbers[DATA + 1],
      definitionEncoding: numbers[DATA + 2],
      repetitionEncoding: numbers[DATA + 3],
    });
    sum += data.numValues + data.encoding + data.definitionEncoding + data.repetitionEncoding;
  } else if (header.type === PageType.dictionary) {
    header.dictionary = { numValues: numbers[DICTIONARY], encoding: numbers[DICTIONARY + 1] };
    sum += header.dictionary.numValues + header.dictionary.encoding;
  } else if (header.type === PageType.dataV2) {
    const flag = numbers[IS_COMPRESSED] === Infinity ? others[2 * IS_COMPRESSED] : 0;
    const data = (header.dataV2 = {
      numValues: numbers[DATA_V2],
      numNulls: numbers[DATA_V2 + 1],
      numRows: numbers[DATA_V2 + 2],
      encoding: numbers[DATA_V2 + 3],
      definitionSize: numbers[DATA_V2 + 4],
      repetitionSize: numbers[DATA_V2 + 5],
      isCompressed: flag === Wire.true || flag === Wire.false ? flag === Wire.true : undefined,
    });
    sum += data.numValues + data.numNulls + data.numRows + data.encoding + data.definitionSize + data.repetitionSize;
  } else return undefined;
  if (end > reader.end || !Number.isFinite(sum)) return undefined;
  if (numbers[CHECKSUM] === Infinity && others[2 * CHECKSUM] === Wire.binary) {
    reader.at = others[2 * CHECKSUM + 1];
    header.headerChecksum = reader.binary();
  }
  reader.at = end;
  return header;
}
