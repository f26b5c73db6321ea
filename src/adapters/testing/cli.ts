import { Command } from "commander";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { PluginError } from "../../domain/errors.js";
import { kindsOf } from "../../domain/plugins/manifest.js";
import { registered } from "../../domain/registrations/registry.js";
import { hostLayerIn } from "../../layers/host.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import { attachCommands } from "../commander/attach.js";
import { type Output, outputOf } from "./output.js";
import type { Rig } from "./rig.js";

/** As the real CLI does, it loads the plugins anew in `discovery` mode, over the same store and config. */
export const runCli = async (rig: Rig, args: ReadonlyArray<string>, closed: AbortSignal): Promise<Output> => {
  const command = Effect.gen(function* () {
    const { registry, outcomes } = yield* (yield* RegistrationModes).snapshot("discovery");
    const outcome = outcomes.get(rig.pluginId);
    if (outcome?.status === "error") return yield* rig.failure(outcome.problem);
    const registrars = registered(registry, "registerCli");
    if (registrars.length === 0) {
      const fix = 'Call api.registerCli in that mode too, and not only in "full".';
      return yield* rig.failure({
        code: "request_invalid",
        message: 'It has no CLI command in "discovery" mode.',
        fix,
      });
    }
    const program = new Command("chela");
    const [failed] = yield* attachCommands(program, registrars, args);
    if (failed) {
      const { registration, fault } = failed;
      return yield* new PluginError({
        code: "command_failed",
        message: `The registrar of "${registration.names.join('", "')}" failed: ${fault.message}`,
        fix: "Mend the plugin.",
        location: fault.location,
        pluginId: registration.owner.id,
      });
    }
    return yield* Effect.promise((signal) => outputOf(() => program.parseAsync(args, { from: "user" }), signal));
  });
  // A memory plugin's commands need a host that can load other plugins' providers.
  const hasMemory = Effect.map(PluginCatalog, ({ plugins }) =>
    plugins.some(({ manifest, enablement }) => enablement.enabled && kindsOf(manifest.kind).includes("memory")),
  );
  const output = await rig.onCatalog(
    Effect.flatMap(hasMemory, (has) => (has ? Effect.succeed(undefined) : command)),
    closed,
  );
  const toolHost = Layer.provideMerge(hostLayerIn("tool-discovery"), rig.ports);
  return output ?? rig.settle(Effect.provide(Effect.scoped(command), toolHost), closed);
};
