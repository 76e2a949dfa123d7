// The keys and the pointer in the grid.
import type { Actions } from '../actions.js';
import { byId, followDrag, onKeys } from '../dom.js';
import type { Grid } from './grid.js';
import type { Place } from './selection.js';

const RESIZE_STEP = 40;

function listenToKeys(grid: Grid, actions: Actions): void {
  const isFar = ({ ctrlKey, metaKey }: KeyboardEvent): boolean => ctrlKey || metaKey;
  const move = (side: keyof Place, steps: () => number) => (event: KeyboardEvent) => {
    const { current } = grid.selection;
    grid.select({ ...current, [side]: current[side] + steps() * (isFar(event) ? Infinity : 1) }, event.shiftKey);
  };
  const toEdge = (edge: number) => (event: KeyboardEvent) =>
    grid.select({ row: isFar(event) ? edge : grid.selection.current.row, column: edge }, event.shiftKey);
  const withField = (act: (field: number) => void) => () => grid.field !== undefined && act(grid.field);
  const widen = (by: number) =>
    withField((field) => grid.resize(field, grid.columns.widthOf(grid.selection.current.column) + by));
  onKeys(grid.element, {
    ArrowUp: move('row', () => -1),
    ArrowDown: move('row', () => 1),
    ArrowLeft: move('column', () => -1),
    ArrowRight: move('column', () => 1),
    PageUp: move('row', () => -grid.rowsInPage),
    PageDown: move('row', () => grid.rowsInPage),
    Home: toEdge(0),
    End: toEdge(Infinity),
    'Control+a': () => grid.selectFrom({ row: 0, column: 0 }, { row: Infinity, column: Infinity }),
    s: withField((field) => actions.sortBy(field, false)),
    S: withField((field) => actions.sortBy(field, true)),
    h: withField((field) => actions.setHidden([field], true)),
    '+': widen(RESIZE_STEP),
    '-': widen(-RESIZE_STEP),
    '=': withField((field) => grid.resize(field)),
  });
}

function listenToPointer(grid: Grid): void {
  const cells = byId('cells');
  function selectAt(event: MouseEvent): boolean {
    const role = (event.target as Element).closest('[role]')?.role;
    const place = grid.placeAt(event);
    if (role === 'gridcell') grid.select(place, event.shiftKey);
    const firstRow = event.shiftKey ? grid.selection.anchor.row : place.row;
    if (role === 'rowheader') grid.selectFrom({ row: place.row, column: 0 }, { row: firstRow, column: Infinity });
    return role === 'gridcell';
  }
  let isMouse = false;
  cells.addEventListener('pointerdown', (start) => {
    isMouse = start.pointerType === 'mouse';
    if (!isMouse || start.button !== 0 || !selectAt(start)) return;
    // Selecting may scroll a cell that was cut off into view, which must not pass for a drag.
    const hasMoved = ({ clientX, clientY }: MouseEvent): boolean =>
      Math.hypot(clientX - start.clientX, clientY - start.clientY) > 4;
    followDrag(start, (event) => hasMoved(event) && grid.select(grid.placeAt(event), true));
  });
  // A finger that comes down may be about to scroll, so only its tap selects.
  cells.addEventListener('click', (event) => isMouse || selectAt(event));
}

export function listenToGrid(grid: Grid, actions: Actions): void {
  listenToKeys(grid, actions);
  listenToPointer(grid);
}
