/** A PostgreSQL URL. No refusal quotes any of it, since in a malformed one any part may be the password. */
import * as Either from "effect/Either";
import type { StorageError } from "./records.js";
import { storageError } from "./rules.js";

const PARAMETERS = [
  "host",
  "port",
  "user",
  "password",
  "options",
  "sslmode",
  "sslrootcert",
  "sslcert",
  "sslkey",
  "channel_binding",
  // Hosted providers add these, and a host has its own.
  "application_name",
  "connect_timeout",
] as const;
const SSL_MODES = ["disable", "prefer", "require", "verify-ca", "verify-full"];
const BINDINGS = ["disable", "prefer", "require"];
const SCHEME = /^postgres(ql)?:\/\//i;
const PARTS = /^(?:([^/?#]*)@)?(\[[^\]/?#@]*\]|[^:/?#@]*)(?::([^/?#@]*))?(?:\/([^?#@]*))?(?:\?([^#@]*))?$/s;

export type ServerUrl = Partial<Record<(typeof PARAMETERS)[number], string>> &
  Record<"host" | "port" | "database", string>;

const decoded = (text: string): string | undefined => Either.getOrUndefined(Either.try(() => decodeURIComponent(text)));

const cutAt = (mark: string, text: string): [string, string] => {
  const [before = "", ...rest] = text.split(mark);
  return [before, rest.join(mark)];
};

const refuse = (why: string): Either.Either<never, StorageError> =>
  Either.left(storageError("storage_url_invalid", `storage.url ${why}.`));

export const parseServerUrl = (given: string): Either.Either<ServerUrl, StorageError> => {
  const url = given.trim();
  if (!SCHEME.test(url)) return refuse("does not start with postgres:// or postgresql://");
  const parts = PARTS.exec(url.replace(SCHEME, ""));
  if (!parts) return refuse("has an @, /, ? or # that is not percent-encoded");
  const [, login = "", host = "", port = "", database = "", query = ""] = parts;
  const [user, password] = cutAt(":", login);
  const parameters = query.split("&").flatMap((pair) => (pair ? [cutAt("=", pair)] : []));
  if (!parameters.every(([name]) => PARAMETERS.some((known) => known === name))) {
    return refuse(`has a parameter that is none of ${PARAMETERS.join(", ")}`);
  }
  const written = Object.entries({ user, password, host: host.replace(/^\[|\]$/g, ""), port, database });
  const fields = [...written, ...parameters].flatMap(([name, text]) => (text ? [[name, decoded(text)]] : []));
  if (fields.some(([, text]) => text === undefined || text.includes("\0"))) {
    return refuse("has a % that encodes no character");
  }
  const server: ServerUrl = { port: "5432", ...Object.fromEntries(fields) };
  if (!server.host || /[,\s]/.test(server.host)) return refuse("must name one host");
  if (!/^[1-9]\d*$/.test(server.port) || Number(server.port) > 65_535) {
    return refuse("has a port that is not a number from 1 to 65535");
  }
  if (!server.database) return refuse("names no database");
  if (server.sslmode && !SSL_MODES.includes(server.sslmode)) {
    return refuse(`has an sslmode that is none of ${SSL_MODES.join(", ")}`);
  }
  if (server.sslmode === "verify-ca" && !server.sslrootcert) return refuse("has sslmode=verify-ca and no sslrootcert");
  if (!server.sslmode && (server.sslrootcert || server.sslcert || server.sslkey)) {
    return refuse("names a certificate and no sslmode");
  }
  if (server.sslrootcert === "system" && server.sslmode !== "verify-full") {
    return refuse("has sslrootcert=system, which needs sslmode=verify-full");
  }
  if (server.channel_binding && !BINDINGS.includes(server.channel_binding)) {
    return refuse(`has a channel_binding that is none of ${BINDINGS.join(", ")}`);
  }
  if (server.channel_binding === "require" && (server.sslmode ?? "disable") === "disable") {
    return refuse("has channel_binding=require, which needs an sslmode with TLS");
  }
  return Either.right(server);
};

export const addressOf = ({ host, port, database }: ServerUrl): string =>
  `${host.includes(":") ? `[${host}]` : host}:${port}/${database}`;

/** All that may be a password in a URL, well formed or not, as written and decoded. */
export const passwordsIn = (url: string): ReadonlyArray<string> =>
  [/^[^:]*:(.+)@/s, /password=([^&]+)/i, /password=(\S+)/i].flatMap((pattern) => {
    const found = pattern.exec(url.trim().replace(/^[^:/]*:\/\//, ""))?.[1];
    return found ? [found, decoded(found) ?? found] : [];
  });
