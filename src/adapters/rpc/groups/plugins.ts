import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { isRecord } from "../../../domain/data.js";
import { Strings } from "../../../domain/decode.js";
import type { Diagnostic } from "../../../domain/diagnostics/diagnostic.js";
import type { ConfigChange, EditableConfig } from "../../../domain/installs/outcomes.js";
import type { PluginActivity } from "../../../domain/reports/activity.js";
import type { PluginRecord, PluginReport } from "../../../domain/reports/plugin-report.js";
import type { ReloadResult } from "../../../services/host/reloads.js";
import { operation, shaped } from "../operation.js";

/** The record that `plugins list --json` prints, with the keys that OpenClaw's method adds, and `activity`. */
export type ListedPlugin = PluginRecord & {
  readonly installed: true;
  readonly state: "enabled" | "disabled" | "error";
  readonly runtime: { readonly state: "active" | "disabled" | "unloaded" };
  readonly activity: PluginActivity;
};

const Targets = Schema.Array(Schema.Struct({ pluginId: Schema.String })).pipe(
  Schema.filter(({ length }) => (length >= 1 && length <= 64) || "must name 1 to 64 plugins"),
);

/** Taken as it comes: a decoded copy would lose a key named `__proto__`. */
const Settings = Schema.Unknown.pipe(Schema.filter((value) => isRecord(value) || "must be an object"));

interface Applied extends Pick<ReloadResult, "restartRequired"> {
  readonly ok: true;
  readonly runtime: Omit<ReloadResult, "restartRequired">;
}

export const PluginOperations = RpcGroup.make(
  operation("plugins.list", {
    scope: "operator.read",
    payload: Schema.Struct({}),
    success: Schema.Struct({
      plugins: Schema.Array(shaped<ListedPlugin>()),
      diagnostics: Schema.Array(shaped<Diagnostic>()),
    }),
  }),
  operation("plugins.inspect", {
    scope: "operator.read",
    payload: Schema.Struct({ pluginId: Schema.String }),
    success: shaped<PluginReport & { readonly ok: true; readonly plugin: ListedPlugin }>(),
  }),
  operation("plugins.reload", {
    scope: "operator.admin",
    // Chela asks for no consent to capabilities, so an acknowledgement has nothing to answer.
    payload: Schema.Struct({ plugins: Targets, acknowledgeCapabilities: Schema.optional(Schema.Unknown) }),
    success: Schema.Struct({
      ok: Schema.Literal(true),
      restartRequired: Schema.Boolean,
      pluginIds: Strings,
      runtime: Schema.Struct({ operationId: Schema.String, generation: Schema.Number, pluginIds: Strings }),
    }),
  }),
  operation("plugins.config.get", {
    scope: "operator.admin",
    payload: Schema.Struct({ pluginId: Schema.String }),
    success: shaped<EditableConfig>(),
  }),
  operation("plugins.config.set", {
    scope: "operator.admin",
    payload: Schema.Struct({ pluginId: Schema.String, config: Settings, baseHash: Schema.String }),
    success: shaped<ConfigChange & Applied>(),
  }),
);
