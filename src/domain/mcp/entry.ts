import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import { variablesIn } from "../config/env-references.js";
import { childrenOf, formatIssues, formatPath, getIn, isRecord, isText, type Path } from "../data.js";
import { decode, recordOf, section, wholeNumber } from "../decode.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { nearest } from "../text.js";
import { checkAddress, checkHeaders } from "./address.js";
import type { DeclaredServer, Endpoint, RemoteWire } from "./server.js";

/** Other clients' spellings, and OpenClaw's older ones. */
const ALIASES = new Map([
  ["type", "transport"],
  ["workingDirectory", "cwd"],
  ["serverUrl", "url"],
  ["httpUrl", "url"],
  ["http_headers", "headers"],
  ["ssl_verify", "sslVerify"],
  ["client_cert", "clientCert"],
  ["client_key", "clientKey"],
  ["supports_parallel_tool_calls", "supportsParallelToolCalls"],
]);

const TRANSPORTS = new Map<string, Endpoint["transport"]>([
  ["stdio", "stdio"],
  ["sse", "sse"],
  ["http", "streamable-http"],
  ["streamablehttp", "streamable-http"],
]);

const transportOf = (written: string): Endpoint["transport"] | undefined =>
  TRANSPORTS.get(written.toLowerCase().replace(/[\s_-]/g, ""));

const Text = Schema.String.pipe(Schema.filter((text) => !text.includes("\0") || "must not hold a NUL character"));
const Scalar = Schema.Union(Text, Schema.Number, Schema.Boolean);
const timeout = wholeNumber(1, 2 ** 31 - 1);

const fields = {
  enabled: Schema.Boolean,
  disabled: Schema.Boolean,
  transport: Schema.String.pipe(
    Schema.filter((text) => transportOf(text) !== undefined || 'must be "stdio", "streamable-http" or "sse"'),
  ),
  command: Text,
  args: Schema.Array(Scalar),
  env: recordOf(Scalar),
  cwd: Text,
  url: Schema.String,
  headers: Schema.Unknown,
  auth: Schema.Unknown,
  sslVerify: Schema.Boolean,
  clientCert: Text,
  clientKey: Text,
  connectionTimeoutMs: timeout,
  requestTimeoutMs: timeout,
  toolFilter: Schema.Unknown,
  // Accepted for the sake of configs that OpenClaw reads too. Nothing acts on it.
  supportsParallelToolCalls: Schema.Boolean,
};

const Entry = section(fields);
type Entry = typeof Entry.Type;

/** Keys that are for people to read. */
const NOTES = ["name", "title", "description", "note", "$comment"];

/** Other clients' tool filters, such as `excludeTools` and `enabled_tools`. */
const FOREIGN_FILTER =
  /^(include|exclude|allow|deny|(included?|excluded?|enabled|disabled|allowed|denied|blocked)?[-_]?tools)$/i;

/** Variables with which an entry could run code before the server's own. */
const STARTUP_VARIABLE =
  /^((LD|DYLD|BASH_FUNC)_.*|NODE_(OPTIONS|PATH)|PYTHON(STARTUP|HOME|PATH)|PERL5(OPT|LIB)|RUBY(OPT|LIB)|BASHOPTS|SHELLOPTS|(BASH_|KSH_)?ENV|(_JAVA|JAVA_TOOL)_OPTIONS|AWS_(CONFIG|SHARED_CREDENTIALS)_FILE)$/i;

type ServerSettings = Omit<DeclaredServer, "name" | "safeName" | "nestedNames" | "pluginId">;

const DEFAULTS = {
  wire: { transport: "auto", sslVerify: true },
  connectionTimeoutMs: 30_000,
  requestTimeoutMs: 60_000,
  toolFilter: {},
} as const;

const invalid = (message: string, fix = "Correct the server's entry."): Either.Either<never, Problem> =>
  Either.left({ code: "mcp_server_invalid", message, fix });

const unknownKeys = (written: unknown): ReadonlyArray<string> =>
  Object.keys(isRecord(written) ? written : {}).filter(
    (key) => !Object.hasOwn(fields, key) && !ALIASES.has(key) && !NOTES.includes(key),
  );

/** Whatever was meant to keep a tool out, and might not, refuses the server. */
const readFilter = (
  written: Record<string, unknown>,
  at: Path,
): Either.Either<DeclaredServer["toolFilter"], Problem> => {
  const refuse = (path: Path, fault: string): Either.Either<never, Problem> =>
    Either.left({
      code: "mcp_filter_invalid",
      message: `${formatPath([...at, ...path])} ${fault}.`,
      fix: 'Write the filter as toolFilter: { include: ["search_*"], exclude: ["admin_*"] }.',
    });
  const restrictsNothing = (key: string): boolean =>
    /^(exclude|disabled|den|blocked)/i.test(key)
      ? JSON.stringify(written[key]) === "[]"
      : JSON.stringify(written[key]) === '["*"]';
  const stray = unknownKeys(written).find(
    (key) => nearest(key, ["toolFilter"]) || (FOREIGN_FILTER.test(key) && !restrictsNothing(key)),
  );
  if (stray) return refuse([stray], "looks like a tool filter, but is not read as one");
  const { toolFilter = {} } = written;
  if (!isRecord(toolFilter)) return refuse(["toolFilter"], "must be an object");
  const lists = Object.entries(toolFilter).filter(([, list]) => list !== undefined);
  for (const [key, list] of lists) {
    const path = ["toolFilter", key];
    if (key !== "include" && key !== "exclude") return refuse(path, "is neither include nor exclude");
    if (!Array.isArray(list) || !list.every(isText)) return refuse(path, "must be a list of tool names");
    if (key === "include" && list.length === 0) return refuse(path, "is empty, which could mean every tool or none");
    const [unset] = list.flatMap(variablesIn);
    if (unset) return refuse(path, `refers to ${unset}, which is not set`);
  }
  return Either.right(Object.fromEntries(lists.map(([key, list]) => [key, (list as string[]).map((n) => n.trim())])));
};

