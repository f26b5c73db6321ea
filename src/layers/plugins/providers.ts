import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { ProviderFault } from "../../domain/plugins/provider-fault.js";
import { registered } from "../../domain/registrations/registry.js";
import { plainLine } from "../../domain/text.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";
import { callPlugin, Tenancy } from "../bridge/plugin-call.js";

const MAX_MESSAGE_LENGTH = 1_024;

export const providersLayer: Layer.Layer<Providers, never, Activity | Plugins | Reporter> = Layer.effect(
  Providers,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const plugins = yield* Plugins;
    const { redact } = yield* Reporter;

    const find: Providers["Type"]["find"] = (method, given) => {
      const id = given?.trim().toLowerCase();
      return Effect.flatMap(plugins.ensure({ for: "provider", method, id }), ({ registry }) => {
        const found = registered(registry, method).filter(
          ({ names }) => id === undefined || names.some((name) => name.toLowerCase() === id),
        );
        const handover = found.map(({ owner }) => plugins.handover(owner.id)).find(Boolean);
        return handover ? Effect.flatMap(handover, () => find(method, id)) : Effect.succeed(found);
      });
    };

    const call: Providers["Type"]["call"] = (owner, { what, timeoutMs, origin }, body) => {
      const failed = (thrown: unknown): ProviderFault => {
        const { message, location } = owner.explain(thrown);
        return new ProviderFault({
          code: "provider_failed",
          message: plainLine(redact(`${what} failed: ${message}`)).slice(0, MAX_MESSAGE_LENGTH),
          fix: `Mend the cause, or the settings of the plugin "${owner.id}".`,
          location,
          pluginId: owner.id,
          thrown,
        });
      };
      const late = (ms: number): ProviderFault =>
        new ProviderFault({
          code: "provider_timeout",
          message: `${what} gave no answer in ${ms / 1000} s.`,
          fix: "Try again, or give it more time.",
          pluginId: owner.id,
        });
      return Effect.suspend(() => {
        const tenancy = new Tenancy();
        const work = callPlugin(activity, tenancy, async (signal) => owner.launch(() => body(signal), origin), failed);
        return Effect.acquireUseRelease(
          Effect.sync(() => activity.hold("part", owner.generation, tenancy.cut)),
          () =>
            timeoutMs === undefined
              ? work
              : Effect.timeoutFail(Effect.interruptible(work), {
                  duration: timeoutMs,
                  onTimeout: () => late(timeoutMs),
                }),
          (release) => Effect.sync(release),
        );
      });
    };

    return { find, call };
  }),
);
