// Writes Thrift's compact protocol.

export class ThriftWriter {
  private buffer = new Uint8Array(64);
  size = 0;

  private reserve(extra: number): void {
    if (this.size + extra <= this.buffer.length) return;
    const grown = new Uint8Array(Math.max(this.size + extra, this.buffer.length * 4));
    grown.set(this.buffer);
    this.buffer = grown;
  }

  byte(value: number): void {
    this.reserve(1);
    this.buffer[this.size++] = value;
  }

  varint(value: number): void {
    let rest = value;
    for (; rest > 127; rest = Math.floor(rest / 128)) this.byte((rest & 127) | 128);
    this.byte(rest);
  }

  integer(value: number): void {
    this.varint(value < 0 ? -2 * value - 1 : 2 * value);
  }

  raw(bytes: Uint8Array): void {
    this.reserve(bytes.length);
    this.buffer.set(bytes, this.size);
    this.size += bytes.length;
  }

  binary(bytes: Uint8Array): void {
    this.varint(bytes.length);
    this.raw(bytes);
  }

  listHeader(wire: number, length: number): void {
    this.byte((Math.min(length, 15) << 4) | wire);
    if (length >= 15) this.varint(length);
  }

  finish(): Uint8Array<ArrayBuffer> {
    return this.buffer.slice(0, this.size);
  }
}
