import { readFileSync } from "node:fs";
import * as Either from "effect/Either";
import type { ClientConfig } from "pg";
import type { StorageError } from "../../../domain/storage/records.js";
import { storageError } from "../../../domain/storage/rules.js";
import { addressOf, parseServerUrl, type ServerUrl } from "../../../domain/storage/server-url.js";
import type { ServerSettings } from "../../../domain/storage/settings.js";
import { codeOf } from "./failures.js";

/** Where the store is. It is plain data, so that a thread can be given it. */
export interface Server {
  /** For messages: it has neither the user nor the password. */
  readonly address: string;
  readonly login: Pick<ClientConfig, "host" | "port" | "database" | "user" | "password" | "options">;
  /** Without it, the variable PGSSLMODE decides. */
  readonly tls?: false | { ca?: string; cert?: string; key?: string; rejectUnauthorized: boolean; checksName: boolean };
  /** Whether a server that offers no TLS is used without. */
  readonly isTlsOptional: boolean;
  readonly channelBinding: string;
  readonly poolSize: number;
  readonly presenceTimeoutMs: number;
}

/** As libpq has them: `require` checks the certificate only if it is given an authority. */
const tlsOf = (url: ServerUrl): Server["tls"] => {
  if (!url.sslmode) return undefined;
  if (url.sslmode === "disable") return false;
  const authority = url.sslrootcert === "system" ? undefined : url.sslrootcert;
  const [ca, cert, key] = [authority, url.sslcert, url.sslkey].map((file) => file && readFileSync(file, "utf8"));
  const checksName = url.sslmode === "verify-full";
  return { ca, cert, key, checksName, rejectUnauthorized: checksName || ca !== undefined };
};

export const serverOf = (settings: ServerSettings): Either.Either<Server, StorageError> =>
  Either.gen(function* () {
    const { poolSize = 8, presenceTimeoutMs = 5_000 } = settings;
    const url = yield* parseServerUrl(settings.url);
    const { host, port, database, user, password, options, channel_binding: channelBinding = "disable" } = url;
    const tls = yield* Either.try({
      try: () => tlsOf(url),
      catch: (thrown) =>
        storageError("storage_url_invalid", `storage.url names a TLS file that cannot be read (${codeOf(thrown)}).`),
    });
    const login = { host, port: Number(port), database, user, password, options };
    const isTlsOptional = url.sslmode === "prefer" && channelBinding !== "require";
    return { address: addressOf(url), login, tls, isTlsOptional, channelBinding, poolSize, presenceTimeoutMs };
  });
