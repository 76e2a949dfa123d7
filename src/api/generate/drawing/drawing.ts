// The shape that a `pattern` reads from a file.

/** Points in ascending order of x. */
export interface Points {
  xs: number[];
  ys: number[];
}

/** The top and bottom edges of what is drawn, which are one for a single line. Higher means a greater y. */
export interface Drawing {
  upper: Points;
  lower?: Points;
  /** The heights that become the two ends of the range. */
  floor: number;
  ceiling: number;
}
