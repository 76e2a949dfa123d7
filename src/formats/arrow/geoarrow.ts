// Translates a geometry's type between Parquet's annotation and the metadata of the extension `geoarrow.wkb`.

import { corrupt } from '../../base/errors.js';
import { parseJsonObject } from '../../base/json.js';
import { crsOf, type GeoColumn } from '../../schema/geoparquet.js';
import { EDGE_ALGORITHMS } from '../../schema/print.js';
import type { Scalar } from '../../schema/types.js';
import { type ArrowField, EXTENSION, EXTENSION_METADATA } from './model.js';

export const GEOARROW_WKB = 'geoarrow.wkb';

/** An absent CRS means longitude and latitude in Parquet, but an unknown one in GeoArrow, which is Parquet's `srid:0`. */
function crsEntries(crs = 'OGC:CRS84'): object {
  if (crs === 'srid:0') return {};
  if (crs.startsWith('srid:')) return { crs: crs.slice('srid:'.length), crs_type: 'srid' };
  const projjson = parseJsonObject(crs);
  return projjson ? { crs: projjson, crs_type: 'projjson' } : { crs };
}

export function geoArrowMetadata(type: { kind: string; crs?: string; algorithm?: number }): string {
  const edges = type.kind === 'geography' ? EDGE_ALGORITHMS[type.algorithm ?? 0] : undefined;
  return JSON.stringify({ ...crsEntries(type.crs), edges });
}

export function typeOfGeoArrow(metadata: string | undefined): Scalar {
  const parsed = parseJsonObject(metadata || '{}');
  if (!parsed) throw corrupt('the GeoArrow metadata is not a JSON object');
  const given = (parsed.crs ?? null) as GeoColumn['crs'];
  const crs = given !== null && parsed.crs_type === 'srid' ? `srid:${given}` : crsOf({ crs: given });
  const algorithm = EDGE_ALGORITHMS.indexOf(parsed.edges as string);
  return { kind: algorithm < 0 ? 'geometry' : 'geography', crs, ...(algorithm > 0 && { algorithm }) };
}

/** Parquet's CRS `projjson:name` refers to a key-value of the file. GeoArrow has no such references. */
export function embedReferencedCrs(fields: readonly ArrowField[], keyValues: ReadonlyMap<string, string>): void {
  for (const { type, metadata } of fields) {
    embedReferencedCrs(type.children ?? [], keyValues);
    if (metadata?.get(EXTENSION) !== GEOARROW_WKB) continue;
    const entries = parseJsonObject(metadata.get(EXTENSION_METADATA));
    const key = typeof entries?.crs === 'string' && /^projjson:(.*)/s.exec(entries.crs)?.[1];
    const crs = key && keyValues.get(key);
    if (crs) metadata.set(EXTENSION_METADATA, JSON.stringify({ ...entries, ...crsEntries(crs) }));
  }
}
