// Typed output: a column for each named <data> of the block.
import { InlayError, located } from '../../errors.js';
import { generateKernel } from '../../kernel/generated/generate.js';
import { alloc, copyIn, copyOut } from '../../kernel/memory.js';
import { parseType } from '../../schema/parse.js';
import { printType } from '../../schema/print.js';
import {
  entryTypes,
  type Field,
  isLeaf,
  isList,
  type LeafType,
  type ListType,
  STRING,
  type Type,
} from '../../schema/types.js';
import { show } from '../../show.js';
import { validityOfFlags } from '../../table/scratch.js';
import { int32sOf, makeVector, slotAt, type Vector } from '../../table/vector.js';
import { type Cells, newText } from '../cells/cells.js';
import { concatenate } from '../cells/combine.js';
import { asText, encode, filledOf, stringsOf } from '../cells/convert.js';
import type { Element } from '../config/element.js';
import type { Batch } from '../run/batch.js';
import { isReadableFromText, leafVector } from './leaves.js';
import type { Data, Line } from './lines.js';
import { insert } from './text.js';

export interface Column extends Field, Data {
  separator: string;
}

function declaredType(element: Element): Type {
  let type: Type;
  try {
    type = parseType(element.required('type'));
  } catch (error) {
    throw element.error(located(error, {}).reason, 'type', 0);
  }
  const leaves = type.kind === 'map' ? entryTypes(type) : type.kind === 'list' ? [type.element] : [type];
  const unfit = leaves.find((leaf) => !isReadableFromText(leaf));
  if (!unfit) return type;
  const what = isLeaf(unfit) ? 'the type' : 'the nested type';
  throw element.refusal(`${what} ${show(printType(type))} in a config`, 'type', 0, 'use a plain type, []T or {}T');
}

export function compileColumns(block: Line[]): Column[] {
  const names = new Set<string>();
  const named = block.flatMap(({ data }) => data).filter(({ element }) => element.has('name'));
  return named.map((data) => {
    const { element, parts } = data;
    const name = element.required('name');
    if (name.trim() === '') throw element.expected('name', "a column's name");
    if (names.has(name)) throw element.error(`the column ${show(name)} is named twice; rename one`, 'name', 0);
    names.add(name);
    const insertions = parts.filter((part) => typeof part !== 'string');
    const isBare = parts.length === 1 && insertions[0]?.filters.length === 0;
    const type = element.has('type') ? declaredType(element) : isBare ? insertions[0].source.type : STRING;
    const separator = insertions.find(({ source }) => source.separator !== undefined)?.source.separator ?? ',';
    if (separator !== '' || !isList(type)) return { ...data, name, type, separator };
    // Text that was joined with nothing between cannot be parted again.
    if (!element.has('type')) return { ...data, name, type: STRING, separator };
    throw element.error('a list cannot be split on an empty separator; give its source one', 'type', 0);
  });
}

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

function listVector(type: ListType, cells: Cells, separator: string): Vector {
  const { length, views } = asText(cells);
  const [mark, starts] = [encode([separator]).views, alloc((length + 1) * 4)];
  const elements = newText(generateKernel().splitLists(views, length, mark, starts, 0));
  generateKernel().splitLists(views, length, mark, starts, elements.views);
  const offsets = int32sOf(copyOut(starts, (length + 1) * 4));
  try {
    const child =
      type.kind === 'map' ? entriesVector(type, elements, offsets) : leafVector(type.element as LeafType, elements);
    const validity = type.nullable && validityOfFlags(copyIn(filledOf(cells)), length);
    return makeVector(length, { offsets, children: [child], ...validity });
  } catch (error) {
    if (!(error instanceof InlayError) || error.row === undefined) throw error;
    throw new InlayError(error.code, error.reason, { row: slotAt(offsets, error.row - 1) + 1 });
  }
}

/** A struct of the columns. Of several bad cells, that of the earliest row is reported. */
export function buildBatch(columns: readonly Column[], batch: Batch): Vector {
  const failures: InlayError[] = [];
  const children = columns.flatMap(({ name, type, parts, separator }) => {
    const pieces = parts.map((part) =>
      typeof part === 'string' ? part : insert(part, (source) => source.cells(batch)),
    );
    const cells = concatenate(batch.length, pieces);
    try {
      return isList(type) ? listVector(type, cells, separator) : leafVector(type as LeafType, cells);
    } catch (error) {
      if (!(error instanceof InlayError) || error.row === undefined) throw error;
      failures.push(new InlayError(error.code, error.reason, { column: name, row: batch.start + error.row }));
      return [];
    }
  });
  if (failures.length > 0) throw failures.sort((a, b) => a.row! - b.row!)[0];
  return makeVector(batch.length, { children });
}
