import * as Schema from "effect/Schema";
import { Strings, section } from "../../domain/decode.js";

const oneOf = (names: string): Schema.Schema<string> => {
  const known = names.split(" ");
  return Schema.String.pipe(Schema.filter((name) => known.includes(name) || `must be one of ${known.join(", ")}`));
};

const text = Schema.optional(Schema.String);

/** For OpenClaw's own apps. They are accepted, and reach plugins. */
const unused = Schema.optional(Schema.Unknown);

/** The params of `connect`, in protocol 4. */
export const ConnectParams = Schema.Struct({
  minProtocol: Schema.Int,
  maxProtocol: Schema.Int,
  client: Schema.Struct({
    id: oneOf(
      "cli gateway-client test fingerprint node-host webchat webchat-ui openclaw-control-ui openclaw-browser-copilot " +
        "openclaw-tui openclaw-macos openclaw-linux openclaw-ios openclaw-watchos openclaw-android openclaw-worker " +
        "openclaw-probe",
    ),
    mode: oneOf("backend cli node probe test ui webchat worker"),
    version: Schema.String,
    platform: Schema.String,
    displayName: text,
    buildId: text,
    deviceFamily: text,
    modelIdentifier: text,
    timeZone: text,
    instanceId: text,
  }),
  role: Schema.optional(Schema.Literal("operator", "node")),
  scopes: Schema.optional(Strings),
  caps: Schema.optional(Strings),
  auth: Schema.optional(
    section({
      token: Schema.String,
      password: Schema.String,
      deviceToken: Schema.String,
      bootstrapToken: Schema.String,
      approvalRuntimeToken: Schema.String,
      agentRuntimeIdentityToken: Schema.String,
    }),
  ),
  device: Schema.optional(
    Schema.Struct({
      id: Schema.String,
      publicKey: Schema.String,
      signature: Schema.String,
      signedAt: Schema.Int,
      nonce: Schema.String,
    }),
  ),
  locale: text,
  userAgent: text,
  commands: Schema.optional(Strings),
  permissions: unused,
  pathEnv: unused,
  computerUse: unused,
  workerRuns: unused,
  modelCatalog: unused,
});

export type ConnectParams = typeof ConnectParams.Type;
