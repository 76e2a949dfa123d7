// Leaves decoded values in kernel memory, for work that reads them there at once. That saves a copy out and a copy back.
import { budget } from '#host/memory';
import { corrupt } from '../../base/errors.js';
import {
  alloc,
  closeScratch,
  heap,
  openScratch,
  type Pointer,
  viewAt,
  withoutGrowing,
  withScratch,
} from '../../kernel/memory.js';
import { type ArrayClass, makeVector, type Vector } from '../../vector/vector.js';
import { ByteBuffer } from './buffers.js';

/** Further values go to ordinary buffers, since kernel memory does not shrink. */
const MOST_BYTES = budget(2 ** 25);
/** Most work on values takes less memory than this many times theirs, and only what is used is ever touched. */
const WORKING_SHARE = 2;

class KernelBuffer extends ByteBuffer {
  readonly start: Pointer;

  constructor(private readonly capacity: number) {
    super(0);
    this.start = alloc(capacity);
  }

  override roomFor(size: number): Pointer {
    if (this.size + size > this.capacity) throw corrupt('the column has more values than rows');
    return this.start + this.size;
  }

  override append(start: Pointer, size: number): void {
    const end = this.roomFor(size);
    if (start !== end) heap.copyWithin(end, start, start + size);
    this.size += size;
  }

  override appendZeros(size: number): void {
    const end = this.roomFor(size);
    heap.fill(0, end, end + size);
    this.size += size;
  }

  override asInt32s(): Int32Array {
    return new Int32Array(heap.buffer, this.start, this.size / 4);
  }

  override finish(): Uint8Array {
    return viewAt(this.start, this.size);
  }
}

/** Growing the memory empties every view of it, so this keeps the address of each vector's values. */
export class KernelValues {
  size = 0;
  private readonly buffers = new Map<Vector, KernelBuffer>();

  /** With `keepsDictionaries`, values of a fixed width may stay indices into their dictionary, as text does. */
  constructor(readonly keepsDictionaries: boolean) {}

  bufferOf(size: number): ByteBuffer | undefined {
    if (this.size + size > MOST_BYTES) return undefined;
    this.size += size;
    return new KernelBuffer(size);
  }

  /** The vector has just been made from the buffer. */
  record(vector: Vector, buffer: ByteBuffer): void {
    if (buffer instanceof KernelBuffer && vector.values.buffer === heap.buffer) this.buffers.set(vector, buffer);
  }

  /** The same vector with a new view of its values, or with a copy of them. */
  renewed(vector: Vector, as: 'views' | 'copies'): Vector {
    const view = this.buffers.get(vector)?.finish();
    if (!view) return vector;
    const { buffer, byteOffset, length } = as === 'copies' ? view.slice() : view;
    const Class = vector.values.constructor as ArrayClass;
    const values = new Class(buffer, byteOffset, length / vector.values.BYTES_PER_ELEMENT);
    return makeVector(vector.length, { ...vector, values });
  }
}

/** Whether a vector from `withKernelValues` is fit for use elsewhere. A dictionary without offsets is one of numbers. */
export function isOrdinary({ values, dictionary, children }: Vector): boolean {
  return values.buffer !== heap.buffer && dictionary?.offsets !== null && children.every(isOrdinary);
}

/**
 * Decodes some vectors and passes them to `use`, whose result must share no values with them. If `use` finds the memory
 * too small, it starts over with copies. Only a job may call this, as it keeps a scratch open while `decode` waits.
 */
export async function withKernelValues<Result extends object>(
  decode: (inKernel: KernelValues) => Promise<Vector[]>,
  use: (vectors: Vector[]) => Result,
  keepsDictionaries: boolean,
): Promise<Result> {
  const scratch = openScratch();
  try {
    const inKernel = new KernelValues(keepsDictionaries);
    const vectors = await decode(inKernel);
    if (inKernel.size === 0) return use(vectors);
    const attempt = (as: 'views' | 'copies'): Result => use(vectors.map((vector) => inKernel.renewed(vector, as)));
    withScratch(() => alloc(WORKING_SHARE * inKernel.size));
    return withoutGrowing(() => attempt('views')) ?? attempt('copies');
  } finally {
    closeScratch(scratch);
  }
}
