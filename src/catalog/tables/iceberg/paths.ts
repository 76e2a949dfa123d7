// An Iceberg table names its files by whole paths. If it was moved or copied, they are read from where it now lies.
import { folderOf } from '../../../io/names.js';
import type { TableAccess } from '../access.js';
import type { Json, TableMetadata } from './metadata.js';

/** Writers spell one place in several ways, such as `file:/t`, `file:///t` and `/t`, or `s3:` and `s3a:`. */
const bare = (path: string): string => path.replace(/^(?:[a-z][a-z\d+.-]+:)?(?:\.?\/)*/i, '');

const asFolder = (path: string): string => (path.endsWith('/') ? path : `${path}/`);
const parentOf = (folder: string): string => folder.slice(0, folder.lastIndexOf('/', folder.length - 2) + 1);

/** A folder as the metadata records it, and where it is now. */
type Move = [was: string, is: string];

/**
 * Files that were added from outside the table are taken to have moved along with it, as far up as its folders have
 * kept their names. The nearest folder comes first.
 */
function movedFolders(recorded: string, root: string): Move[] {
  const pairs: Move[] = [];
  for (let [was, is] = [recorded, root]; bare(was) !== bare(is); ) {
    const name = was.slice(parentOf(was).length);
    if (parentOf(was) === '' || !is.endsWith(`/${name}`) || is.endsWith(`//${name}`)) break;
    pairs.push(([was, is] = [parentOf(was), parentOf(is)]));
  }
  return pairs;
}

/** Only a metadata file in its usual place shows where the table's recorded location has gone. */
function movesOfLocation({ store, root }: TableAccess, metadata: TableMetadata): Move[] {
  const recorded = bare(asFolder(metadata.text(metadata.json, 'location')));
  const ownFolder = metadata.property('write.metadata.path');
  const showsRoot =
    /(^|[/\\])metadata[/\\][^/\\]*$/.test(store.absolute?.(metadata.location) ?? metadata.name) &&
    (ownFolder === undefined || bare(asFolder(ownFolder)) === `${recorded}metadata/`);
  return showsRoot ? [[recorded, ''], ...movedFolders(recorded, asFolder(store.absolute?.(root) ?? root))] : [];
}

/** A manifest list has a unique name, so one that lies beside the metadata file shows where its folder has gone. */
async function movesOfList(access: TableAccess, metadata: TableMetadata, list: string): Promise<Move[]> {
  const { store } = access;
  const [was, is] = [parentOf(list), folderOf(store.absolute?.(metadata.location) ?? metadata.location)];
  const hasMoved = was !== bare(is) && (await access.has(store.join(is, list.slice(was.length))));
  return hasMoved ? [[was, is], ...movedFolders(was, is)] : [];
}

/** Gives the function that turns a path in a snapshot's metadata into a location. */
export async function locatorFor(
  access: TableAccess,
  metadata: TableMetadata,
  { 'manifest-list': list }: Json,
): Promise<(path: string) => string> {
  const moves = movesOfLocation(access, metadata);
  const moveOf = (path: string): Move | undefined => moves.find(([was]) => path.startsWith(was));
  if (typeof list === 'string' && !moveOf(bare(list))) moves.push(...(await movesOfList(access, metadata, bare(list))));
  return (path) => {
    const own = bare(path);
    const move = moveOf(own);
    return access.locate(move ? move[1] + own.slice(move[0].length).replace(/^\/+/, '') : path);
  };
}
