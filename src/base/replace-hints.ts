// Lets the command spell a message's hints as flags and subcommands.
import type { OptionValues } from './option-hint.js';

export interface Spelling {
  option(name: string, value?: OptionValues[string]): string;
  function(name: string): string;
}

const HINT =
  /`([a-z][A-Za-z]*): ("(?:[^"\\]|\\["\\/bfnrt]|\\u[\da-f]{4})*"|\d+|true|false)`|the option `([A-Za-z.]+)`|`([a-z]+)\(\)`/g;

/** Rewrites each hint that the functions of option-hint.ts put in a message. */
export function replaceHints(message: string, spell: Spelling): string {
  return message.replace(HINT, (_, name, value, bareName, called) =>
    called ? spell.function(called) : spell.option(name ?? bareName, value && JSON.parse(value)),
  );
}
