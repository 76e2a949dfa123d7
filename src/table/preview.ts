// What console.log shows of a Table and a Column.
import { expectBadInput } from '../base/errors.js';
import { isTypedArray } from '../base/js-kinds.js';
import { printable, show } from '../base/show.js';
import { counted } from '../base/wording.js';
import type { Field } from '../schema/types.js';

interface PreviewColumn {
  name: string;
  type: string;
  field: Field;
  length: number;
  nullCount: number;
  get(row: number): unknown;
}

const MAX_ROWS = 10;
const MAX_COLUMNS = 12;
const MAX_CELL = 32;

function textOf(value: unknown): string {
  const some = (parts: unknown[]): unknown[] => parts.slice(0, MAX_CELL);
  if (typeof value !== 'object' || value === null || value instanceof Date) return show(value);
  if (value instanceof Uint8Array) return `<${value.length} bytes>`;
  if (isTypedArray(value)) return textOf(Array.from({ length: Math.min(value.length, MAX_CELL) }, (_, i) => value[i]));
  if (Array.isArray(value)) return `[${some(value).map(textOf).join(', ')}]`;
  const entries = some(value instanceof Map ? [...value] : Object.entries(value)) as [unknown, unknown][];
  return `{${entries.map(([key, item]) => `${typeof key === 'string' ? key : textOf(key)}: ${textOf(item)}`).join(', ')}}`;
}

function cell(text: string): string {
  const characters = [...printable(text.slice(0, 4 * MAX_CELL))];
  return characters.length > MAX_CELL ? `${characters.slice(0, MAX_CELL - 1).join('')}…` : characters.join('');
}

function firstCells(column: PreviewColumn): string[] {
  return Array.from({ length: Math.min(column.length, MAX_ROWS) }, (_, row) => {
    try {
      return cell(textOf(column.get(row)));
    } catch (error) {
      // Logging is how a user looks for a bad value, so it must not fail on one.
      expectBadInput(error);
      return '<unreadable>';
    }
  });
}

export function previewColumn(column: PreviewColumn): string {
  const cells = [...firstCells(column), ...(column.length > MAX_ROWS ? ['…'] : [])];
  const title = printable(`Column ${show(column.name)} ${column.type}`);
  return `${title}: ${counted(column.length, 'value')}, ${counted(column.nullCount, 'null')} [${cells.join(', ')}]`;
}

export function previewTable(numRows: number, names: string[], columnOf: (name: string) => PreviewColumn): string {
  const columns = names.slice(0, MAX_COLUMNS).map((name) => {
    const column = columnOf(name);
    const cells = [cell(name), cell(column.type), ...firstCells(column)];
    const width = Math.max(...cells.map((text) => text.length));
    const isNumber = ['int', 'float', 'decimal'].includes(column.field.type.kind);
    return cells.map((text) => (isNumber ? text.padStart(width) : text.padEnd(width)));
  });
  const lines = (columns[0] ?? []).map((_, line) => columns.map((cells) => cells[line]).join('  '));
  const more = [
    numRows > MAX_ROWS && counted(numRows - MAX_ROWS, 'more row'),
    names.length > MAX_COLUMNS && counted(names.length - MAX_COLUMNS, 'more column'),
  ].filter(Boolean);
  if (more.length > 0) lines.push(`… ${more.join(', ')}`);
  const title = `Table: ${counted(numRows, 'row')}, ${counted(names.length, 'column')}`;
  return [title, ...lines.map((line) => `  ${line}`.trimEnd())].join('\n');
}
