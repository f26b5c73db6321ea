import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { Client } from "../../../domain/gateway/methods.js";
import type { PluginChange, Removal } from "../../../domain/installs/outcomes.js";
import type { InstallSource } from "../../../domain/installs/source.js";
import { type FetchOptions, type InstallFailure, Installs } from "../../../services/host/installs.js";
import { Reloads } from "../../../services/host/reloads.js";
import { Reporter } from "../../../services/host/reporter.js";
import type { InstallOperations, InstallParams } from "../groups/installs.js";
import type { Handlers } from "../handler.js";
import type { OperationError } from "../operation-error.js";
import { invalidRequest, refusal } from "../refusals.js";

/** The keys of each source. The first says where the plugin is. */
const SOURCE_KEYS = {
  npm: ["spec", "pin", "expectedIntegrity"],
  local: ["path", "link"],
  "npm-pack": ["archivePath"],
} as const;

const sourceOf = (params: InstallParams, { isLocal }: Client): Either.Either<InstallSource, OperationError> => {
  const { source, pin, link } = params;
  const own: ReadonlyArray<string> = SOURCE_KEYS[source];
  const where = params[SOURCE_KEYS[source][0]];
  const foreign = Object.values(SOURCE_KEYS)
    .flat()
    .find((key) => !own.includes(key) && params[key] !== undefined);
  if (!where || foreign) {
    const fault = foreign ? `takes no ${foreign}` : `needs ${own[0]}`;
    return Either.left(invalidRequest(`invalid plugins.install params: "${source}" ${fault}`, "Correct the params."));
  }
  if (source === "npm") return Either.right({ from: "npm", spec: where, pin });
  return isLocal
    ? Either.right({ from: "local", path: where, link })
    : Either.left(
        invalidRequest("Only a client on the gateway's machine may install from a path.", "Install from npm."),
      );
};

const NOT_THE_CALLERS_FAULT = ["install_busy", "install_fetch_failed", "install_policy_failed", "install_write_failed"];

export const asRefusal = (failure: InstallFailure): InstallFailure | OperationError => {
  if (NOT_THE_CALLERS_FAULT.includes(failure.code)) return refusal("UNAVAILABLE", failure);
  if (failure._tag === "InstallError" && failure.issues) {
    return refusal("INVALID_REQUEST", failure, { details: { issues: failure.issues } });
  }
  if (failure._tag !== "InstallError" || !failure.warning) return failure;
  const fix = "If you accept that, call again with acknowledgeInstallPolicyWarning: true.";
  const installPolicyCode = "install_policy_warning_acknowledgement_required";
  const details = { installPolicyCode, targetType: "plugin", ...failure.warning };
  return refusal("INVALID_REQUEST", { code: failure.code, message: failure.message, fix }, { details });
};

/** The reload that ends a change. */
export const reloading = (reloads: Reloads["Type"]) => {
  const apply = (load: ReadonlyArray<string>) =>
    Effect.map(reloads.apply(load), ({ restartRequired, ...runtime }) => ({ restartRequired, runtime }));

  /** The change is saved by now, and a client must not take a failed reload for a reason to make it again. */
  const applySaved = (load: ReadonlyArray<string>, persistence: Record<string, unknown>) =>
    Effect.mapError(apply(load), ({ code, message, fix }) =>
      refusal(
        "UNAVAILABLE",
        { code, fix, message: `The change is saved, but is not running: ${message}` },
        { details: { persistence } },
      ),
    );
  return { apply, applySaved };
};

export const installHandlers: Effect.Effect<
  Handlers<typeof InstallOperations>,
  never,
  Installs | Reloads | Reporter
> = Effect.gen(function* () {
  const installs = yield* Installs;
  const reloads = yield* Reloads;
  const { log } = yield* Reporter;

  const progress = (message: string): void => log({ level: "info", source: "installs", message });
  const fetchOptions = (acknowledged = false): FetchOptions => ({
    progress,
    acceptWarning: () => Effect.succeed(acknowledged),
  });

  const { apply, applySaved } = reloading(reloads);

  const serve = (operation: string) => (change: PluginChange) => {
    const { id: pluginId, enabled } = change.plugin;
    const reloaded = applySaved(enabled ? [pluginId] : [], { operation, pluginId });
    return Effect.map(reloaded, (applied) => ({ ok: true as const, ...change, ...applied }));
  };

  return {
    "plugins.install": (params, client) =>
      Effect.flatMap(sourceOf(params, client), (source) => {
        const { mode, expectedPluginId, expectedIntegrity, acknowledgeInstallPolicyWarning: acknowledged } = params;
        const options = { replace: mode === "update", expectedPluginId, expectedIntegrity };
        return installs
          .install(source, { ...fetchOptions(acknowledged), ...options })
          .pipe(Effect.mapError(asRefusal), Effect.flatMap(serve("install")));
      }),
    "plugins.update": ({ targets = [], all, dryRun, acknowledgeInstallPolicyWarning: acknowledged }) =>
      Effect.gen(function* () {
        const updating = installs.update(all ? "all" : targets, { ...fetchOptions(acknowledged), dryRun });
        const outcomes = yield* Effect.mapError(updating, asRefusal);
        const answer = { ok: !outcomes.some(({ error }) => error), outcomes, restartRequired: false };
        const updated = outcomes.filter(({ status }) => status === "updated");
        if (updated.length === 0) return answer;
        const load = updated.flatMap(({ pluginId, enabled }) => (enabled ? [pluginId] : []));
        return { ...answer, ...(yield* applySaved(load, { operation: "update", outcomes })) };
      }),
    "plugins.uninstall": ({ pluginId, keepFiles }) =>
      Effect.gen(function* () {
        const [removal] = yield* Effect.mapError(installs.uninstall([pluginId], { progress, keepFiles }), asRefusal);
        return { ok: true, ...(removal as Removal), ...(yield* applySaved([], { operation: "uninstall", pluginId })) };
      }),
    "plugins.setEnabled": ({ pluginId, enabled }) =>
      installs.setEnabled([pluginId], enabled, { progress }).pipe(
        Effect.mapError(asRefusal),
        Effect.flatMap(([change]) => serve(enabled ? "enable" : "disable")(change as PluginChange)),
      ),
    "plugins.refresh": () => Effect.map(apply([]), (applied) => ({ ok: true, ...applied })),
  };
});
