// DuckDB as an independent reader and writer. Its values come back as Inlay gives them, for `assertSameRows`.
import { DuckDBInstance, DuckDBTypeId as Id } from '@duckdb/node-api';
import { instant } from './compare.js';

let connection;

async function connect() {
  const settings = { threads: '1', autoinstall_known_extensions: 'false' };
  return (await DuckDBInstance.create(':memory:', settings)).connect();
}

export const sqlText = (text) => `'${text.replaceAll("'", "''")}'`;

function clock(ticks, places) {
  const perSecond = 10n ** BigInt(places);
  const whole = new Date(Number(ticks / perSecond) * 1000).toISOString().slice(11, 19);
  return `${whole}.${String(ticks % perSecond).padStart(places, '0')}`;
}

function plain(value, type) {
  if (value === null) return null;
  switch (type.typeId) {
    case Id.LIST:
      return value.items.map((item) => plain(item, type.valueType));
    case Id.STRUCT:
      return Object.fromEntries(
        type.entryNames.map((name, i) => [name, plain(value.entries[name], type.entryTypes[i])]),
      );
    case Id.MAP: {
      const entries = value.entries.map((entry) => [
        plain(entry.key, type.keyType),
        plain(entry.value, type.valueType),
      ]);
      return type.keyType.typeId === Id.VARCHAR ? Object.fromEntries(entries) : new Map(entries);
    }
    case Id.BLOB:
    case Id.GEOMETRY:
      return new Uint8Array(value.bytes);
    case Id.DECIMAL:
    case Id.UUID:
      return String(value);
    case Id.DATE:
      return new Date(value.days * 86_400_000).toISOString().split('T')[0];
    case Id.TIME:
    case Id.TIME_TZ:
      return clock(value.micros, 6);
    case Id.TIME_NS:
      return clock(value.nanos, 9);
    case Id.TIMESTAMP_MS:
      return instant(value.millis * 1_000_000n);
    case Id.TIMESTAMP:
    case Id.TIMESTAMP_TZ:
      return instant(value.micros * 1000n);
    case Id.TIMESTAMP_NS:
    case Id.TIMESTAMP_TZ_NS:
      return instant(value.nanos);
    case Id.INTERVAL:
      return { months: value.months, days: value.days, milliseconds: Number(value.micros / 1000n) };
    default:
      return value;
  }
}

/** The rows of a statement. DuckDB has no time in milliseconds, so such a time has 6 places. */
export async function duck(sql) {
  const result = await (await (connection ??= connect())).runAndReadAll(sql);
  const [names, types] = [result.columnNames(), result.columnTypes()];
  return result.getRows().map((row) => Object.fromEntries(names.map((name, i) => [name, plain(row[i], types[i])])));
}

/** All the rows of a Parquet file. */
export const duckRows = (path) => duck(`from read_parquet(${sqlText(path)}, hive_partitioning = false)`);
