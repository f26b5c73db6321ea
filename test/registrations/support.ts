import * as Context from "effect/Context";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { nodePorts } from "../../src/adapters/presets/node.js";
import { registeredBy } from "../../src/domain/registrations/registry.js";
import { catalogLayer } from "../../src/layers/host.js";
import { RegistrationModes } from "../../src/services/plugins/registration-modes.js";
import { hostOptions, inline } from "../support/host.js";
import { declaresAll } from "./samples.js";

/** The real registration service, with no plugin loaded yet. `settings` is the config's `plugins`. */
export const openModes = (plugins: any[], settings = {}) =>
  Effect.gen(function* () {
    const { logs, options } = hostOptions({ plugins, config: { plugins: settings } });
    const services = yield* Layer.build(Layer.provideMerge(catalogLayer, nodePorts(options)));
    const load = (pass: any = "full") =>
      Effect.map(Context.get(services, RegistrationModes).snapshot(pass), (snapshot) => ({
        ...snapshot,
        logs,
        outcome: (id = "p"): any => snapshot.outcomes.get(id),
        calls: (method: any): any[] => [...(snapshot.registry.get(method) ?? [])],
        /** The methods that a plugin called and that stand, sorted. */
        kept: (id = "p") =>
          registeredBy(snapshot.registry, id)
            .map(({ calledAs }) => calledAs)
            .sort(),
        /** The diagnostics, less the notes on what is inactive or not portable. */
        faults: () =>
          snapshot.diagnostics().filter(({ code }) => !["registration_inactive", "plugin_not_portable"].includes(code)),
        coded: (wanted: string) => snapshot.diagnostics().filter(({ code }) => code === wanted),
      }));
    return { load, services };
  });

export const load = (plugins: any[], pass = "full", settings = {}) =>
  Effect.flatMap(openModes(plugins, settings), (modes) => modes.load(pass));

/** A plugin that no gate stands in the way of. */
export const trusted = (register: (api: any) => unknown, id = "p") => inline(id, register, declaresAll, true);

export const at = (object: any, path: string) => path.split(".").reduce((inner, key) => inner?.[key], object);
