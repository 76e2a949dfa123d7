// Why Inlay may be behind. The page gives a reason only beside a loss that it fits, and takes the first that does.
const REASONS = [
  [
    ({ shape }) => shape === 'wide',
    'The cost is JavaScript for each chunk, not bytes, and V8 takes several calls to optimise it.',
  ],
  [
    ({ shape, suite }) => shape === 'small' && suite === 'once',
    'Most of the time is V8 parsing the core and compiling what it runs. Tables, filters and the checks of a write are synchronous, so they load with it.',
  ],
  [
    ({ shape, job }, peer) =>
      shape === 'flights' && job.endsWith('rows') && !job.includes('write') && peer === 'hyparquet',
    "hyparquet shares one `Date` among rows with equal timestamps. Inlay's rows share nothing, and a `Date` takes 40 ns to make.",
  ],
  [
    ({ shape, job }) => ['prose', 'text', 'zstd'].includes(shape) && job.endsWith('read-columns'),
    'zstd is most of the time, and WebAssembly runs it slower than native code.',
  ],
  [({ job }) => job === 'keep-0.1', 'Every page holds a match, so every contender reads and decompresses them all.'],
  [
    ({ job }) => /^from-(csv|jsonl)/.test(job),
    'Inlay checks that its types hold every value, where the peers go by a sample.',
  ],
  [({ job }) => job.startsWith('encrypted-'), 'Decoding and encoding are quick enough for AES to show.'],
  [
    ({ job }) => job === 'stream-rows',
    'Most of the time goes to making objects, strings and Dates on the calling thread.',
  ],
];

export const reasonFor = (race, peer) => REASONS.find(([fits]) => fits(race, peer))?.[1];
