// Which storage account a location lies in, where that is, and which credentials are meant for it.
import { environment } from '#host/network';
import { InlayError } from '../../../base/errors.js';
import type { AzureOptions, StorageOptions } from '../../store.js';
import type { ObjectAddress } from '../buckets.js';
import { addressParser } from '../buckets.js';
import type { HttpClient } from '../http/client.js';
import { Login } from '../objects/login.js';
import { checkEndpoint, checkSettings } from '../objects/settings.js';
import { encodePath } from '../url.js';
import { type AzureSecret, azureLoginSource } from './credentials.js';

/** A location may come from a table's log, so it can send credentials to Microsoft's clouds only. */
const DOMAINS = ['core.windows.net', 'core.chinacloudapi.cn', 'core.usgovcloudapi.net', 'fabric.microsoft.com'];
/** What `UseDevelopmentStorage=true` stands for. Microsoft publishes this key, which every emulator has. */
const EMULATOR: AzureOptions = {
  account: 'devstoreaccount1',
  key: 'Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq/K1SZFPTOtr/KBHBeksoGMGw==',
  endpoint: 'http://127.0.0.1:10000/devstoreaccount1',
};
/** The container, with the account's host if the location has it, stands for the bucket. */
const BUCKET = /\$?[\w-]+(?:@[a-z\d-]+\.(?:dfs|blob)\.[a-z.]+)?/;
const FORMS = 'az://container/key or abfss://container@account.dfs.core.windows.net/key';
const ADVICE = `an Azure location is ${FORMS}; a signature goes in storage.az.sas`;
const parseAddress = addressParser(/az|abfss?/, BUCKET, ADVICE);

export function addressOf(location: string): ObjectAddress {
  if (/[?&]sig=/.test(location)) throw new InlayError('invalid-option', ADVICE);
  return parseAddress(location);
}

function parseConnectionString(text = ''): AzureOptions {
  const pairs = [...text.matchAll(/([^;=]+)=([^;]*)/g)].map(([, name, value]) => [
    name.trim().toLowerCase(),
    value.trim(),
  ]);
  const fields: Record<string, string | undefined> = Object.fromEntries(pairs);
  if (fields.usedevelopmentstorage === 'true') return EMULATOR;
  const { accountname: account, accountkey: key, sharedaccesssignature: sas, endpointsuffix: domain } = fields;
  const endpoint =
    fields.blobendpoint ??
    (account && domain && `${fields.defaultendpointsprotocol ?? 'https'}://${account}.blob.${domain}`);
  if (text && !account && !endpoint)
    throw new InlayError('invalid-option', 'the Azure connection string has neither an AccountName nor a BlobEndpoint');
  return { account, key, sas, endpoint };
}

function fromEnvironment(): AzureOptions {
  const env = environment;
  if (env.AZURE_STORAGE_CONNECTION_STRING) return parseConnectionString(env.AZURE_STORAGE_CONNECTION_STRING);
  return {
    account: env.AZURE_STORAGE_ACCOUNT || env.AZURE_STORAGE_ACCOUNT_NAME,
    key: env.AZURE_STORAGE_KEY || env.AZURE_STORAGE_ACCOUNT_KEY,
    sas: env.AZURE_STORAGE_SAS_TOKEN,
    endpoint: env.AZURE_STORAGE_SERVICE_ENDPOINT,
  };
}

/** The name of an account that is given only by its endpoint. */
const nameOf = ({ account, endpoint }: AzureOptions): string | undefined =>
  account || /^https?:\/\/([a-z\d]+)\.blob\./i.exec(endpoint ?? '')?.[1];

/** The variables fill in what the options leave open, unless they describe another account or endpoint. */
function settingsOf(options: StorageOptions): AzureOptions {
  const { connectionString, ...own } = checkSettings('az', options.az, 'account', 'key', 'sas', 'connectionString');
  const given = {
    ...parseConnectionString(connectionString),
    ...Object.fromEntries(Object.entries(own).filter(([, value]) => value)),
  };
  const found = fromEnvironment();
  const isOtherAccount = given.account && nameOf(found) && given.account !== nameOf(found);
  if (connectionString || isOtherAccount || (given.endpoint && given.endpoint !== found.endpoint)) return given;
  const { key, sas } = given.key || given.sas || given.token ? given : found;
  return {
    token: given.token,
    key,
    sas,
    account: given.account || found.account,
    endpoint: given.endpoint || found.endpoint,
  };
}

interface Account {
  name: string;
  endpoint: string;
  login: Login<AzureSecret>;
}

export class AzureAccounts {
  private readonly settings: AzureOptions;
  private readonly accounts = new Map<string, Account>();

  constructor(
    private readonly options: StorageOptions,
    private readonly http: HttpClient,
  ) {
    this.settings = settingsOf(options);
  }

  of({ bucket }: ObjectAddress): Account {
    const host = bucket.split('@')[1]?.toLowerCase() ?? '';
    if (!this.accounts.has(host)) this.accounts.set(host, this.find(host));
    return this.accounts.get(host)!;
  }

  /** Data Lake accounts serve the same files on their Blob endpoint. */
  urlOf(address: ObjectAddress): URL {
    const container = address.bucket.split('@')[0];
    return new URL(`${this.of(address).endpoint}/${container}${address.key && `/${encodePath(address.key)}`}`);
  }

  private find(host: string): Account {
    const { settings } = this;
    const configured = nameOf(settings);
    const [, name = configured ?? '', domain = DOMAINS[0]] = /^([^.]+)\.\w+\.(.+)$/.exec(host) ?? [];
    // A key, a signature and an endpoint belong to one account. A token serves all.
    const own = !configured || name === configured ? settings : { token: settings.token };
    if (!own.endpoint && !/^[a-z\d-]+$/i.test(name))
      throw new InlayError(
        'invalid-option',
        'an az: location needs the name of its account, in storage.az.account or AZURE_STORAGE_ACCOUNT',
      );
    if (!own.endpoint && !DOMAINS.includes(domain))
      throw new InlayError('invalid-option', `${host} is no host of Azure's; give its URL as storage.az.endpoint`);
    if (own.key && !name)
      throw new InlayError('invalid-option', "an Azure key needs its account's name, in storage.az.account");
    const endpoint = checkEndpoint(own.endpoint || `https://${name}.blob.${domain}`, 'the Azure endpoint');
    const source = this.options.credentials === 'anonymous' ? undefined : azureLoginSource(own, this.http);
    return { name, endpoint, login: new Login(source) };
  }
}
