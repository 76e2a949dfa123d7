// The text of docs/benchmarks.md.
import { SHAPES } from '../data/shapes.js';
import { figure, list, megabytes, milliseconds, percent, table, times } from '../harness/report.js';
import { failures, groupBy, ranked, score } from '../harness/score.js';
import { findJob, SUITES } from '../suites/index.js';
import { reasonFor } from './reasons.js';

const METHOD = `## Method

- **Run once** is a whole process, from start to exit: the \`inlay\` command or a script that imports the library, beside a script that calls a peer from Node.
  **Warm** is one call in a process that has had three untimed turns already, each of one call or as many as fit in 150 ms.
- The releases of Node come from conda-forge, whose builds have no start-up snapshot. Each process starts later than on the official build, by the same time for every contender.
  That pulls the ratios of short jobs that run once towards 1.
- Contenders take turns, in an order that changes with each round. Each gets as many turns, five by default, and its figure is their median.
  A turn at a very short job is many calls. In a warm race, every contender's heap is collected between its turns, untimed,
  which also costs JavaScript some of its optimised code.
- A **ratio** is the fastest peer's time over Inlay's, so above 1 Inlay is ahead. A job's ratio is the geometric mean over its shapes.
  On a shared machine it moves by about a tenth from one run to the next, and that of one shape by more.
- Every turn's result is checked, untimed. DuckDB reads each written file back, and must find every value. A result in memory must have the
  row count, and the values in about 32 evenly spaced rows, that DuckDB reads. A process may take 4 GiB, and a turn two minutes.
- Inlay runs with its default options, so it also verifies and writes page checksums, and syncs a file to the disk before it renames it.
  On Node 24 the command has its [cache of compiled code](command.md#the-cache-of-compiled-code), as on every run but a user's first.
- Each peer is used in the fastest way that we found, and races twice where either of two ways may win: Polars lazily and eagerly, and parquet-wasm
  through Arrow IPC and through its FFI. Where an object literal over a peer's columns beats its own row objects, it gets that literal.
  hyparquet has its compressors, Node's zlib and hysnappy; flechette makes parquet-wasm's values; DuckDB takes rows through its appender, in chunks,
  and Polars as a Series for each column. The files of bench/contenders have the details.
- On columns, hyparquet and parquet-wasm's IPC route take most of a run's time, so the default run races them only on \`mixed\`. \`--all\` races them on every shape.`;

const distinct = (values) => [...new Set(values)];
const code = (text) => `\`${text.replaceAll('`', "'")}\``;
const suiteOf = (race) => SUITES.find(({ name }) => name === race.suite);
const describe = (race) => `${suiteOf(race).title}: ${race.title}, ${code(race.shape)}`;
const byRace = (items, raceOf = (item) => item) => groupBy(items, (item) => describe(raceOf(item)));

function ratioTable(races, releases) {
  const ratios = (own) =>
    releases.map((release) => {
      const scored = score(own.filter((race) => race.release === release));
      return scored ? times(scored.mean) : '';
    });
  const rows = SUITES.flatMap((suite) => {
    const own = races.filter((race) => race.suite === suite.name && score([race]));
    const jobs = groupBy(own, ({ job }) => job).map((same) => {
      const newest = same.filter(({ release }) => release === same.at(-1).release);
      const shapes = newest.map(({ shape, results }) => `${shape} ${figure(results.inlay.time)}`).join(', ');
      return [
        suite.title,
        `${same[0].title}${same[0].route === 'command' ? ' (command)' : ''}`,
        ...ratios(same),
        shapes,
      ];
    });
    const total = [`**${suite.title}**`, '**All jobs**', ...ratios(own).map((text) => text && `**${text}**`), ''];
    return suite.name === 'once' && own.length > 0 ? [total, ...jobs] : jobs;
  });
  return table(['Timed', 'Job', ...releases, "Inlay's milliseconds by shape, on the newest Node"], rows);
}

/** The range of a figure of Inlay's over a suite's races, and where it is highest. */
function range(races, suite, name, metric, format) {
  const own = races.filter((race) => race.suite === suite && race.results[name]?.[metric]);
  const sorted = own.map((race) => [race.results[name][metric], race]).sort((a, b) => a[0] - b[0]);
  if (sorted.length === 0) return undefined;
  const [most, race] = sorted.at(-1);
  return `${format(sorted[0][0])} to ${format(most)}, with the most in "${race.title}" on ${race.release}`;
}

