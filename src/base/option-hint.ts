// How a message or note advises an option or a function. The command spells the same hints as flags and subcommands.

export type OptionValues = Record<string, string | number | boolean>;

/** Gives `` `quote: "none"` `` for `{ quote: 'none' }`. Several options are joined by a space, as flags are. */
export function optionHint(options: OptionValues): string {
  return Object.entries(options)
    .map(([name, value]) => `\`${name}: ${JSON.stringify(value)}\``)
    .join(' ');
}

/** For an option whose value is the user's to choose. */
export const optionName = (name: string): string => `the option \`${name}\``;

export const functionHint = (name: string): string => `\`${name}()\``;
