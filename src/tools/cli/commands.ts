import { aggregate } from './commands/aggregate.js';
import { cat } from './commands/cat.js';
import { convert } from './commands/convert.js';
import { count } from './commands/count.js';
import { describe } from './commands/describe.js';
import { diff } from './commands/diff.js';
import { generate } from './commands/generate.js';
import { head } from './commands/head.js';
import { history } from './commands/history.js';
import { meta } from './commands/meta.js';
import { recover } from './commands/recover.js';
import { sample } from './commands/sample.js';
import { schema } from './commands/schema.js';
import { splits } from './commands/splits.js';
import { summarize } from './commands/summarize.js';
import { tail } from './commands/tail.js';
import { verify } from './commands/verify.js';
import { view } from './commands/view.js';
import { runProgram } from './program.js';

// biome-ignore format: one line for each command, in the order of the help
await runProgram([
  schema,
  meta,
  history,
  describe,
  count,
  aggregate,
  head,
  tail,
  sample,
  cat,
  diff,
  convert,
  generate,
  summarize,
  splits,
  verify,
  recover,
  view,
]);
