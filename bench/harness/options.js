// The command line of `npm run bench`.
import { Command, InvalidArgumentError, Option } from 'commander';

const names = (text, earlier = []) => [...earlier, ...text.split(',')];

const number = (isValid, wanted) => (text) => {
  if (!isValid(Number(text))) throw new InvalidArgumentError(`It must be ${wanted}.`);
  return Number(text);
};
const positive = number((value) => value > 0, 'a number above 0');
const whole = number((value) => Number.isInteger(value) && value > 0, 'a whole number above 0');

export function parseOptions() {
  const partial = ['job', 'shape', 'only', 'scale', 'threads', 'profile'];
  const options = new Command('npm run bench --')
    .description('Races Inlay against its peers. Names may be lists with commas.')
    .option('--list', 'list the suites, jobs, shapes and contenders')
    .option('--suite <names>', 'only these suites', names)
    .option('--job <names>', 'only these jobs', names)
    .option('--shape <names>', 'only these shapes', names)
    .option('--only <names>', 'only these contenders', names)
    .option('--seed <n>', 'the seed of the data', whole, 1)
    .option('--scale <factor>', 'multiply the row counts', positive, 1)
    .option('--budget <ms>', "time for each contender's warm calls (default: 500, or 2000 with --profile)", positive)
    .option('--threads <n>', "Inlay's jobs option (default: its own, or 1 with --profile)", whole)
    .option(
      '--profile',
      "profile Inlay's calling thread and print its top functions; peers run only if --only names them",
    )
    .option('--cpu', 'also show CPU time, which a busy machine disturbs less')
    .addOption(new Option('--publish', "rewrite the suites' figures in docs/benchmarks.md").conflicts(partial))
    .parse()
    .opts();
  const defaults = options.profile ? { budget: 2000, threads: 1, only: ['inlay'] } : { budget: 500 };
  return { ...defaults, ...options };
}
