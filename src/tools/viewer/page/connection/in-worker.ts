// Puts the page's questions to a Web Worker, which reads the source within the browser.
import { Failure } from '../../failure.js';
import type { Download, Downloaded, Question } from '../../questions.js';
import type { Call, FromWorker, Opening, PageSource, Secrets, ToWorker } from '../../worker-protocol.js';
import type { Transport } from './connection.js';

interface Pending {
  resolve(answer: unknown): void;
  reject(error: unknown): void;
  onPart?(part: Blob): void;
}

export class WorkerTransport implements Transport {
  private readonly worker = new Worker(new URL('worker.js', import.meta.url), { type: 'module' });
  private readonly pending = new Map<number, Pending>();
  private lastId = 0;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      const pending = this.pending.get(data.id);
      if ('part' in data) pending?.onPart?.(data.part);
      else if ('answer' in data) pending?.resolve(data.answer);
      else pending?.reject(new Failure(data.failure.message, data.failure.kind));
    };
    this.worker.onerror = ({ message = 'its script did not load' }) => {
      for (const { reject } of this.pending.values()) reject(new Failure(`The reader failed: ${message}`, 'refused'));
    };
  }

  private post(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  private async call<Answer>(call: Call, signal: AbortSignal, onPart?: Pending['onPart']): Promise<Answer> {
    signal.throwIfAborted();
    const id = ++this.lastId;
    const cancel = (): void => {
      this.post({ id, isCancelled: true });
      this.pending.get(id)!.reject(signal.reason);
    };
    signal.addEventListener('abort', cancel);
    try {
      return await new Promise<Answer>((resolve, reject) => {
        this.pending.set(id, { resolve, reject, onPart });
        this.post({ id, call });
      });
    } finally {
      signal.removeEventListener('abort', cancel);
      this.pending.delete(id);
    }
  }

  open(source: PageSource, secrets: Secrets, signal: AbortSignal): Promise<Opening> {
    return this.call({ open: source, secrets }, signal);
  }

  ask(question: Question, given: unknown[], signal: AbortSignal): Promise<unknown> {
    return this.call({ question, given }, signal);
  }

  download(download: Download, onPart: (part: Blob) => void, signal: AbortSignal): Promise<Downloaded> {
    return this.call({ download }, signal, onPart);
  }

  close(): void {
    this.worker.terminate();
  }
}
