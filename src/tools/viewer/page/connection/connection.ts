// The page's line to a reader.
import { Failure } from '../../failure.js';
import type { Download, Downloaded, Question, Questions } from '../../questions.js';
import { setProblem } from '../notices.js';
import { pause } from '../task.js';

export type Answer<Name extends Question> = ReturnType<Questions[Name]>;

/** A call fails with a `Failure`, or with its signal's reason. */
export interface Transport {
  ask(question: Question, given: unknown[], signal: AbortSignal): Promise<unknown>;
  download(download: Download, onPart: (part: Blob) => void, signal: AbortSignal): Promise<Downloaded>;
  close?(): void;
}

const [FIRST_RETRY_MS, LAST_RETRY_MS] = [500, 4000];

export class Connection {
  /** The questions that wait for the source to come back. */
  private waiting = 0;

  /** `onOutdated` hears that the source has changed since it was opened. */
  constructor(
    readonly transport: Transport,
    private readonly onOutdated: (connection: Connection) => void,
  ) {}

  /** While the source cannot be reached, it says so and asks again. */
  async ask<Name extends Question>(
    signal: AbortSignal,
    question: Name,
    ...given: Parameters<Questions[Name]>
  ): Promise<Answer<Name>> {
    let hasWaited = false;
    try {
      for (let delay = FIRST_RETRY_MS; ; delay = Math.min(2 * delay, LAST_RETRY_MS)) {
        try {
          const answer = await this.transport.ask(question, given, signal);
          signal.throwIfAborted();
          return answer as Answer<Name>;
        } catch (error) {
          signal.throwIfAborted();
          const kind = error instanceof Failure && error.kind;
          if (kind === 'outdated') this.onOutdated(this);
          if (kind !== 'unreachable') throw error;
          setProblem('connection', `${(error as Failure).message}\nTrying again…`);
        }
        if (!hasWaited) this.waiting++;
        hasWaited = true;
        await pause(delay, signal);
      }
    } finally {
      if (hasWaited && --this.waiting === 0) setProblem('connection');
    }
  }
}
