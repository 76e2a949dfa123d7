import { addressOf } from '../../viewer/address.js';
import { type CommandSpec, type Flags, UsageError } from '../command.js';
import { summaryFlags } from '../flags.js';
import { wholeNumber } from '../parsers.js';
import { print, say } from '../terminal.js';

const OPENERS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'open', win32: 'explorer' };
const LAST_PORT = 65535;

/**
 * Other users can see a program's arguments, so the browser is given a private file that leads to the address.
 * Where this fails, the printed address still serves.
 */
function openInBrowser(url: string, signal: AbortSignal): void {
  const { spawn } = process.getBuiltinModule('node:child_process');
  const fs = process.getBuiltinModule('node:fs');
  const { join } = process.getBuiltinModule('node:path');
  const folder = fs.mkdtempSync(join(process.getBuiltinModule('node:os').tmpdir(), 'inlay-view-'));
  signal.addEventListener('abort', () => fs.rmSync(folder, { recursive: true, force: true }));
  const page = join(folder, 'open.html');
  fs.writeFileSync(page, `<!doctype html><meta http-equiv="refresh" content="0; url=${url.replaceAll('&', '&amp;')}">`);
  const opener = spawn(OPENERS[process.platform] ?? 'xdg-open', [page], { stdio: 'ignore', detached: true });
  opener.on('error', () => {}).unref();
}

export const view: CommandSpec = {
  usage: 'view <source...>',
  summary: 'explore a file, dataset or table in a browser',
  flags: [
    {
      heading: 'Options',
      flags: [
        ['--port <number>', 'the port on 127.0.0.1 (default: any free one)', wholeNumber],
        ['--no-open', 'only print the address'],
      ],
    },
    ...summaryFlags('where', 'orderBy'),
  ],
  examples: [
    ['inlay view orders.parquet', 'Rows to sort and filter, with a histogram of each column'],
    ['inlay view orders.csv --where "total > 100" --order-by total:desc', 'Starts with a filter and an order'],
    ['inlay view s3://shop/orders/ --port 8080 --no-open', 'A dataset; the keys stay in this process'],
  ],
  async run(sources, flags, { signal }) {
    if (flags.port > LAST_PORT) throw new UsageError(`--port must be at most ${LAST_PORT}`);
    const [{ startReaders }, { serveViewer }] = await Promise.all([
      import('../view-source.js'),
      import('../view-server.js'),
    ]);
    const query = { where: flags.where ?? '', order: flags.orderBy ?? [] };
    if (query.order.some(({ nullsFirst }: Flags) => nullsFirst)) throw new UsageError('the viewer puts nulls last');
    const readers = await startReaders(sources, flags, signal);
    try {
      await (await readers.current())?.reader.answer('check', [query], signal);
      const { server, url: root } = await serveViewer(readers, flags.port ?? 0);
      const url = root + addressOf(query);
      print(url);
      say('Press Ctrl-C to stop.');
      if (flags.open !== false && process.stdout.isTTY && !signal.aborted) openInBrowser(url, signal);
      if (!signal.aborted) await new Promise((resolve) => signal.addEventListener('abort', resolve));
      server.close().closeAllConnections();
    } finally {
      await readers.close();
    }
  },
};
