// Writes GeoParquet's description of a file, true of the rows that it holds.
import { parseJsonObject } from '../../base/json.js';
import type { ColumnMetaData, RowGroup } from '../../metadata/footer.js';
import type { Leaf } from '../../schema/columns.js';
import { type GeoColumn, parseGeoMetadata } from '../../schema/geoparquet.js';
import type { KeyValues } from '../../schema/key-values.js';
import { EDGE_ALGORITHMS } from '../../schema/print.js';
import { type GeoType, isGeo } from '../../schema/types.js';
import { type Box, emptyBox } from './extent.js';
import { GlobeCover } from './statistics.js';
import { NAMES } from './wkb.js';

type Statistics = NonNullable<ColumnMetaData['geospatialStatistics']>;

const axis = (name: string, abbreviation: string, direction: string): object => ({
  name,
  abbreviation,
  direction,
  unit: 'degree',
});

const EPSG_4326 = {
  type: 'GeographicCRS',
  name: 'WGS 84',
  datum: {
    type: 'GeodeticReferenceFrame',
    name: 'World Geodetic System 1984',
    ellipsoid: { name: 'WGS 84', semi_major_axis: 6378137, inverse_flattening: 298.257223563 },
  },
  coordinate_system: {
    subtype: 'ellipsoidal',
    axis: [axis('Geodetic latitude', 'Lat', 'north'), axis('Geodetic longitude', 'Lon', 'east')],
  },
  id: { authority: 'EPSG', code: 4326 },
};

/** False for a CRS that GeoParquet 1 cannot state: it takes only PROJJSON, and no mere code. */
function crsOf({ crs }: GeoType, keyValues: KeyValues): GeoColumn['crs'] | false {
  if (!crs || crs === 'OGC:CRS84') return undefined;
  if (crs === 'srid:0') return null;
  if (crs === 'EPSG:4326') return EPSG_4326;
  return parseJsonObject(crs.startsWith('projjson:') ? keyValues[crs.slice('projjson:'.length)] : crs) ?? false;
}

/** An empty list means "not known", and it has no names for types with M. */
function typeNames(chunks: Statistics[]): string[] {
  const codes = [...new Set(chunks.flatMap(({ types }) => types ?? []))].sort((a, b) => a - b);
  const areKnown =
    chunks.every(({ types, bbox }) => types?.length || !bbox) &&
    codes.every((code) => code < 2000 && NAMES[code % 1000]);
  return areKnown ? codes.map((code) => NAMES[code % 1000] + (code > 1000 ? ' Z' : '')) : [];
}

function bboxOf(type: GeoType, chunks: Statistics[]): number[] | undefined {
  const boxes = chunks.flatMap(({ bbox }) => bbox ?? []);
  let box: Box = emptyBox();
  if (type.kind === 'geography') {
    const cover = new GlobeCover();
    for (const own of boxes) cover.add(own);
    box = cover.box;
  } else {
    if (boxes.some(({ xmin, xmax }) => xmin > xmax)) return undefined;
    for (const own of boxes) {
      for (const side of ['xmin', 'ymin'] as const) box[side] = Math.min(box[side], own[side]);
      for (const side of ['xmax', 'ymax'] as const) box[side] = Math.max(box[side], own[side]);
    }
  }
  const bbox = [box.xmin, box.ymin, box.xmax, box.ymax];
  return bbox.every(Number.isFinite) ? bbox : undefined;
}

/**
 * The value of the key `geo`, keeping what an earlier one said that still holds. Undefined if no column is left.
 * `isCopy` says that the row groups were copied undecoded, so that the earlier extent holds where they have no statistics.
 */
export function geoMetadataFor(
  leaves: Leaf[],
  rowGroups: RowGroup[],
  keyValues: KeyValues,
  isCopy: boolean,
): string | undefined {
  const carried = parseGeoMetadata(keyValues.geo);
  const paths = new Set(leaves.map(({ path }) => JSON.stringify(path)));
  const columns = new Map<string, GeoColumn>();
  for (const { type, path, index } of leaves) {
    const before = carried.columns && Object.hasOwn(carried.columns, path[0]) ? carried.columns[path[0]] : undefined;
    const sides = Object.values(before?.covering?.bbox ?? {});
    const covering =
      sides.length > 0 && sides.every((side) => paths.has(JSON.stringify(side))) ? before!.covering : undefined;
    if (path.length > 1) {
      // GeoArrow's encodings are lists and structs of numbers, and are passed on as such.
      const hasAxes = ['x', 'y'].every((axis) => paths.has(JSON.stringify([...path.slice(0, -1), axis])));
      if (before && before.encoding !== 'WKB' && hasAxes)
        columns.set(path[0], { ...before, covering, bbox: undefined });
    } else if (type.kind === 'bytes' && before?.encoding === 'WKB') {
      columns.set(path[0], { ...before, geometry_types: [], covering, bbox: undefined });
    } else if (isGeo(type)) {
      const stated = crsOf(type, keyValues);
      // Readers would prefer GeoParquet's CRS and edges to those of the column's own type, so a column that it cannot
      // describe is left out.
      if ((stated === false || type.algorithm) && !type.isUnannotated) continue;
      // Before version 1, GeoParquet had the CRS as text.
      const crs = stated === false ? type.crs : stated;
      const chunks = rowGroups.map((group) => group.columns.at(index)!);
      const statistics = chunks.flatMap(({ meta }) => meta?.geospatialStatistics ?? []);
      const known = statistics.length === chunks.length ? statistics : [];
      const earlier = isCopy && known.length === 0 ? before : undefined;
      columns.set(path[0], {
        ...before,
        encoding: 'WKB',
        geometry_types: earlier?.geometry_types ?? typeNames(known),
        crs,
        edges: type.kind === 'geography' ? EDGE_ALGORITHMS[type.algorithm ?? 0] : undefined,
        bbox: earlier?.bbox ?? bboxOf(type, known),
        covering,
      });
    }
  }
  if (columns.size === 0) return carried.columns ? undefined : keyValues.geo;
  const primary = columns.has(carried.primary_column!) ? carried.primary_column : [...columns.keys()][0];
  return JSON.stringify({
    ...carried,
    version: carried.version ?? '1.1.0',
    primary_column: primary,
    columns: Object.fromEntries(columns),
  });
}
