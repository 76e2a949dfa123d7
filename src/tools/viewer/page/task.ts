// Work that a newer request makes useless.

/** Runs one piece of work at a time. Starting another aborts the one before, whose failure then goes unheard. */
export class Task {
  private running: AbortController | undefined;

  constructor(private readonly onFailure: (error: Error) => void) {}

  get isRunning(): boolean {
    return this.running !== undefined;
  }

  async start(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.stop();
    const running = (this.running = new AbortController());
    try {
      await work(running.signal);
    } catch (error) {
      if (!running.signal.aborted) this.onFailure(error as Error);
    }
    if (this.running === running) this.running = undefined;
  }

  stop(): void {
    this.running?.abort();
    this.running = undefined;
  }
}

export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, ms));
  signal.throwIfAborted();
}
