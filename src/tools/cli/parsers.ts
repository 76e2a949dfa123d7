// Turns the text after a flag into a value. `earlier` is the value so far of a flag that may be repeated.
import { existsSync, readFileSync } from 'node:fs';
import { InvalidArgumentError } from 'commander';
import { type Flags, UsageError } from './command.js';

export function wholeNumber(text: string): number {
  if (!/^-?\d+(_\d+)*$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text.replaceAll('_', ''));
}

/** Bytes, or with K, M or G for powers of 1024. */
export function byteSize(text: string): number {
  const [, count, unit] = /^(\d+) ?(?:([kmg])i?)?b?$/i.exec(text) ?? [];
  if (!count) throw new InvalidArgumentError('It must be a size such as 65536, 64K or 1M.');
  return Number(count) * 1024 ** ' kmg'.indexOf(unit?.toLowerCase() ?? ' ');
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Names with commas between them. One that holds a comma goes in double quotes. */
export function names(text: string, earlier: string[] = []): string[] {
  const found = [...`${text},`.matchAll(/\s*(?:"((?:[^"]|"")*)"|([^,]*?))\s*,/g)];
  if (found.some(([, , bare]) => bare === '')) throw new InvalidArgumentError('A name is missing.');
  return [...earlier, ...found.map(([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"'))];
}

/** `day,total:desc`, and `total:desc:nulls-first`. */
export function sortKeys(text: string, earlier: object[] = []): object[] {
  const keys = names(text).map((name) => {
    const [, column, direction = '', nulls = ''] = /^(.*?)(?::(asc|desc))?(?::nulls-(first|last))?$/is.exec(name)!;
    return { column, descending: /desc/i.test(direction), nullsFirst: /first/i.test(nulls) };
  });
  return [...earlier, ...keys];
}

export function numbers(text: string, earlier: number[] = []): number[] {
  return [...earlier, ...names(text).map(wholeNumber)];
}

export function pairs(separator: string): (text: string, earlier?: Record<string, string>) => Record<string, string> {
  return (text, earlier) => {
    const at = text.indexOf(separator);
    if (at < 1) throw new InvalidArgumentError(`It must be a name and a value, with "${separator}" between them.`);
    return { ...earlier, [text.slice(0, at)]: text.slice(at + 1) };
  };
}

/** `year=2024,month=5`. A pair that holds a comma goes in double quotes, and null is spelt as in a folder's name. */
export function partitions(text: string, earlier: object[] = []): object[] {
  const entries = names(text).flatMap((pair) => Object.entries(pairs('=')(pair)));
  if (new Set(entries.map(([key]) => key)).size < entries.length)
    throw new InvalidArgumentError('A key comes twice; repeat the flag for each partition.');
  const values = entries.map(([key, value]) => [key, value === '__HIVE_DEFAULT_PARTITION__' ? null : value]);
  return [...earlier, Object.fromEntries(values)];
}

/**
 * Each is `Name: value`, or with the server that it is for, `https://host Name: value`.
 * `@FILE` stands for the lines of a file, and `@-` for those of standard input, which keeps them off the command line.
 * They are read after the command line, whose own errors would show them.
 */
export function headers(lines: string[]): Record<string, string | Record<string, string>> {
  const all: ReturnType<typeof headers> = {};
  for (const line of lines.flatMap((given) => (given[0] === '@' ? headersIn(given.slice(1)) : given))) {
    const [, server, name, value] = /^(?:(\w+:\/\/\S*)\s+)?([^:]+):(.*)$/s.exec(line) ?? [];
    if (name === undefined) throw new UsageError('--headers takes a name and a value, with ":" between them');
    if (server === undefined) all[name] = value;
    else all[server] = { ...(all[server] as Record<string, string>), [name]: value };
  }
  return all;
}

function headersIn(path: string): string[] {
  try {
    return new TextDecoder().decode(readFileSync(path === '-' ? 0 : path)).match(/\S.*/g) ?? [];
  } catch (error) {
    throw new UsageError(`--headers names a file that cannot be read (${(error as Error).message})`);
  }
}

/** The type notation or what `schema --json` prints, given itself or in a file. */
export function schemaText(argument: string): string {
  const text = textOrFile(argument);
  if (!/^\s*\{\s*"fields"\s*:\s*\[\s*\{/.test(text)) return text;
  try {
    const { fields }: { fields: { name: string; type: string }[] } = JSON.parse(text);
    return `{ ${fields.map(({ name, type }) => `${JSON.stringify(name)}: ${type}`).join(', ')} }`;
  } catch (error) {
    throw new InvalidArgumentError(
      `It is not the JSON that \`inlay schema --json\` prints (${(error as Error).message}).`,
    );
  }
}

function textOrFile(text: string): string {
  if (/[:{]/.test(text) && !existsSync(text)) return text;
  try {
    const bytes = readFileSync(text);
    // Windows PowerShell saves `inlay schema > file` as UTF-16.
    return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    const { message } = error as Error;
    throw new InvalidArgumentError(`It is neither a schema such as "id: int64" nor a readable file (${message}).`);
  }
}

type ColumnSettings = Record<string, Record<string, unknown>>;

export const camelCase = (name: string): string => name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
const literal = (text: string): unknown => (/^(true|false|-?\d+(\.\d+)?)$/.test(text) ? JSON.parse(text) : text);

/** `price:compression=zstd,dictionary=false`. A setting without a value is true. */
export function columnSettings(text: string, earlier: ColumnSettings = {}): ColumnSettings {
  const at = text.lastIndexOf(':');
  if (at < 1) throw new InvalidArgumentError('It must be like price:compression=zstd,dictionary=false.');
  const column = text.slice(0, at);
  const settings = names(text.slice(at + 1)).map((setting) => {
    const [name, value = 'true'] = setting.split('=');
    const given = literal(value);
    return [camelCase(name), camelCase(name) === 'bloomFilter' && typeof given === 'number' ? { fpp: given } : given];
  });
  return { ...earlier, [column]: { ...earlier[column], ...Object.fromEntries(settings) } };
}

/** `city,at:day,price:10`. Two keys of one column are named for their periods or widths, as `at_day` is. */
export function groupKeys(text: string, earlier: Flags[] = []): Flags[] {
  const keys = names(text).map((name): Flags => {
    const [, column, by] = /^(.+):([a-z]+|[\d.]+)$/s.exec(name) ?? [];
    const isQuoted = text.includes(`"${name}"`);
    return by === undefined || isQuoted ? { column: name } : { column, by: /\d/.test(by) ? Number(by) : by };
  });
  const all = [...earlier, ...keys];
  const isRepeated = (key: Flags): boolean => all.some((other) => other !== key && other.column === key.column);
  return all.map((key) => (key.by !== undefined && isRepeated(key) ? { ...key, as: `${key.column}_${key.by}` } : key));
}

/** Cuts at the commas that are outside brackets and quotes. */
function splitList(text: string): string[] {
  const items = [''];
  let depth = 0;
  for (const [part] of text.matchAll(/"[^"]*"|`[^`]*`|./gs)) {
    depth += Number(part === '(') - Number(part === ')');
    if (part === ',' && depth === 0) items.push('');
    else items[items.length - 1] += part;
  }
  return items.map((item) => item.trim());
}

/** `n=count(), total=sum(price*qty), p95=quantile(ms, 0.95)`. A value without a name is named as it is written. */
export function valueList(text: string, earlier: Flags = {}): Flags {
  const entries = Object.entries(earlier);
  for (const item of splitList(text)) {
    const [, quoted, bare, called, inside = ''] =
      /^(?:(?:"([^"]*)"|([^=("]+?))\s*=\s*)?(\w+)\s*(?:\((.*)\))?$/s.exec(item) ?? [];
    let name = called?.toLowerCase().replace(/^count_?distinct$/, 'countDistinct');
    let [argument, at, ...others] = splitList(inside);
    if (name === 'count' && /^distinct\s/i.test(argument))
      [name, argument] = ['countDistinct', argument.replace(/^\w+\s+/, '')];
    const countsRows = name === 'count' && /^\*?$/.test(argument);
    if (!name || others.length > 0 || (argument === '' && !countsRows)) {
      throw new InvalidArgumentError('It must be like "n=count(), total=sum(price*qty), p95=quantile(ms, 0.95)".');
    }
    const label = quoted ?? bare ?? (countsRows ? 'count' : item);
    if (entries.some(([other]) => other === label)) throw new InvalidArgumentError(`It names "${label}" twice.`);
    entries.push([label, countsRows ? 'count' : { [name]: argument, at: at ? Number(at) : undefined }]);
  }
  return Object.fromEntries(entries);
}
