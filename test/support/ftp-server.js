// A small FTP server on loopback that records its commands and misbehaves on request.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { posix } from 'node:path';
import { createInterface } from 'node:readline';

/**
 * Serves `files` (`{ 'a/b.parquet': bytes }`), to anyone unless there is a `password`. `modified` is every file's date.
 * `intercept(verb, argument)` may return a line to answer with, `null` for silence, or `{ dropAfter }` to cut a transfer.
 * The result has `url`, `commands`, `options` (which may be changed), and `close()`.
 */
export async function startFtpServer(options) {
  const commands = [];
  const sockets = new Set();
  const track = (socket) => {
    sockets.add(socket.setNoDelay().on('error', () => {}));
    return socket;
  };

  const server = createServer((control) => {
    const say = (line) => control.write(`${line}\r\n`);
    const session = { folder: '/', offset: 0 };
    const pathOf = (argument) => posix.resolve(session.folder, argument).slice(1);
    const below = (folder) => Object.keys(options.files).filter((path) => !folder || path.startsWith(`${folder}/`));
    const transfer = async (bytes) => {
      say('150 Sending');
      (await session.data).end(bytes, () => say('226 Done'));
    };
    const verbs = {
      USER: () => '331 Password, please',
      PASS: (given) => ((options.password ?? given) === given ? '230 Welcome' : `530 ${given} is wrong`),
      FEAT: () => '211-Features\r\n MLST size;type;\r\n REST STREAM\r\n211 End',
      TYPE: () => '200 OK',
      PWD: () => `257 "${session.folder}"`,
      CWD(argument) {
        if (below(pathOf(argument)).length === 0) return '550 No such folder';
        session.folder = `/${pathOf(argument)}`;
        return '250 OK';
      },
      SIZE: (_, file) => (file ? `213 ${file.length}` : '550 No such file'),
      MDTM: () => `213 ${options.modified ?? '20240506070809'}`,
      async EPSV() {
        const passive = createServer();
        session.data = new Promise((resolve) => passive.on('connection', (socket) => resolve(track(socket))));
        control.on('close', () => passive.close());
        await once(passive.listen(0, '127.0.0.1'), 'listening');
        return `229 Passive (|||${passive.address().port}|)`;
      },
      REST(offset) {
        session.offset = Number(offset);
        return '350 Go on';
      },
      RETR: (_, file, { dropAfter } = {}) =>
        file ? transfer(file.subarray(session.offset).subarray(0, dropAfter)) : '550 No such file',
      MLSD() {
        const folder = pathOf('.');
        const lines = below(folder).map((path) => {
          const [name, deeper] = posix.relative(`/${folder}`, `/${path}`).split('/');
          return deeper ? `type=dir; ${name}\r\n` : `type=file;size=${options.files[path].length}; ${name}\r\n`;
        });
        return transfer([...new Set(lines)].join(''));
      },
    };
    const lines = createInterface({ input: track(control) }).on('error', () => {});
    lines.on('line', async (line) => {
      commands.push(line);
      const [, verb, argument] = /^(\S*) ?(.*)/.exec(line);
      const verdict = options.intercept?.(verb, argument);
      if (verdict === null) return;
      if (typeof verdict === 'string') return say(verdict);
      const reply = verbs[verb] ? await verbs[verb](argument, options.files[pathOf(argument)], verdict) : '502 Unknown';
      if (reply) say(reply);
    });
    say('220 Ready');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `ftp://127.0.0.1:${server.address().port}`,
    commands,
    options,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}
