import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { Strings } from "../../../domain/decode.js";
import type { PluginSummary, UpdateOutcome } from "../../../domain/installs/outcomes.js";
import { operation, shaped } from "../operation.js";

const scope = "operator.admin";
const flag = Schema.optional(Schema.Boolean);
const text = Schema.optional(Schema.String);

/** Chela asks for no consent to capabilities, so an acknowledgement has nothing to answer. */
const acknowledgeCapabilities = Schema.optional(Schema.Unknown);

/** What came of the reload that ends every change. */
const applied = {
  restartRequired: Schema.Boolean,
  runtime: Schema.Struct({ operationId: Schema.String, generation: Schema.Number, pluginIds: Strings }),
};

const ok = Schema.Literal(true);

const Changed = Schema.Struct({ ok, plugin: shaped<PluginSummary>(), warnings: Strings, ...applied });

/** One struct for all sources, so that a mistake is told of by its key. */
const InstallParams = Schema.Struct({
  source: Schema.Literal("npm", "local", "npm-pack"),
  spec: text,
  pin: flag,
  expectedIntegrity: text,
  path: text,
  link: flag,
  archivePath: text,
  expectedPluginId: text,
  mode: Schema.optional(Schema.Literal("install", "update")),
  acknowledgeInstallPolicyWarning: flag,
  acknowledgeCapabilities,
});

export type InstallParams = typeof InstallParams.Type;

export const InstallOperations = RpcGroup.make(
  operation("plugins.install", { scope, payload: InstallParams, success: Changed }),
  operation("plugins.update", {
    scope,
    payload: Schema.Struct({
      targets: Schema.optional(Strings),
      all: flag,
      dryRun: flag,
      acknowledgeInstallPolicyWarning: flag,
    }).pipe(Schema.filter(({ targets = [], all = false }) => (targets.length === 0) === all || "needs targets or all")),
    success: Schema.Struct({
      ok: Schema.Boolean,
      outcomes: Schema.Array(shaped<UpdateOutcome>()),
      restartRequired: applied.restartRequired,
      /** Absent if nothing was updated. */
      runtime: Schema.optional(applied.runtime),
    }),
  }),
  operation("plugins.uninstall", {
    scope,
    payload: Schema.Struct({ pluginId: Schema.String, keepFiles: flag }),
    success: Schema.Struct({ ok, pluginId: Schema.String, removed: Strings, warnings: Strings, ...applied }),
  }),
  operation("plugins.setEnabled", {
    scope,
    payload: Schema.Struct({ pluginId: Schema.String, enabled: Schema.Boolean, acknowledgeCapabilities }),
    success: Changed,
  }),
  operation("plugins.refresh", { scope, payload: Schema.Struct({}), success: Schema.Struct({ ok, ...applied }) }),
);
