// Gives the chunks of a column of text one dictionary, so that their codes can be sorted and moved in place of the text.
import { columnsKernel } from '../../kernel/generated/columns.js';
import { encodeKernel } from '../../kernel/generated/encode.js';
import { alloc, copyOut, heap, type Pointer, withScratch } from '../../kernel/memory.js';
import { VIEW_BYTES } from '../../schema/columns.js';
import { BYTES } from '../../schema/types.js';
import { concatVectors } from '../../vector/reshape.js';
import { binaryOfViews, gather, viewsOf } from '../../vector/scratch.js';
import { int32sOf, makeVector, startsOf, type Vector } from '../../vector/vector.js';
import { joinValues } from './join.js';

const hasValues = ({ nullCount, length }: Vector): boolean => nullCount < length;

/** The entries of some chunks' dictionaries, each once. */
export interface SharedDictionary {
  dictionary: Vector;
  /**
   * Gives a function that lays the codes of the chunks, or of slices of them, end to end in kernel memory. Given
   * `numbers`, one for each entry, it lays out those in place of the codes.
   */
  coder(numbers?: Pointer): (parts: readonly Vector[]) => Pointer;
}

function mergeDictionaries(dictionaries: readonly Vector[]): [dictionary: Vector, codes: Pointer] {
  const entries = concatVectors(BYTES, dictionaries);
  const { length: count } = entries;
  const codes = alloc(count * 4);
  return withScratch(() => {
    const bits = 33 - Math.clz32(count);
    const [views, table, distinct] = [viewsOf(entries), alloc(4 * 2 ** bits), alloc((count + 1) * VIEW_BYTES)];
    const size = encodeKernel().findDistinct(views, 0, count, table, bits, distinct, count, codes);
    return [makeVector(size, binaryOfViews(distinct, size)), codes];
  });
}

/**
 * Undefined unless every chunk that has values draws them from a dictionary. The entries keep the order in which they
 * first appear, used or not, since that is the order of pandas' categories. Use it inside `withScratch`.
 */
export function sharedDictionary(chunks: readonly Vector[]): SharedDictionary | undefined {
  const coded = chunks.filter(hasValues);
  if (coded.length === 0 || coded.some(({ dictionary }) => !dictionary)) return undefined;
  const dictionaries = [...new Set(coded.map(({ dictionary }) => dictionary!))];
  const starts = new Map(startsOf(dictionaries).map((start, i) => [dictionaries[i], start]));
  const entries = startsOf(dictionaries).at(-1)!;
  const [dictionary, codes] = dictionaries.length === 1 ? [dictionaries[0]] : mergeDictionaries(dictionaries);
  function coder(numbers?: Pointer) {
    const table = codes && numbers ? gather(numbers, 4, codes, entries) : (codes ?? numbers);
    return (parts: readonly Vector[]): Pointer => {
      const joined = joinValues(parts, 4);
      let at = joined;
      for (const part of parts) {
        if (!hasValues(part)) heap.fill(0, at, at + part.length * 4);
        else if (table) columnsKernel().gather(table + starts.get(part.dictionary!)! * 4, 4, at, part.length, at);
        at += part.length * 4;
      }
      return joined;
    };
  }
  return { dictionary, coder };
}

/** The same chunks with their shared dictionary, if they can have one. */
export function withOneDictionary(chunks: readonly Vector[]): readonly Vector[] | undefined {
  if (chunks[0].dictionary && chunks.every(({ dictionary }) => dictionary === chunks[0].dictionary)) return chunks;
  return withScratch(() => {
    const shared = sharedDictionary(chunks);
    if (!shared) return undefined;
    const [codes, starts] = [shared.coder()(chunks), startsOf(chunks)];
    return chunks.map(({ length, nullCount, validity }, i) => {
      const values = int32sOf(copyOut(codes + starts[i] * 4, length * 4));
      return makeVector(length, { nullCount, validity, values, dictionary: shared.dictionary });
    });
  });
}