function otherFigures(races) {
  const share = range(
    races.filter(({ job }) => !job.endsWith('-gz')),
    'threads',
    'inlay-8',
    'share',
    percent,
  );
  const stretch = range(races, 'threads', 'inlay', 'stretch', milliseconds);
  const memory = range(races, 'memory', 'inlay', 'memory', megabytes);
  const parsers = races.findLast(({ job }) => job === 'csv-parsers')?.results;
  const [inlay, udsv, csvParse] = ['inlay', 'udsv', 'csv-parse'].map((name) => parsers?.[name].time);
  return [
    share && `With \`jobs: 8\`, the calling thread's share of a large job's processor time is ${share}.`,
    stretch && `The longest that such a job holds up the event loop is ${stretch}.`,
    memory &&
      `Streaming 2 or 20 million rows peaks at ${memory}. That includes Node itself, and the buffers of Tables that wait for the collector.`,
    inlay &&
      udsv &&
      csvParse &&
      `Inlay converts \`mixed\` from CSV in ${milliseconds(inlay)}. Only to split it, udsv takes ${milliseconds(udsv)} and csv-parse ${milliseconds(csvParse)}.`,
  ]
    .filter(Boolean)
    .map((text) => `- ${text}`)
    .join('\n');
}

function losses(races) {
  const behind = (metric) =>
    byRace(
      ranked(races, metric).filter(({ value }) => value < 0.995),
      ({ race }) => race,
    );
  const figures = (same) =>
    same.map(({ race, value, peer }) => `${times(value)} ${peer} on ${race.release}`).join(', ');
  const slower = behind('time').map((same) =>
    [`${describe(same[0].race)}: ${figures(same)}.`, reasonFor(same[0].race, same[0].peer)].filter(Boolean).join(' '),
  );
  // A file's size does not depend on the release of Node.
  const larger = behind('size').map(([{ race, value, peer }]) => `${describe(race)}: ${times(value)} ${peer}`);
  const failed = failures(races).map(
    ({ race, name, error }) => `${describe(race)}, ${name} on ${race.release}: ${code(error)}`,
  );
  return [
    list('In time, worst first:', slower) || 'Inlay is behind in time on no job.',
    list("In the size of what is written, as the smallest peer's over Inlay's:", larger),
    list('These contenders failed, and are in no ratio:', failed),
  ];
}

function notes(races) {
  const noted = groupBy(
    races.filter((race) => findJob(race).note),
    (race) => findJob(race).note,
  );
  return noted
    .map((same) => `- **${distinct(same.map(({ title }) => title)).join('; ')}.** ${findJob(same[0]).note}`)
    .join('\n');
}

function shapes(races) {
  const used = Object.entries(SHAPES).filter(([name]) => races.some(({ shape }) => shape === name));
  return list(
    'pyarrow writes each file from a seed, in snappy unless another codec is named, and DuckDB writes the text. Jobs on row objects or gzip take a part of the rows.',
    used.map(
      ([name, { rows, groups, holds }]) => `${code(name)}: ${holds}. Rows: ${figure(rows)}; row groups: ${groups}.`,
    ),
  );
}

/** The commands behind the races of one machine. */
function commandsRun(races) {
  const releases = distinct(races.map(({ node }) => node)).join(' and ');
  const commands = distinct(races.map(({ command }) => `- ${code(command)}`));
  return `Measured on ${races[0].machine}, with Node ${releases}, by these commands:\n\n${commands.join('\n')}`;
}

/** `races` are in the order of their Node releases. */
export function page(races) {
  const parts = [
    '# Benchmarks',
    '`npm run bench` races Inlay against the other ways to read and write Parquet from JavaScript, and with `--publish` writes this page.\n' +
      "[bench/results.jsonl](../bench/results.jsonl) has every contender's times, memory and file sizes, and [bench/README.md](../bench/README.md) the flags.",
    "![The fastest peer's time over Inlay's, by job](benchmarks.svg)",
    '## Results',
    "The fastest peer's time over Inlay's: above 1, Inlay is ahead.",
    ratioTable(races, distinct(races.map(({ release }) => release))),
    otherFigures(races),
    ...groupBy(races, ({ machine }) => machine).map(commandsRun),
    `The peers are ${distinct(races.flatMap(({ peers }) => peers.split(', '))).join(', ')}.`,
    '## Where Inlay is behind',
    ...losses(races),
    METHOD,
    '### Where the work is unequal',
    notes(races),
    '### Shapes',
    shapes(races),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
