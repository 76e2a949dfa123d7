// The command on a real pseudo-terminal.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { write } from 'inlay';
import { CLI, temporaryFolder } from '../support/cli.js';
import { pythonJson } from '../support/python.js';

const FLIGHTS = fileURLToPath(new URL('../../node_modules/vega-datasets/data/flights-3m.parquet', import.meta.url));
const folder = temporaryFolder();

const DRIVER = `
import fcntl, json, os, pty, struct, sys, termios, unicodedata
folder, width, interrupt_at, *command = sys.argv[1:]
pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(1, termios.TIOCSWINSZ, struct.pack('HHHH', 24, int(width), 0, 0))
    os.chdir(folder)
    os.execve(command[0], command, {**os.environ, 'TERM': 'xterm'})
seen = b''
while True:
    try:
        part = os.read(terminal, 65536)
    except OSError:
        break
    if not part:
        break
    seen += part
    if interrupt_at and interrupt_at.encode() in seen:
        os.write(terminal, b'\\x03')
        interrupt_at = ''
text = seen.decode().replace('\\r\\n', '\\n')
cells = lambda c: 0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in 'WF' else 1
widths = [sum(map(cells, line)) for line in text.splitlines()]
print(json.dumps({'text': text, 'widths': widths, 'status': os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])}))
`;

/** A bar waits a moment before it shows. With this clock, each reading is a second later, however fast the machine. */
const RACING_CLOCK = '--import=data:text/javascript,let now = 0; performance.now = () => (now += 1000);';

function onTerminal(args, { width = 80, interruptAt = '', showsBar = interruptAt !== '' } = {}) {
  const node = showsBar ? [process.execPath, RACING_CLOCK] : [process.execPath];
  return pythonJson(DRIVER, folder, String(width), interruptAt, ...node, CLI, ...args);
}

test('a table fits the window, with wide characters aligned and numbers whole', async () => {
  const texts = ['東京都'.repeat(20), 'e\u0301'.repeat(70), '😀'.repeat(30), 'short'];
  await write(
    join(folder, 'wide.parquet'),
    texts.map((text) => ({ text, n: -(2n ** 63n), more: 'x'.repeat(50) })),
  );
  const fitted = onTerminal(['head', 'wide.parquet', '-c', 'text,n'], { width: 50 });
  assert.deepEqual(fitted.widths, Array(7).fill(50));
  assert.match(fitted.text, /^東京都.*… +-9223372036854775808$/m);
  assert.match(onTerminal(['head', 'wide.parquet'], { width: 40 }).text, /-9223372036854775808\n… and 1 more column/);
  assert.ok(Math.max(...onTerminal(['meta', FLIGHTS], { width: 200 }).widths) <= 200);
});

test('a table leaves out columns before it cuts a timestamp', async () => {
  const texts = Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`text${i}`, 'x'.repeat(30)]));
  const rows = [1, 2].map((second) => ({ at: new Date(Date.UTC(2020, 4, 14, 12, 0, second)), ...texts }));
  await write(join(folder, 'times.parquet'), rows);
  const { text, widths } = onTerminal(['head', 'times.parquet'], { width: 130 });
  assert.match(text, /^2020-05-14T12:00:01(\.000)?Z .*\n2020-05-14T12:00:02(\.000)?Z /m);
  assert.ok(Math.max(...widths) <= 130);
});

/** On a slow machine even a small job shows a progress bar, which moves the cursor with these. */
const BAR_CODES = ['\x1b7', '\x1b8', '\x1b[1G', '\x1b[0K', '\x1b[2K'];

test('no control character reaches the terminal', async () => {
  const hostile = 'a\x1b]0;title\x07\x1b[2J\x9b31m\x7f\r\b\u202eb';
  const rows = [{ [hostile]: hostile, nested: { [hostile]: [hostile] } }];
  await write(join(folder, 'hostile.parquet'), rows, { keyValues: { [hostile]: hostile } });
  writeFileSync(join(folder, 'hostile.csv'), `"${hostile}"\n"${hostile}"\n`);
  const runs = [
    ...['table', 'csv', 'tsv', 'json', 'jsonl'].map((format) => ['cat', 'hostile.parquet', '-f', format]),
    ...['schema', 'meta'].flatMap((command) => [
      [command, 'hostile.parquet'],
      [command, 'hostile.parquet', '--json'],
    ]),
    ['convert', 'hostile.csv', '-o', '-', '--to', 'csv'],
    ['convert', 'hostile.csv', '-o', 'x.parquet', '--types', `${JSON.stringify(hostile)}: int32`],
    ['cat', `${hostile}.parquet`],
    ['cat', 'hostile.parquet', `--${hostile}`],
  ];
  for (const args of runs) {
    const text = BAR_CODES.reduce((rest, code) => rest.replaceAll(code, ''), onTerminal(args, { width: 300 }).text);
    assert.match(text, /\\u009b31m/, args.join(' '));
    assert.doesNotMatch(text.replace(/[\n\t]/g, ''), /[\p{Cc}\u202e]/u, args.join(' '));
  }
  assert.deepEqual(JSON.parse(onTerminal(['cat', 'hostile.parquet', '--json']).text), rows);
  const refused = onTerminal(['convert', 'hostile.csv', '-o', '-', '--to', 'parquet']);
  assert.deepEqual([refused.status, /not for a terminal/.test(refused.text)], [2, true]);
});

test("a count's bar shows no number of rows before it has one", () => {
  const { text } = onTerminal(['count', ...Array(40).fill(FLIGHTS), '--where', 'delay > 7'], { interruptAt: '%' });
  assert.match(text, /[█░]{24} +\d+% +reading/);
  assert.doesNotMatch(text, / 0 rows/);
});

test('a bar shows progress, and Ctrl-C leaves the old target', () => {
  writeFileSync(join(folder, 'old.csv.gz'), 'old');
  const { text, status } = onTerminal(['convert', FLIGHTS, '-o', 'old.csv.gz'], { interruptAt: 'rows' });
  assert.match(text, /[█░]{24} +\d+% +[\d,]+ rows/);
  assert.equal(status, -2);
  assert.equal(readFileSync(join(folder, 'old.csv.gz'), 'utf8'), 'old');
  assert.deepEqual(
    readdirSync(folder).filter((name) => name.includes('partial')),
    [],
  );
});

test('each command that asks a question shows a bar, and stops at Ctrl-C', () => {
  const many = Array(40).fill(FLIGHTS);
  const commands = [
    ['aggregate', ...many, '--group-by', 'origin', '--values', 'late=median(delay)'],
    ['count', ...many, '--by', 'origin'],
    ['describe', ...many],
    ['tail', ...many, '--where', 'delay > 7'],
    ['sample', ...many, '--where', 'delay > 7'],
    ['head', ...many, '--order-by', 'distance', '--limit', '300000'],
    ['diff', FLIGHTS, FLIGHTS],
  ];
  for (const args of commands) {
    const { text, status } = onTerminal(args, { interruptAt: '%' });
    assert.match(text, /[█░]{24} +\d+% +(reading|[\d,]+ rows)/, args[0]);
    assert.equal(status, -2, args[0]);
  }
});

test('a bar is gone before the answer, and --quiet shows none', () => {
  const args = ['describe', FLIGHTS, '--json'];
  const { text } = onTerminal(args, { showsBar: true });
  assert.match(text, /░/);
  const answer = text.slice(text.lastIndexOf('\x1b[2K') + 4);
  assert.equal(answer, onTerminal([...args, '--quiet'], { showsBar: true }).text);
  assert.equal(JSON.parse(answer).length, 5);
});
