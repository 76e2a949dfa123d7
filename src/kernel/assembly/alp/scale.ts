// The arithmetic of ALP, which the format fixes to the last bit. F is the type of float, and I its integer.

const POWERS = memory.data<f64>([
  1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
]);
const FRACTIONS = memory.data<f64>([
  1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-11, 1e-12, 1e-13, 1e-14, 1e-15, 1e-16, 1e-17,
  1e-18,
]);

/** @inline */
export function power<F>(exponent: u32): F {
  return <F>load<f64>(POWERS + (exponent << 3));
}

/** @inline */
export function fraction<F>(exponent: u32): F {
  return <F>load<f64>(FRACTIONS + (exponent << 3));
}

/** @inline */
export function mostExponent<F>(): u32 {
  return sizeof<F>() === 8 ? 18 : 10;
}

/** Exponent, factor, count of exceptions, frame of reference and bit width. @inline */
export function vectorHeader<F>(): u32 {
  return 5 + <u32>sizeof<F>();
}
