// Node's CompressionStream would queue thousands of parts before it pushed back.
export function gzip(parts: AsyncGenerator<Uint8Array>): AsyncIterable<Uint8Array> {
  const deflater = process.getBuiltinModule('node:zlib').createGzip({ chunkSize: 2 ** 18 });
  // A failure reaches the reader through the last stream.
  return process.getBuiltinModule('node:stream').pipeline(parts, deflater, () => {});
}
