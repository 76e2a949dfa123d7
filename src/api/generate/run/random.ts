// Random numbers as a pure function of a key and a cell, so that any cell can be made alone.

import { generateKernel } from '../../../kernel/generated/generate.js';
import { batchArray, filledBy, onArrays } from '../cells/arena.js';

const TWO_32 = 2 ** 32;
const GOLDEN = 0x9e3779b9 | 0;

/** One-to-one on 32 bits, and each bit in flips about half of the bits out. */
function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x21f0aaad);
  word = Math.imul(word ^ (word >>> 15), 0x735a2d97);
  return word ^ (word >>> 15);
}

const LAYERS = 128;
const bell = (x: number): number => Math.exp((-x * x) / 2);

/** The right edges of layers of equal area that cover the bell, widest first. The first includes the tail. */
function layerEdges(): Float64Array {
  const [tailStart, area] = [3.442619855899, 9.91256303526217e-3];
  const edges = new Float64Array(LAYERS + 1);
  edges.set([area / bell(tailStart), tailStart]);
  for (let i = 2; i < LAYERS; i++) edges[i] = Math.sqrt(-2 * Math.log(area / edges[i - 1] + bell(edges[i - 1])));
  return edges;
}
const EDGES = /* @__PURE__ */ layerEdges();

/** A stream of draws for each cell. `at` starts a cell's stream over. */
export class Random {
  private readonly keyLow: number;
  private readonly keyHigh: number;
  private counter = 0;
  private salt = 0;

  constructor(key: string) {
    let [low, high] = [1, 2];
    for (let i = 0; i < key.length; i++) {
      low = scramble((low + high + key.charCodeAt(i)) | 0);
      high = scramble((high + GOLDEN) ^ low);
    }
    this.keyLow = low;
    this.keyHigh = high;
  }

  at(cell: number): this {
    this.counter = scramble((cell | 0) ^ this.keyLow);
    this.salt = scramble((this.counter + this.keyHigh + (cell < TWO_32 ? 0 : (cell / TWO_32) | 0)) | 0);
    return this;
  }

  /** 32 bits, with a sign. */
  word(): number {
    this.counter = (this.counter + GOLDEN) | 0;
    return scramble(scramble(this.counter) ^ this.salt);
  }

  /** Above 0 and below 1. */
  fraction(): number {
    return ((this.word() >>> 6) * 2 ** 26 + (this.word() >>> 6) + 0.5) / 2 ** 52;
  }

  /** From 0 up to, but not including, a limit. Up to 2^40, no value is favoured by more than 1 in 4,096. */
  below(limit: number): number {
    return limit <= 2 ** 16 ? (((this.word() >>> 1) * limit) / 2 ** 31) | 0 : Math.floor(this.fraction() * limit);
  }

  /** For a limit of any size. */
  belowWide(limit: bigint): bigint {
    let value = 0n;
    for (let reach = limit << 16n; reach > 0n; reach >>= 32n) value = (value << 32n) | BigInt(this.word() >>> 0);
    return value % limit;
  }

  /** Mean 0 and deviation 1, by Marsaglia and Tsang's ziggurat. */
  normal(): number {
    for (;;) {
      const word = this.word();
      const layer = word & (LAYERS - 1);
      const x = (((word >> 7) * TWO_32 + this.word()) / 2 ** 56) * EDGES[layer];
      if (Math.abs(x) < EDGES[layer + 1]) return x;
      if (layer === 0) return Math.sign(x) * this.tail();
      const [low, high] = [bell(EDGES[layer]), bell(EDGES[layer + 1])];
      if (low + this.fraction() * (high - low) < bell(x)) return x;
    }
  }

  /** The first `fraction()` of each of these cells. */
  fractions(cells: Float64Array): Float64Array {
    return filledBy(
      Float64Array,
      cells.length,
      generateKernel().drawFractions,
      this.keyLow,
      this.keyHigh,
      cells,
      cells.length,
    );
  }

  /** `mean + deviation * normal()` for each of these cells. */
  normals(cells: Float64Array, mean: number, deviation: number): Float64Array {
    const { length } = cells;
    const [values, unsettled] = [batchArray(Float64Array, length), batchArray(Int32Array, length)];
    const { drawNormals } = generateKernel();
    const count = onArrays(
      drawNormals,
      this.keyLow,
      this.keyHigh,
      cells,
      length,
      EDGES,
      mean,
      deviation,
      values,
      unsettled,
    );
    for (let i = 0; i < count; i++) values[unsettled[i]] = mean + deviation * this.at(cells[unsettled[i]]).normal();
    return values;
  }

  private tail(): number {
    for (;;) {
      const beyond = -Math.log(this.fraction()) / EDGES[1];
      if (-2 * Math.log(this.fraction()) >= beyond * beyond) return EDGES[1] + beyond;
    }
  }
}

/** So many words that follow from a key, for a kernel to draw with. */
export function keyWords(key: string, count: number): Int32Array {
  const random = new Random(key).at(0);
  return new Int32Array(count).map(() => random.word());
}
