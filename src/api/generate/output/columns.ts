// Typed output: a column for each named <data> of the block.
import { expectBadInput, InlayError } from '../../../base/errors.js';
import { show } from '../../../base/show.js';
import { parseType } from '../../../schema/parse.js';
import { printType } from '../../../schema/print.js';
import { entryTypes, type Field, isLeaf, isList, type LeafType, STRING, type Type } from '../../../schema/types.js';
import { makeVector, type Vector } from '../../../vector/vector.js';
import { concatenate } from '../cells/combine.js';
import { isReadableFromText, leafVector } from '../cells/leaves.js';
import type { Element } from '../config/element.js';
import type { Batch } from '../run/batch.js';
import type { Data, Line } from './lines.js';
import { listVector } from './lists.js';
import { insert } from './text.js';

export interface Column extends Field, Data {
  separator: string;
}

function declaredType(element: Element): Type {
  let type: Type;
  try {
    type = parseType(element.required('type'));
  } catch (error) {
    throw element.error(expectBadInput(error).reason, 'type', 0);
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
    const type = element.has('type')
      ? (element.config.attempt(() => declaredType(element)) ?? STRING)
      : isBare
        ? insertions[0].source.type
        : STRING;
    const separator = insertions.find(({ source }) => source.separator !== undefined)?.source.separator ?? ',';
    if (separator !== '' || !isList(type)) return { ...data, name, type, separator };
    // Text that was joined with nothing between cannot be parted again.
    if (!element.has('type')) return { ...data, name, type: STRING, separator };
    throw element.error('a list cannot be split on an empty separator; give its source one', 'type', 0);
  });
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
