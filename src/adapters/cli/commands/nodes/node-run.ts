import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { RequiredPluginError } from "../../../../domain/errors.js";
import { type NodeTargetOptions, planNodeTarget } from "../../../../domain/gateway/target.js";
import { reasonNotToRun } from "../../../../domain/plugins/startup.js";
import { reasonToStop } from "../../../../domain/registrations/snapshot.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { SetupPass } from "../../../../services/host/setup-pass.js";
import { PluginCatalog } from "../../../../services/plugins/plugin-catalog.js";
import { resolveStateDir } from "../../../config/environment.js";
import { identityIn } from "../../../nodes/identity.js";
import { runNodeHost } from "../../../nodes/node-host.js";
import { catalogHost } from "../../../presets/cli.js";
import { loadPlugins } from "../../../setup/load-plugins.js";
import type { ClientFlags } from "../../client/options.js";
import { locateTarget } from "../../client/target.js";
import { type Invocation, runOn } from "../../invocation.js";
import { Signals } from "../../signals.js";

export type NodeRunFlags = ClientFlags &
  NodeTargetOptions & { readonly displayName?: string; readonly verbose?: boolean };

/** In `full` mode, which alone applies an entry's `nodeHostCommands`. No service, channel or schedule starts. */
const loadRegistry = ({ strays }: Invocation) =>
  Effect.gen(function* () {
    yield* (yield* SetupPass).apply;
    const catalog = yield* PluginCatalog;
    const refusal = reasonNotToRun(yield* HostConfig, catalog);
    if (refusal) return yield* refusal;
    catalog.diagnostics.forEach((yield* Reporter).report);
    const { registry, outcomes } = yield* loadPlugins("full", strays);
    for (const plugin of catalog.plugins) {
      const reason = reasonToStop(plugin, outcomes.get(plugin.id));
      if (reason) return yield* RequiredPluginError.because(plugin.id, reason);
    }
    return registry;
  });

export const runNode = async (invocation: Invocation, flags: NodeRunFlags): Promise<void> => {
  const { stop } = new Signals(invocation);
  const serve = Effect.gen(function* () {
    const target = yield* locateTarget(flags, planNodeTarget);
    return yield* runNodeHost(yield* loadRegistry(invocation), { target, displayName: flags.displayName });
  });
  const host = catalogHost({ ...invocation.options, logLevel: flags.verbose ? "debug" : undefined });
  await runOn(host, serve, stop).catch((thrown: unknown) => stop.aborted || Promise.reject(thrown));
};

export const showIdentity = ({ terminal, options }: Invocation): void => {
  const { deviceId, publicKey } = Either.getOrThrowWith(identityIn(resolveStateDir(options)), (error) => error);
  if (terminal.wantsJson) terminal.json({ deviceId, publicKey });
  else terminal.print(deviceId);
};
