// The causes that PostgreSQL and its driver name in their own words, and what to do about each.

export const POOLED = 'the connection is shared with other clients';

const CURES: [RegExp, string][] = [
  [
    /^(SELF_SIGNED_CERT_IN_CHAIN|DEPTH_ZERO_SELF_SIGNED_CERT|UNABLE_TO_(VERIFY_LEAF_SIGNATURE|GET_ISSUER_CERT))/,
    "Its certificate is from a CA that Node does not know, and sslmode=require checks it here. Add sslrootcert=/path/to/ca.pem to the URL's query",
  ],
  [/^ERR_TLS_CERT_ALTNAME_INVALID/, 'Connect by a name that its certificate lists'],
  [/^(ENOENT|EACCES) .*, open '/, 'Name a certificate file that this user can read'],
  [/^CERT_HAS_EXPIRED/, "Renew the server's certificate, or check this machine's clock"],
  [/does not support SSL/, 'Turn ssl on in the server, or take sslmode out of the URL'],
  [/^28000 .*(no encryption|SSL off)/, "The server wants TLS. Add sslmode=verify-full to the URL's query"],
  [
    new RegExp(`^(42P05|26000) |${POOLED}`),
    'A pool in transaction mode, such as PgBouncer, loses our locks and prepared statements. Connect directly, or set pool_mode = session',
  ],
  [/unsupported startup parameter/, "A pool refuses `options` in the URL. Set the schema on the database's user"],
];

/** What mends a fault that trying again will not. */
export function cureFor(code: string, message: string): string | undefined {
  const cure = CURES.find(([pattern]) => pattern.test(`${code} ${message}`))?.[1];
  return cure && `${cure}.`;
}
