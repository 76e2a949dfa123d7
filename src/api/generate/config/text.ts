// A config's text, and the errors that point into it.
import { type ErrorCode, InlayError } from '../../../base/errors.js';

/** A longer line is shown in part. */
const SHOWN_WIDTH = 160;

/** A fault in a config. Its message shows the line. */
export class ConfigError extends InlayError {
  /** @internal A bundler renames the class. */
  static override readonly name: string = 'ConfigError';
  /** All the faults that were found with this one, itself included, in the config's order. */
  declare readonly faults: readonly ConfigError[];
  constructor(
    code: ErrorCode,
    reason: string,
    file: string | undefined,
    /** Both count from 1. */
    readonly position: { line: number; column: number },
  ) {
    super(code, reason, { file });
    Object.defineProperty(this, 'faults', { value: [this], configurable: true });
  }
}

const byPosition = ({ position: a }: ConfigError, { position: b }: ConfigError): number =>
  a.line - b.line || a.column - b.column;

export class ConfigText {
  readonly text: string;
  private readonly faults = new Set<ConfigError>();
  private readonly doubts = new Map<string, ConfigError>();

  constructor(
    text: string,
    readonly file?: string,
  ) {
    this.text = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  }

  /** Keeps a fault for `throwFaults`, so that the search for others can go on. Any other error is thrown. */
  note(error: unknown): ConfigError {
    if (!(error instanceof ConfigError)) throw error;
    this.faults.add(error);
    return error;
  }

  /** A fault is noted, and ends only this part of the work. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return work();
    } catch (error) {
      this.note(error);
      return undefined;
    }
  }

  /** Throws the first fault that was noted, if any, with all of them in its `faults`. */
  throwFaults(): void {
    const [first] = this.faults;
    if (first) throw Object.defineProperty(first, 'faults', { value: [...this.faults].sort(byPosition) });
  }

  /** For something that runs, but is probably not what was meant. */
  warn(offset: number, reason: string): void {
    this.doubts.set(`${offset} ${reason}`, this.error(offset, reason));
  }

  get warnings(): ConfigError[] {
    return [...this.doubts.values()].sort(byPosition);
  }

  positionOf(offset: number): { line: number; column: number } {
    const lines = this.text.slice(0, offset).split('\n');
    return { line: lines.length, column: [...lines.at(-1)!].length + 1 };
  }

  error(offset: number, reason: string, code: ErrorCode = 'invalid-schema'): ConfigError {
    const { line, column } = this.positionOf(offset);
    const first = column > SHOWN_WIDTH ? column - SHOWN_WIDTH / 2 : 0;
    const characters = [...this.text.split('\n')[line - 1]].slice(first, first + SHOWN_WIDTH);
    const excerpt = `  ${line} | ${characters.join('')}\n  ${' '.repeat(`${line}`.length)} | ${' '.repeat(column - 1 - first)}^`;
    // A control character would act on the terminal.
    const message = `line ${line}, column ${column}: ${reason}\n${excerpt}`.replace(/[^\n\x20-\x7e\xa0-\uffff]/g, ' ');
    return new ConfigError(code, message, this.file, { line, column });
  }

  /** For a part of the language that Inlay lacks. */
  refusal(offset: number, what: string, advice = 'docs/tdc.md lists what is'): ConfigError {
    return this.error(offset, `${what} is not supported; ${advice}`, 'unsupported');
  }
}
