// Reads the command line, runs a command, and turns its failure into a message and an exit code.

import { Command, CommanderError, Option } from 'commander';
import { messageOf, withPlace } from '../../base/errors.js';
import { VERSION } from '../../base/version.js';
import { InlayError } from '../../index.js';
import { type CommandSpec, type Flags, UsageError } from './command.js';
import { flagName } from './flags.js';
import { interruptibly, watchOutput } from './interrupt.js';
import { escapeControls, say } from './terminal.js';

function addCommand(program: Command, spec: CommandSpec): void {
  const command = program.command(spec.usage).description(spec.summary);
  for (const { heading, flags } of spec.flags) {
    for (const [spelling, help, value] of flags) {
      const option = new Option(spelling, help).helpGroup(`${heading}:`);
      if (Array.isArray(value)) option.choices(value);
      else if (value) option.argParser(value as (text: string, earlier: unknown) => unknown);
      command.addOption(option);
    }
  }
  const examples = spec.examples.map(([line, purpose]) => `  # ${purpose}\n  ${line}`);
  command.addHelpText('after', `\nExamples:\n${examples.join('\n\n')}`);
  command.action(async () => {
    // Commander sets a flag such as --no-header to true by itself, which would overrule the library's default.
    const given = Object.entries(command.opts()).filter(([name]) => command.getOptionValueSource(name) === 'cli');
    try {
      await interruptibly((signal) => spec.run(command.args, Object.fromEntries(given), { signal }));
    } catch (error) {
      say(`inlay: ${inFlagTerms(error, spec)}${keyAdvice(error, command.opts())}`);
      process.exitCode = isMisuse(error) ? 2 : (spec.failureCode ?? 1);
    }
  });
}

/** Whether the command line is wrong whatever the files hold. Other files might have a column that these lack. */
function isMisuse(error: unknown): boolean {
  if (!(error instanceof InlayError)) return error instanceof UsageError;
  if (error.file !== undefined || error.kind === 'no-column') return false;
  return error.code === 'invalid-option' || error.code === 'invalid-schema';
}

/** The library names an option where the user gave a flag. */
function inFlagTerms(error: unknown, spec: CommandSpec): string {
  if (!(error instanceof InlayError) || !error.option) return messageOf(error);
  const { option, reason } = error;
  // An entry of --values is named as the user wrote it.
  const [, entry] = /^values\.(.*)/s.exec(option) ?? [];
  const name = entry ? 'values' : option.replace('storage.', '');
  const rest = (entry ? ` ${entry}` : '') + reason.slice(option.length);
  const flag = spec.flags.flatMap(({ flags }) => flags).find((flag) => flagName(flag) === name);
  return flag ? withPlace(/--[\w-]+/.exec(flag[0]) + rest, error) : error.message;
}

/** Other programs' spellings of a sort or partition key are taken as a column's name, which is then not found. */
function keyAdvice(error: unknown, { orderBy = [], partitionBy = [] }: Flags): string {
  if (!(error instanceof InlayError) || error.kind !== 'no-column') return '';
  if (orderBy.some(({ column }: Flags) => /^-|[\s:](asc|desc)(ending)?$/i.test(column)))
    return '; a direction is written as in --order-by total:desc';
  return partitionBy.some((key: string) => key.includes(':')) ? '; --partition-by takes columns, not periods' : '';
}

/** Commander's complaint about a command line. By itself it suggests only a flag that is spelt much the same. */
function usageMessage(complaint: string, spec: CommandSpec | undefined): string {
  const [, unknown] = /^error: unknown option '(-[\w-]+)/.exec(complaint) ?? [];
  const meant = spec?.mistakenFlags?.[unknown];
  const text = meant ? `error: unknown option '${unknown}'\n(Did you mean ${meant}?)\n` : complaint;
  return escapeControls(text.replace(/^error:/, 'inlay:'));
}

export async function runProgram(commands: CommandSpec[]): Promise<void> {
  watchOutput();
  const named = commands.find(({ usage }) => usage.split(' ')[0] === process.argv[2]);
  const program = new Command('inlay')
    .description('Read, write, inspect and convert Parquet files.')
    .version(VERSION, '-v, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', "print a command's flags and examples")
    .configureHelp({ subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options] ', '')}` })
    .configureOutput({ outputError: (text, write) => write(usageMessage(text, named)) })
    .showHelpAfterError('Add --help for the flags and examples.')
    .exitOverride();
  // Setting up the flags of every command takes several milliseconds, and only the help needs them all.
  for (const spec of named ? [named] : commands) addCommand(program, spec);
  program.addHelpText('after', `\nExamples:\n${commands.map(({ examples }) => `  ${examples[0][0]}`).join('\n')}`);
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  }
}
