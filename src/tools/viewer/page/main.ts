// The viewer's page: opens the source that it is served for, that its address names, or that the user brings.
import type { LocalFile, PageSource, Secrets } from '../worker-protocol.js';
import { Connection, type Transport } from './connection/connection.js';
import { WorkerTransport } from './connection/in-worker.js';
import { served } from './connection/served.js';
import { askForKeys } from './dialogs/keys.js';
import { byId } from './dom.js';
import { onLocalFiles } from './dropping.js';
import { Explorer } from './explorer.js';
import { notify, setProblem, whileBusy } from './notices.js';
import { Task } from './task.js';

/** Undefined if the user gives up. */
type Opener = (signal: AbortSignal) => Promise<Transport | undefined>;

const explorer = new Explorer();
const opening = new Task(({ message }) => setProblem('source', message));
let shown: Connection | undefined;

/** Asks for keys until the source opens with all of them, or the user has left the others blank. */
async function unlock(worker: WorkerTransport, source: PageSource, signal: AbortSignal): Promise<boolean> {
  const secrets: Secrets = { keys: new Map() };
  for (const offered = new Set<string>(); ; ) {
    const opened = await whileBusy(worker.open(source, secrets, signal));
    const { keys, error } = opened;
    if (error === undefined && keys.every(({ name }) => offered.has(name))) return true;
    if (keys.length === 0) throw new Error(error);
    for (const { name } of keys) offered.add(name);
    if (!(await askForKeys(opened, secrets, signal))) return false;
  }
}

const inWorker =
  (given: PageSource | Promise<LocalFile[]>): Opener =>
  async (signal) => {
    const source = await given;
    if (source.length === 0) throw new Error('The folder holds no files.');
    const worker = new WorkerTransport();
    let isOpen = false;
    try {
      isOpen = await unlock(worker, source, signal);
      return isOpen ? worker : undefined;
    } finally {
      if (!isOpen) worker.close();
    }
  };

/** `isAgain` says that the source is the one on show, which has changed. */
async function show(opener: Opener, isAgain = false): Promise<void> {
  setProblem('source');
  document.body.ariaBusy = 'true';
  await opening.start(async (signal) => {
    const transport = await opener(signal);
    if (!transport) return;
    const connection = new Connection(transport, (outdated) => {
      if (outdated === shown && !opening.isRunning) void show(opener, true);
    });
    const overview = await whileBusy(connection.ask(signal, 'overview'));
    // The address may have the filter of a source that the user has moved on from.
    const keepsQuery = isAgain || !shown;
    const before = shown;
    shown = connection;
    byId('welcome').hidden = true;
    for (const id of ['work', 'offer-download']) byId(id).hidden = false;
    explorer.show(connection, overview, keepsQuery);
    before?.transport.close?.();
    if (isAgain) notify('The source has changed, and is shown as it is now.');
  });
  if (!opening.isRunning) document.body.ariaBusy = null;
}

onLocalFiles((files) => void show(inWorker(files)));
for (const closer of document.querySelectorAll('[data-closes]'))
  closer.addEventListener('click', () => closer.closest('dialog')!.close());

const named = new URLSearchParams(location.search).get('source');
const url = named && URL.canParse(named, location.href) && new URL(named, location.href);
if ('served' in document.body.dataset) void show(async () => served());
else if (url && url.origin === location.origin) void show(inWorker(url.href));
else if (named) setProblem('source', 'This page opens only addresses on its own host. For any other, run inlay view.');
