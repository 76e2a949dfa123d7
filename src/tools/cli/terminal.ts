// Everything that the command prints goes through here, so that no data reaches a terminal as a command.

import { fstatSync } from 'node:fs';
import { Writable } from 'node:stream';
import type { OptionValues } from '../../base/option-hint.js';
import { replaceHints } from '../../base/replace-hints.js';
import { printable } from '../../base/show.js';
import { toJson } from './json.js';
import { endBar, hideBar } from './progress.js';

export * from '../../base/wording.js';

/** Escapes control characters other than newlines and tabs. JSON stays equal, as only its strings can hold them. */
export function escapeControls(text: string): string {
  return text.replace(/[^\n\t]+/g, printable);
}

/** A line of output. A file or pipe gets it unchanged. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? escapeControls(text) : text}\n`);
}

/** Takes UTF-8. */
export function textOutput(): Writable {
  if (!process.stdout.isTTY) return process.stdout;
  const decoder = new TextDecoder();
  return new Writable({
    write(chunk, _, done) {
      endBar();
      process.stdout.write(escapeControls(decoder.decode(chunk, { stream: true })), done);
    },
  });
}

/** Whether the output is sure to stay off the terminal: a pipe may lead to a pager. */
export function goesToFile(): boolean {
  return fstatSync(1).isFile();
}

export function printJson(value: unknown): void {
  print(toJson(value));
}

/** The flags that are not named as their options are. */
const FLAGS: Record<string, string> = {
  encryption: 'encrypt',
  'encryption.columns': 'encrypt-column',
  'encryption.plaintextColumns': 'plaintext-columns',
};

/** An option that a message advises, as a flag that can be pasted into a shell. */
function asFlag(name: string, value: OptionValues[string] = true): string {
  if (name === 'encryption' && value === false) return '--decrypt';
  if (name.startsWith('limits.')) return `--limits ${name.slice('limits.'.length)}=N`;
  const flag = FLAGS[name] ?? name.replace('storage.', '').replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (typeof value === 'boolean') return value ? `--${flag}` : `--no-${flag}`;
  const text = String(value);
  if (/^[\w.,/-]+$/.test(text)) return `--${flag} ${text}`;
  return `--${flag} ${/["\\$`!]/.test(text) ? `'${text.replaceAll("'", `'\\''`)}'` : `"${text}"`}`;
}

/** A message of the library, with the options and functions that it advises spelt as the command has them. */
export function withFlags(text: string): string {
  return replaceHints(text, { option: asFlag, function: (name) => `\`inlay ${name}\`` });
}

/** A message, on stderr, which is often a terminal or a log even when it does not say so. */
export function say(text: string): void {
  hideBar();
  process.stderr.write(`${escapeControls(withFlags(text))}\n`);
}