const readEndpoint = (entry: Entry, wire: RemoteWire, at: Path): Either.Either<Endpoint | undefined, Problem> => {
  const { command, args = [], env = {}, cwd, url } = entry;
  const where = formatPath(at);
  const transport = entry.transport && transportOf(entry.transport);
  if (isText(command) && isText(url)) return invalid(`${where} has both a command and a url.`, "Keep one of the two.");
  if (isText(command)) {
    if (transport && transport !== "stdio") return invalid(`${where} has a command, but its transport needs a url.`);
    const variables = Object.entries(env).filter(([name]) => !STARTUP_VARIABLE.test(name));
    return Either.right({
      transport: "stdio",
      command: command.trim(),
      args: args.map(String),
      env: Object.fromEntries(variables.map(([name, value]) => [name, String(value)])),
      ...(isText(cwd) && { cwd }),
    });
  }
  if (transport === "stdio") return invalid(`${where} has the stdio transport, but no command.`);
  const headers = checkHeaders(entry.headers);
  if (Either.isLeft(headers)) return invalid(`In ${where}, ${headers.left}.`);
  return Either.right(Either.getOrUndefined(Either.map(checkAddress(entry), (address) => ({ ...wire, ...address }))));
};

/** The canonical key wins over another spelling of it. A `null` is a key that was left out. */
const respell = (written: Record<string, unknown>): Record<string, unknown> => {
  const given = Object.entries(written).filter(([, value]) => value !== null && value !== undefined);
  return Object.fromEntries([...given.map(([key, value]) => [ALIASES.get(key) ?? key, value] as const), ...given]);
};

const readSettings = (written: unknown, at: Path): Either.Either<Omit<ServerSettings, "enabled">, Problem> => {
  if (!isRecord(written)) return invalid(`${formatPath(at)} must be an object.`, "Give it a command or a url.");
  // Before any message can name it: `"KEY=value"` is a likely slip.
  if (childrenOf(written.env).some(([name]) => !/^[^=\0]+$/.test(String(name)))) {
    return invalid(`${formatPath(at)}.env has a name that no variable can have.`, 'Write it as { NAME: "value" }.');
  }
  const decoded = decode(Entry, respell(written));
  if (Either.isLeft(decoded)) return invalid(`${formatIssues(decoded.left, at)}.`);
  const entry = decoded.right;
  if (entry.auth !== undefined) {
    return Either.left({
      code: "mcp_auth_unsupported",
      message: `${formatPath([...at, "auth"])} is not supported: Chela does not sign in to MCP servers with OAuth.`,
      fix: "Remove auth. Put a token in headers.Authorization, or have a plugin register a connection resolver.",
    });
  }
  const transport = entry.transport && transportOf(entry.transport);
  const wire: RemoteWire = {
    transport: transport && transport !== "stdio" ? transport : "auto",
    sslVerify: entry.sslVerify ?? true,
    ...(isText(entry.clientCert) && { clientCert: entry.clientCert }),
    ...(isText(entry.clientKey) && { clientKey: entry.clientKey }),
  };
  return Either.map(
    Either.all({ toolFilter: readFilter(written, at), endpoint: readEndpoint(entry, wire, at) }),
    ({ toolFilter, endpoint }) => ({
      ...(endpoint && { endpoint }),
      wire,
      connectionTimeoutMs: entry.connectionTimeoutMs ?? DEFAULTS.connectionTimeoutMs,
      requestTimeoutMs: entry.requestTimeoutMs ?? DEFAULTS.requestTimeoutMs,
      toolFilter,
    }),
  );
};

/** One server's entry, which stands at `at` in its file. No message shows a value. */
export const readEntry = (written: unknown, at: Path): ServerSettings => ({
  enabled: getIn(written, ["enabled"]) !== false && getIn(written, ["disabled"]) !== true,
  ...Either.getOrElse(readSettings(written, at), (problem) => ({ ...DEFAULTS, problem })),
});

/** What an entry says in vain. */
export const ignoredIn = (written: unknown, at: Path): ReadonlyArray<Problem> => [
  ...unknownKeys(written).map((key): Problem => {
    const meant = nearest(key, Object.keys(fields));
    return {
      code: "mcp_key_ignored",
      message: `Chela does not act on ${formatPath([...at, key])}.`,
      fix: meant ? `Did you mean ${meant}?` : "Remove it, unless another program reads it.",
    };
  }),
  ...childrenOf(getIn(written, ["env"]))
    .filter(([name]) => STARTUP_VARIABLE.test(String(name)))
    .map(
      ([name]): Problem => ({
        code: "mcp_key_ignored",
        message: `${formatPath([...at, "env", name])} is not passed on, since it changes what a program loads as it starts.`,
        fix: "Set it in a script that starts the server.",
      }),
    ),
];
