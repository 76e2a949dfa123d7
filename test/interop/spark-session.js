// Runs many cases in one Spark session, which is slow to start: a cluster of one worker, on loopback.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { ensureEnvironment } from '../../scripts/conda.js';
import { CLI, temporaryFolder } from '../support/cli.js';

const EXAMPLES = fileURLToPath(new URL('../../examples/spark', import.meta.url));

const DRIVER = `
import json, os, sys, traceback
import pyspark
os.environ['SPARK_HOME'] = os.path.dirname(pyspark.__file__)
from pyspark.sql import SparkSession
root = sys.argv[1]
job = json.load(open(root + '/job.json'))
sys.path.insert(0, job['examples'])
spark = SparkSession.builder.master('local-cluster[1,2,1024]').config(map={
    'spark.driver.host': '127.0.0.1',
    'spark.driver.bindAddress': '127.0.0.1',
    'spark.ui.enabled': 'false',
    'spark.ui.showConsoleProgress': 'false',
    'spark.master.rest.enabled': 'false',
    'spark.driver.extraJavaOptions': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    'spark.executor.extraJavaOptions': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    'spark.sql.session.timeZone': 'UTC',
    'spark.sql.shuffle.partitions': '1',
    'spark.default.parallelism': '1',
}).getOrCreate()

def rows(frame):
    texts = frame.selectExpr("to_json(struct(*), map('ignoreNullFields', 'false'))").collect()
    return [json.loads(text) for text, in texts]

outcomes = []
for case in job['cases']:
    scope = {'spark': spark.newSession(), 'folder': case['folder'], 'inlay': job['inlay'], 'rows': rows}
    try:
        exec(case['code'], scope)
        outcomes.append({'result': scope.get('result')})
    except Exception:
        outcomes.append({'error': traceback.format_exc()[:4000]})
json.dump(outcomes, open(root + '/outcomes.json', 'w'))
spark.stop()
`;

const root = temporaryFolder();
const cases = [];
let outcomes;

/**
 * Adds a test. `prepare(folder)` runs first. `code` is Python that sees `spark` (with settings of its own), `folder`,
 * `inlay` (the command, as a list) and `rows(frame)`, and may set `result`. Then `check(folder, result)` runs.
 */
export function sparkTest(name, { prepare, code, check }) {
  const index = cases.length;
  const folder = join(root, `case-${index}`);
  cases.push({ folder, prepare, code });
  test(name, async () => {
    const { error, result } = (await (outcomes ??= runAll()))[index];
    if (error) throw new Error(error);
    await check(folder, result);
  });
}

async function runAll() {
  for (const { folder, prepare } of cases) {
    mkdirSync(folder);
    await prepare?.(folder);
  }
  const bin = ensureEnvironment('spark', ['python=3.12', 'pyspark=4', 'openjdk=17']);
  const python = join(bin, 'python');
  writeFileSync(join(root, 'job.json'), JSON.stringify({ cases, examples: EXAMPLES, inlay: [process.execPath, CLI] }));
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    HOME: root,
    LC_ALL: 'C.UTF-8',
    TZ: 'UTC',
    JAVA_HOME: join(dirname(bin), 'lib/jvm'),
    PYSPARK_PYTHON: python,
    PYTHONDONTWRITEBYTECODE: '1',
    SPARK_LOCAL_IP: '127.0.0.1',
    SPARK_LOCAL_HOSTNAME: '127.0.0.1',
    SPARK_LOCAL_DIRS: root,
    SPARK_SCALA_VERSION: '2.13',
  };
  const { status, stderr } = spawnSync(python, ['-c', DRIVER, root], {
    cwd: root,
    env,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    timeout: 900_000,
  });
  if (status !== 0) throw new Error(`Spark failed:\n${stderr.slice(-4000)}`);
  return JSON.parse(readFileSync(join(root, 'outcomes.json'), 'utf8'));
}
