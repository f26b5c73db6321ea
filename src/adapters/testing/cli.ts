import { Command } from "commander";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { PluginError } from "../../domain/errors.js";
import { registered } from "../../domain/registrations/registry.js";
import { catalogLayer } from "../../layers/host.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import { attachCommands } from "../commander/attach.js";
import { type Output, outputOf } from "./output.js";
import type { Rig } from "./rig.js";

/** As the real CLI does, it loads the plugins anew in `discovery` mode, over the same store and config. */
export const runCli = (rig: Rig, args: ReadonlyArray<string>): Promise<Output> => {
  const command = Effect.gen(function* () {
    const { registry } = yield* (yield* RegistrationModes).snapshot("discovery");
    const program = new Command("chela");
    const [failed] = yield* attachCommands(program, registered(registry, "registerCli"), args);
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
    return yield* Effect.promise(() => outputOf(() => program.parseAsync(args, { from: "user" })));
  });
  return rig.settle(Effect.provide(Effect.scoped(command), Layer.provide(catalogLayer, rig.ports)));
};
