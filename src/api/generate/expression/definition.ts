import type { Guard, Operand } from './values.js';

/** A function that an expression may call. */
export interface Definition {
  takes: number | 'many';
  /** Whether its arguments must be numbers. */
  isArithmetic?: boolean;
  bind(operands: Operand[], guard: Guard): Operand;
}
