/** A custom source over `bytes`. `reads` lists the [start, end] of every read. */
export function recordingSource(bytes) {
  const reads = [];
  return {
    size: bytes.length,
    reads,
    get bytesRead() {
      return reads.reduce((total, [start, end]) => total + end - start, 0);
    },
    async read(offset, length) {
      reads.push([offset, offset + length]);
      return bytes.slice(offset, offset + length);
    },
  };
}
