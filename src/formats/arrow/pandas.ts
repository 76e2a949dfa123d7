// pandas describes a data frame's index and the dtype of each column, as JSON under the key "pandas".

import { expectBadInput } from '../../base/errors.js';
import { isObject, type Json, parseJsonObject } from '../../base/json.js';

interface PandasColumn {
  name: unknown;
  field_name?: string;
}

/** A column's name, or row numbers that are stored nowhere. */
type PandasIndex = string | { start: number; stop: number; step: number };

const isColumn = (column: unknown): boolean => isObject(column) && !isObject(column.name);
const isIndex = (level: unknown): boolean =>
  typeof level === 'string' || (isObject(level) && [level.start, level.stop, level.step].every(Number.isFinite));

function isFrame(frame: Json | undefined): frame is Json & { columns: PandasColumn[]; index_columns: PandasIndex[] } {
  const { columns, index_columns: index } = frame ?? {};
  return Array.isArray(columns) && columns.every(isColumn) && Array.isArray(index) && index.every(isIndex);
}

/**
 * The description without what no longer holds, or undefined if it cannot be understood.
 * `columns` tells for each column that is present whether it still has the type that was described.
 */
export function pandasFor(text: string, columns: Map<string, boolean>, numRows?: number): string | undefined {
  const frame = parseJsonObject(text);
  if (!isFrame(frame)) return undefined;
  const index = frame.index_columns.filter((level) =>
    typeof level === 'string'
      ? columns.has(level)
      : numRows === undefined || numRows === Math.max(0, Math.ceil((level.stop - level.start) / level.step)),
  );
  const described = frame.columns.flatMap((column) => {
    const name = column.field_name ?? String(column.name);
    if (columns.get(name)) return [column];
    // An index level needs an entry for its name. pandas takes the dtype of an "object" from the data.
    return index.includes(name) ? [{ ...column, pandas_type: 'object', numpy_type: 'object', metadata: null }] : [];
  });
  if (index.length === frame.index_columns.length && frame.columns.every((c, i) => c === described[i])) return text;
  try {
    return JSON.stringify({ ...frame, index_columns: index, columns: described });
  } catch (error) {
    // It is nested past the stack's depth.
    expectBadInput(error);
    return undefined;
  }
}
