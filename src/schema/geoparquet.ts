// GeoParquet says in a file's key-values, and not in its schema, which columns of bytes hold geometries.
import { parseJsonObject } from '../base/json.js';
import { Physical, Repetition } from '../metadata/constants.js';
import type { FileMetaData } from '../metadata/footer.js';
import type { SchemaElement } from '../metadata/schema-element.js';
import { EDGE_ALGORITHMS } from './print.js';
import { isGeo, type StructType, type Type } from './types.js';

export interface GeoColumn {
  encoding?: string;
  /** PROJJSON. Null means unknown, and absent means longitude and latitude. */
  crs?: { id?: { authority?: string; code?: unknown } } | string | null;
  edges?: string;
  covering?: { bbox?: Record<string, string[]> };
  [other: string]: unknown;
}

export interface GeoMetadata {
  version?: string;
  primary_column?: string;
  columns?: Record<string, GeoColumn | undefined>;
}

/** The key is anyone's to use, so text that is not GeoParquet's describes nothing. */
export function parseGeoMetadata(text: string | undefined): GeoMetadata {
  const parsed = parseJsonObject(text);
  return typeof parsed?.columns === 'object' ? parsed : {};
}

export function geoMetadataOf({ keyValues }: FileMetaData): GeoMetadata | undefined {
  const pair = keyValues?.find(({ key }) => key === 'geo');
  return pair && parseGeoMetadata(new TextDecoder().decode(pair.value));
}

export const isPlainBinary = ({ physical, logical, converted, repetition }: SchemaElement): boolean =>
  physical === Physical.bytes && !logical && converted === undefined && repetition !== Repetition.repeated;

export function crsOf({ crs }: GeoColumn): string | undefined {
  if (crs === null) return 'srid:0';
  if (typeof crs !== 'object') return crs === undefined || crs === 'OGC:CRS84' ? undefined : String(crs);
  return crs.id?.authority === 'OGC' && crs.id.code === 'CRS84' ? undefined : JSON.stringify(crs);
}

export const isUnannotatedGeo = (type: Type): boolean => isGeo(type) && type.isUnannotated === true;

/** Makes geometries, in place, of the columns of plain bytes that GeoParquet describes. */
export function markGeoColumns({ fields }: StructType, meta: FileMetaData): void {
  const columns = geoMetadataOf(meta)?.columns;
  if (!columns) return;
  for (const { name, type } of fields) {
    const column = type.kind === 'bytes' && !type.size ? columns[name] : undefined;
    if (column?.encoding !== 'WKB') continue;
    const crs = crsOf(column);
    const algorithm = EDGE_ALGORITHMS.indexOf(column.edges!);
    const kind = (column.edges ?? 'planar') === 'planar' ? 'geometry' : 'geography';
    Object.assign(type, { kind, isUnannotated: true }, crs !== undefined && { crs }, algorithm > 0 && { algorithm });
  }
}
