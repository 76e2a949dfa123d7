// What a file in commands/ defines.

export interface CommandContext {
  /** Aborts on Ctrl-C, and when the pipe that takes the output closes. Give it to every call that takes one. */
  signal: AbortSignal;
}

/** Every command's file loads at each start, so `run` imports whatever is slow to load. */
export interface CommandSpec {
  /** The name and the arguments, as in `head <source...>`. */
  usage: string;
  summary: string;
  flags: FlagGroup[];
  /** Whole command lines, each with what it does. */
  examples: [line: string, purpose: string][];
  /** Flags that other commands have for the same thing, each with this command's own. */
  mistakenFlags?: Record<string, string>;
  /** The exit code of a failure, where 1 means something else. */
  failureCode?: number;
  /** A failure is thrown. `process.exitCode = 1` reports one that the output already explains. */
  run(args: string[], flags: Flags, context: CommandContext): Promise<void>;
}

/** The command line is wrong, so the exit code is 2. */
export class UsageError extends Error {}

/** The third part is a parser, or the choices. */
export type Flag = [spelling: string, help: string, value?: ((text: string, earlier: never) => unknown) | string[]];

export interface FlagGroup {
  heading: string;
  flags: Flag[];
  /** Turns the values of this group's flags into library options. */
  options?(flags: Flags, all: Flags): Flags;
}

/** The values of the flags that were given, by their names in camel case. */
// biome-ignore lint/suspicious/noExplicitAny: each flag's parser decides its type, and the library checks it
export type Flags = Record<string, any>;
