// Turns cells into lists and maps.
import { InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { generateKernel } from '../../../kernel/generated/generate.js';
import { addressOf, copyIn } from '../../../kernel/memory.js';
import { printType } from '../../../schema/print.js';
import { entryTypes, type LeafType, type ListType } from '../../../schema/types.js';
import { validityOfFlags } from '../../../vector/scratch.js';
import { makeVector, slotAt, type Vector } from '../../../vector/vector.js';
import { type Cells, choiceOf, type Lists, newText } from '../cells/cells.js';
import { type Elements, split, startsOf } from '../cells/combine.js';
import { asText, encode, filledOf, stringsOf } from '../cells/convert.js';
import { leafVector } from '../cells/leaves.js';

function entriesVector(type: ListType, entries: Cells, offsets: Int32Array): Vector {
  const [keys, values] = [newText(entries.length), newText(entries.length)];
  const colon = encode([':']).views;
  const bad = generateKernel().splitEntries(
    asText(entries).views,
    copyIn(offsets),
    offsets.length - 1,
    colon,
    keys.views,
    values.views,
  );
  if (bad >= 0) {
    const text = stringsOf(entries)[bad];
    const problem = !text.includes(':')
      ? 'has no colon between a key and a value'
      : text[0] === ':'
        ? 'has an empty key'
        : 'repeats a key';
    throw new InlayError('invalid-value', `${show(text)} ${problem} (${printType(type)})`, { row: bad + 1 });
  }
  const children = entryTypes(type).map((leaf, index) => leafVector(leaf as LeafType, index === 0 ? keys : values));
  return makeVector(entries.length, { children });
}

/** What joining and then splitting would give, where no element can hold a part of the separator. */
function unjoined({ lengths, elements, separator }: Lists): Elements | undefined {
  if (elements.kind !== 'fixed' && elements.kind !== 'dates' && elements.kind !== 'choice') return undefined;
  const words = elements.kind === 'dates' ? elements.format.tokens.flatMap(({ names }) => names ?? []) : ['-.'];
  const samples = elements.kind === 'choice' ? elements.options : [...words, '0123456789'];
  if ([...separator].some((mark) => samples.some((sample) => sample.includes(mark)))) return undefined;
  const filled = filledOf(elements);
  if (!filled.includes(0)) return { offsets: startsOf(lengths).slice(), elements };
  const kept = (elements.kind === 'choice' ? elements.indices : elements.values).slice();
  const offsets = new Int32Array(lengths.length + 1);
  let count = 0;
  for (let row = 0, from = 0; row < lengths.length; from += lengths[row++]) {
    // A lone empty element prints as an empty cell, which is an empty list.
    const length = lengths[row] === 1 ? filled[from] : lengths[row];
    if (count < from) for (let i = 0; i < length; i++) kept[count + i] = kept[from + i];
    offsets[row + 1] = count += length;
  }
  const part = kept.subarray(0, count);
  if (elements.kind === 'choice') return { offsets, elements: choiceOf(elements.options, part as Int32Array) };
  return { offsets, elements: { ...elements, length: count, values: part as Float64Array } };
}

/** An error's row is the slot, counting from 1. */
export function listVector(type: ListType, cells: Cells, separator: string): Vector {
  const { length } = cells;
  const isOwn = cells.kind === 'lists' && cells.separator === separator;
  const { elements, offsets } = (isOwn && unjoined(cells)) || split(cells, separator);
  try {
    const child =
      type.kind === 'map' ? entriesVector(type, elements, offsets) : leafVector(type.element as LeafType, elements);
    const validity = type.nullable && validityOfFlags(addressOf(filledOf(cells)), length);
    return makeVector(length, { offsets, children: [child], ...validity });
  } catch (error) {
    if (!(error instanceof InlayError) || error.row === undefined) throw error;
    throw new InlayError(error.code, error.reason, { row: slotAt(offsets, error.row - 1) + 1 });
  }
}
