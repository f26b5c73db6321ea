import { Command } from "commander";
import * as Effect from "effect/Effect";
import { PluginError } from "../../domain/errors.js";
import { registered } from "../../domain/registrations/registry.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import { attachCommands } from "../commander/attach.js";
import { type Output, outputOf } from "./output.js";
import type { Rig } from "./rig.js";

/** As the real CLI does, it loads the plugins anew in `discovery` mode, over the same store and config. */
export const runCli = (rig: Rig, args: ReadonlyArray<string>, closed: AbortSignal): Promise<Output> => {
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
  return rig.onCatalog(command, closed);
};
