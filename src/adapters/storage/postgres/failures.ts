import { getIn } from "../../../domain/data.js";
import { StorageError } from "../../../domain/storage/records.js";
import { storageError } from "../../../domain/storage/rules.js";
import { messageOf } from "../../../domain/text.js";

type Cause = readonly [sign: RegExp, code: StorageError["code"], what: string, fix: string];

const UNUSABLE = "cannot hold a store";

/** The first whose sign matches the error's code, a space and its message. A code is a SQLSTATE, the schema's or Node's. */
const CAUSES: ReadonlyArray<Cause> = [
  [
    /^ no channel binding/,
    "storage_denied",
    "does not meet channel_binding=require",
    "Have the server use scram-sha-256 for this user, or take channel_binding out of storage.url.",
  ],
  [/^28P01|SASL/, "storage_denied", "refuses the password", "Correct the user and the password in storage.url."],
  [/^28/, "storage_denied", "refuses this user", "Check the user and sslmode in storage.url, and pg_hba.conf."],
  [/^3D000/, "storage_denied", "does not exist", "Create the database, or correct its name in storage.url."],
  [
    /^42501/,
    "storage_denied",
    "gives this user too few privileges",
    'Make the user the owner of the database, or of a schema "chela" in it.',
  ],
  [
    /^(\w*(CERT|SELF_SIGNED|UNABLE_TO_VERIFY|ERR_OSSL|ERR_SSL)| The server does not support SSL)/,
    "storage_denied",
    "cannot be reached over TLS",
    "Check sslmode and sslrootcert in storage.url, and the server's certificate.",
  ],
  [/^25006/, "storage_read_only", "is read-only", "Point storage.url at the primary server."],
  [/^53100/, "storage_full", "has a full disk", "Free some space on the server, and try again."],
  [
    /^53300/,
    "storage_unavailable",
    "has too many connections",
    "Lower storage.poolSize, or raise the server's max_connections.",
  ],
  [/^55P03/, "storage_locked", "is locked by another program", "End that program's transaction, and try again."],
  [/^CH002/, "storage_foreign", UNUSABLE, "Name another database in storage.url."],
  [/^CH003/, "storage_too_new", "was written by a newer Chela", "Upgrade Chela."],
  [/^CH004/, "storage_unsupported", UNUSABLE, "Use a database whose encoding is UTF8."],
  [/^42704.*idle_session_timeout/, "storage_unsupported", "is on too old a server", "Use PostgreSQL 14 or later."],
  [
    /^(CH005|26000|42P05)/,
    "storage_unsupported",
    "is behind a pooler that shares connections",
    "Connect to the server itself, or use the pooler's session mode.",
  ],
  [/^XX00[12]/, "storage_damaged", "is damaged", "Stop Chela, and restore a backup."],
  [
    /^( |E[A-Z]|08|57|53|40|25P03|CH001)/,
    "storage_unavailable",
    "is unavailable",
    "Try again shortly. If it lasts, check the server, and the host and port in storage.url.",
  ],
];

const OTHER: Cause = [/^/, "storage_failed", "cannot be used", "Check the server's log, and try again."];

export const codeOf = (thrown: unknown): string => String(getIn(thrown, ["code"]) ?? "");

/** Whether the server itself turned the statement down, which leaves nothing done and the connection sound. */
export const isRefusal = (thrown: unknown): boolean => getIn(thrown, ["severity"]) === "ERROR";

/** A fault that the host finds, under the code that the server would give it. */
export const fault = (code: string, message: string): Error => Object.assign(new Error(message), { code });

/** Names the cause of whatever was thrown. The driver is never given the URL, so no message has the password. */
export const explain = (address: string, thrown: unknown): StorageError => {
  if (thrown instanceof StorageError) return thrown;
  const detail = messageOf(thrown).split("\n", 1).join() || codeOf(thrown);
  const [, code, what, fix] = CAUSES.find(([sign]) => sign.test(`${codeOf(thrown)} ${detail}`)) ?? OTHER;
  return new StorageError({ code, fix, message: `The database ${address} ${what} (${detail}).` });
};

/** Whether waiting may mend it. */
export const mayPass = ({ code }: StorageError): boolean =>
  ["storage_unavailable", "storage_locked", "storage_full"].includes(code);

export const outcomeUnknown = (address: string): StorageError =>
  storageError(
    "storage_outcome_unknown",
    `The database ${address} did not answer a write, which may have been stored.`,
  );
