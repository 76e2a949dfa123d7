// Geometries as JavaScript values and as text, in and out.

import { fromBase64 } from '#host/bytes';
import { expectBadInput, InlayError, located } from '../../base/errors.js';
import { fromHex } from '../../base/hex.js';
import { isBytes } from '../../base/js-kinds.js';
import { show } from '../../base/show.js';
import { BytesBuilder } from '../../values/builders/binary.js';
import { mapped, type ValueReader } from '../../values/reader.js';
import { ByteWriter } from '../../vector/byte-writer.js';
import { isValid } from '../../vector/vector.js';
import { wholeGeometryOf } from './decode.js';
import { addGeometry } from './encode.js';
import { Wkb, wkbsOf } from './wkb.js';
import { parseWkt, printWkt } from './wkt.js';

const readGeoJson: ValueReader = (vector, start, end) => {
  const wkbAt = wkbsOf(vector);
  const values = new Array(end - start);
  let slot = start;
  try {
    for (; slot < end; slot++) values[slot - start] = isValid(vector, slot) ? wholeGeometryOf(wkbAt(slot)) : null;
  } catch (error) {
    throw located(error, { row: slot + 1 });
  }
  return values;
};

export const geometryReader = (form: 'geojson' | 'wkt'): ValueReader =>
  form === 'wkt' ? mapped(readGeoJson, printWkt) : readGeoJson;

/** As in any column of floats, NaN and the infinities are strings. */
function printJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(printJson)}]`;
  if (typeof value === 'number')
    return Object.is(value, -0) ? '-0.0' : Number.isFinite(value) ? `${value}` : `"${value}"`;
  if (typeof value === 'string') return `"${value}"`;
  return `{${Object.entries(value as object).map(([key, member]) => `"${key}":${printJson(member)}`)}}`;
}

export const geoJsonReader = (form: 'geojson' | 'wkt'): ValueReader => mapped(geometryReader(form), printJson);

const reviveNumber = (_: string, value: unknown): unknown =>
  typeof value === 'string' && /^(NaN|-?Infinity)$/.test(value) ? Number(value) : value;

/** A value for the builder, from GeoJSON, WKT, or WKB in hexadecimal or base64. */
export function geometryOfText(given: string): unknown {
  const text = given.trim();
  if (text[0] === '{') {
    try {
      return JSON.parse(text, /NaN|Infinity/.test(text) ? reviveNumber : undefined);
    } catch (cause) {
      throw new InlayError('invalid-value', `${show(text)} is not GeoJSON`, { cause });
    }
  }
  const bytes = /^0[01]./.test(text) && fromHex(text);
  if (bytes) return bytes;
  return /^A[A-Za-z\d+/]+={0,2}$/.test(text) ? fromBase64(text) : text;
}

function checked(bytes: Uint8Array): Uint8Array {
  const wkb = new Wkb(bytes).begin(0, bytes.length);
  wkb.eachRun(() => {});
  if (!wkb.isExtended) return bytes;
  throw new InlayError('invalid-value', "Parquet holds ISO WKB, not PostGIS's extended form; ST_AsBinary gives it");
}

export class GeometryBuilder extends BytesBuilder {
  private readonly out = new ByteWriter();

  override push(value: unknown): void {
    super.push(value === null || value === undefined ? value : this.wkbOf(value));
  }

  private wkbOf(value: unknown): Uint8Array {
    try {
      if (isBytes(value)) return checked(value);
      addGeometry(this.out, typeof value === 'string' ? parseWkt(value) : value);
      return this.out.take();
    } catch (error) {
      const { code, reason, cause } = expectBadInput(error);
      const details = { row: this.length + 1, cause };
      throw new InlayError(code === 'limit' ? code : 'invalid-value', `${reason} (${this.type.kind})`, details);
    }
  }
}
