"""pyarrow as a reference. It takes its task and reports as harness/child.js does; the argument names the job."""
import datetime
import decimal
import json
import os
import re
import sys
import time
from pathlib import Path

SAMPLE_ROWS = 32
SLOW = 16

task = json.load(sys.stdin)
given = task["input"]
started = time.perf_counter()
import pyarrow.parquet as pq

load_time = (time.perf_counter() - started) * 1000


def digest_table(table):
    stride = -(-len(table) // SAMPLE_ROWS) | 1
    return {"rows": len(table), "sample": [table.slice(i, 1).to_pylist()[0] for i in range(0, len(table), stride)]}


def plain(value):
    if isinstance(value, datetime.datetime):
        return round(value.replace(tzinfo=datetime.UTC).timestamp() * 1000)
    return float(value) if isinstance(value, decimal.Decimal) else str(value)


def read():
    return pq.ParquetFile(given["file"]).read(given.get("columns"))


def write_columns():
    table = read()
    return lambda: pq.write_table(table, given["output"], compression="snappy"), lambda _: None


run, digest = {
    "readColumns": lambda: (read, digest_table),
    "readSchema": lambda: (lambda: pq.read_schema(given["file"]), lambda schema: schema.names),
    "writeColumns": write_columns,
}[sys.argv[1]]()

times, cpu_times = [], []
report = {"times": times, "cpuTimes": cpu_times, "loadTime": load_time}
while not times or (times[0] < SLOW * task["budget"] and sum(times[1:]) < task["budget"]):
    cpu_started, started = time.process_time(), time.perf_counter()
    result = run()
    times.append((time.perf_counter() - started) * 1000)
    cpu_times.append((time.process_time() - cpu_started) * 1000)
    if len(times) == 1:
        report["memory"] = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
        report["digest"] = digest(result)
    del result

with os.fdopen(3, "w") as channel:
    json.dump(report, channel, default=plain)
