// What the parts of the page can ask of the whole. Fields go by their places in the schema.

export interface Actions {
  /** Ascending, then descending, then not at all. A key that `isAdded` settles the ties of the others. */
  sortBy(field: number, isAdded: boolean): void;
  /** Adds a condition to the filter. */
  narrow(condition: string): void;
  setHidden(fields: readonly number[], isHidden: boolean): void;
  /** Shows the column if it is hidden. */
  goToField(field: number): void;
  goToGroup(group: number): void;
}
