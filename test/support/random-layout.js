// Seeded random options for the writer: codecs, encodings, and sizes of pages and row groups.

/** DuckDB lacks LZO, and splits no fixed-length bytes into streams. */
export function randomLayout(random, schema, { forDuckDB = false } = {}) {
  const columns = {};
  function visit(type, name) {
    if (type.kind === 'list') visit(type.element, name);
    else if (type.kind === 'map') visit(type.value, `${name}.value`);
    else if (type.kind === 'struct') for (const [field, inner] of type.fields) visit(inner, `${name}.${field}`);
    else if (random.chance(0.8)) columns[name] = { encoding: random.pick(encodingsOf(type.name, forDuckDB)) };
  }
  for (const [name, type] of schema.fields) visit(type, name);
  return {
    columns,
    compression: random.pick(['none', 'none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4', forDuckDB ? 'none' : 'lzo']),
    pageSize: random.pick([undefined, 16, 100, 1000]),
    pageVersion: random.pick([1, 2]),
    pageIndex: random.chance(0.5),
    rowGroupSize: random.pick([undefined, undefined, 64, 101]),
  };
}

function encodingsOf(name, forDuckDB) {
  const always = ['plain', 'dictionary'];
  if (name === 'bool') return ['plain', 'rle'];
  if (name === 'int96' || name === 'null') return always;
  if (name === 'float' || name === 'double') return [...always, 'byte_stream_split'];
  if (/^(string|enum|json|bson|bytes)$/.test(name)) return [...always, 'delta_length_byte_array', 'delta_byte_array'];
  const isFixed = /^(bytes|uuid|interval|float16)/.test(name) || Number(/^decimal\((\d+)/.exec(name)?.[1]) > 18;
  return isFixed && forDuckDB ? always : [...always, 'delta', 'byte_stream_split'];
}
