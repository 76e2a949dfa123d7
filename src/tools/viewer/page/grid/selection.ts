// The selected cells: a rectangle between the current cell and the one where it was begun.

export interface Place {
  row: number;
  column: number;
}

export class Selection {
  constructor(
    readonly current: Place = { row: 0, column: 0 },
    readonly anchor: Place = current,
  ) {}

  span(side: keyof Place): [start: number, end: number] {
    const ends = [this.current[side], this.anchor[side]];
    return [Math.min(...ends), Math.max(...ends) + 1];
  }

  has(side: keyof Place, at: number): boolean {
    const [start, end] = this.span(side);
    return at >= start && at < end;
  }
}
