// Where a bucket is: its region, and the host that serves it.
import { environment } from '#host/network';
import { InlayError } from '../../../base/errors.js';
import type { StorageOptions } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { checkEndpoint } from '../objects/settings.js';
import { encodePath } from '../url.js';
import type { AwsProfile } from './profile.js';

const REGION = /^[\w-]+$/;
const REGION_IN_HOST = '[a-z]{2,4}(?:-[a-z]+)+-\\d+';

/** The domains of AWS's partitions, by how their regions' names start. */
const DOMAINS = {
  'cn-': 'amazonaws.com.cn',
  'eusc-': 'amazonaws.eu',
  'us-iso-': 'c2s.ic.gov',
  'us-isob-': 'sc2s.sgov.gov',
  'us-isof-': 'csp.hci.ic.gov',
  'eu-isoe-': 'cloud.adc-e.uk',
};
const domainOf = (region: string): string =>
  Object.entries(DOMAINS).find(([start]) => region.startsWith(start))?.[1] ?? 'amazonaws.com';

/** The name of an S3 Express bucket ends in its zone, as in `logs--usw2-az1--x-s3`. */
const zoneOf = (bucket: string): string | undefined => /^[a-z\d-]+--([a-z\d]+(?:-[a-z\d]+)+)--x-s3$/.exec(bucket)?.[1];

export const isDirectoryBucket = (bucket: string): boolean => zoneOf(bucket) !== undefined;

const COMPASS: Record<string, string> = { n: 'north', s: 'south', e: 'east', w: 'west', c: 'central' };

/** `apne1-az4` lies in `ap-northeast-1`. */
function regionOfZone(zone = ''): string | undefined {
  const [, area, direction, number] = /^([a-z]{2})([ns]?[ew]|[nsc])(\d+)-/.exec(zone) ?? [];
  return area && `${area}-${direction.replace(/./g, (letter) => COMPASS[letter])}-${number}`;
}

const isTrue = (setting: string | undefined): boolean => setting?.toLowerCase() === 'true';

export class S3Endpoints {
  readonly region: string;
  /** The endpoint, where it is not AWS's own, with no slash at its end. */
  readonly custom: string | undefined;
  /** The endpoint is that of an option or a variable, so the default profile was not written for it. */
  readonly isExplicit: boolean;
  readonly isR2: boolean;
  private readonly fips: string;
  private readonly dualStack: string;
  private readonly bucketRegions = new Map<string, string>();

  constructor(options: StorageOptions, profile?: AwsProfile) {
    const { AWS_REGION, AWS_DEFAULT_REGION, AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL } = environment;
    const region = options.region || AWS_REGION || AWS_DEFAULT_REGION || profile?.region || 'us-east-1';
    if (!REGION.test(region))
      throw new InlayError('invalid-option', `${JSON.stringify(region)} is not the name of a region`);
    // AWS's tools also take `fips-us-east-1` and `us-east-1-fips`, and two names for its oldest endpoint.
    this.region = region.replace(/^fips-|-fips$/, '').replace(/^(aws-global|s3-external-1)$/, 'us-east-1');
    this.fips =
      /^fips-|-fips$/.test(region) || isTrue(environment.AWS_USE_FIPS_ENDPOINT ?? profile?.usesFips) ? '-fips' : '';
    this.dualStack = isTrue(environment.AWS_USE_DUALSTACK_ENDPOINT ?? profile?.usesDualStack) ? '.dualstack' : '';

    const isConfigured = !isTrue(environment.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS);
    const explicit = options.endpoint || (isConfigured && (AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL));
    const endpoint = explicit || (isConfigured && profile?.endpoint);
    this.isExplicit = !!explicit;
    this.custom = endpoint ? checkEndpoint(endpoint, 'the S3 endpoint') : undefined;
    this.isR2 = !!this.custom && new URL(this.custom).hostname.endsWith('.r2.cloudflarestorage.com');
  }

  regionOf(bucket: string): string {
    // R2 refuses the name of an AWS region, which the environment may hold for other tools.
    if (this.isR2) return 'auto';
    return this.bucketRegions.get(bucket) ?? regionOfZone(zoneOf(bucket)) ?? this.region;
  }

  /** False for a name that is no region's. */
  setRegion(bucket: string, region: string): boolean {
    if (REGION.test(region)) this.bucketRegions.set(bucket, region);
    return REGION.test(region);
  }

  urlOf({ bucket, key }: ObjectAddress): URL {
    if (this.custom) return new URL(`${this.custom}/${bucket}/${encodePath(key)}`);
    const region = this.regionOf(bucket);
    const zone = zoneOf(bucket);
    const service = zone ? `s3express${this.fips}-${zone}` : `s3${this.fips}`;
    const host = `${service}${this.dualStack}.${region}.${domainOf(region)}`;
    // AWS's certificates cover one label, so a name with dots stays in the path.
    const root = /^[a-z\d-]+$/.test(bucket) ? `https://${bucket}.${host}` : `https://${host}/${bucket}`;
    return new URL(`${root}/${encodePath(key)}`);
  }

  /** Whether a redirect stays with the store, so that credentials may follow it, and is not signed already. */
  isOwn({ bucket }: ObjectAddress, url: URL): boolean {
    if (/[?&](X-Amz-)?Signature=/i.test(url.search)) return false;
    if (this.custom) return url.origin === new URL(this.custom).origin;
    const domain = `.${domainOf(this.regionOf(bucket))}`;
    if (url.protocol !== 'https:' || !url.host.endsWith(domain)) return false;
    const host = url.host.slice(url.host.startsWith(`${bucket}.`) ? bucket.length + 1 : 0, -domain.length);
    return new RegExp(`^s3${this.fips}(-[a-z\\d-]+)?(\\.dualstack)?(\\.${REGION_IN_HOST})?$`).test(host);
  }
}

/** The region in a host such as `bucket.s3-eu-west-1.amazonaws.com`. */
export function regionInHost({ bucket }: ObjectAddress, { host }: URL): string | undefined {
  const rest = host.startsWith(`${bucket}.`) ? host.slice(bucket.length + 1) : host;
  return new RegExp(`^s3(?:-fips)?(?:\\.dualstack)?[.-](${REGION_IN_HOST})\\.`).exec(rest)?.[1];
}
