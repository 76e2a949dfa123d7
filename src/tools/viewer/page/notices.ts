// What the page tells the user: problems that stay until they are over, and notices that fade.
import { byId } from './dom.js';

const NOTICE_MS = 7000;

/** Each has one problem at most. */
type Topic = 'source' | 'connection' | 'query';

const problems = new Map<Topic, string>();
let fading: ReturnType<typeof setTimeout>;

/** Without a message, the topic's problem is over. */
export function setProblem(topic: Topic, message?: string): void {
  if (problems.get(topic) === message) return;
  if (message) problems.set(topic, message);
  else problems.delete(topic);
  byId('error').textContent = [...new Set(problems.values())].join('\n');
}

/** A notice that `isLasting` stays until the next one. An empty one clears it. */
export function notify(message: string, isLasting = false): void {
  byId('notice').textContent = message;
  clearTimeout(fading);
  if (message && !isLasting) fading = setTimeout(() => notify(''), NOTICE_MS);
}

let busyCount = 0;

/** Shows the progress bar until `work` settles. */
export async function whileBusy<T>(work: Promise<T>): Promise<T> {
  busyCount++;
  byId('progress').hidden = false;
  try {
    return await work;
  } finally {
    byId('progress').hidden = --busyCount === 0;
  }
}
