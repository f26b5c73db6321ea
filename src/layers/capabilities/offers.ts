import * as Effect from "effect/Effect";
import { catalogContext } from "../../domain/capabilities/catalog-context.js";
import { ranked } from "../../domain/capabilities/choice.js";
import type { Family, Offer, Provided, Wish } from "../../domain/capabilities/family.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { formatIssues, lowered } from "../../domain/data.js";
import { about } from "../../domain/diagnostics/diagnostic.js";
import type { HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { rowFor } from "../../domain/registrations/table.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";
import { ignoreRejection } from "../bridge/plugin-call.js";

export type Unavailable = HostUnavailable | RequiredPluginError;

/** A family's providers, in the order of auto-detection. */
export interface Offers {
  /** Those of the plugins that have loaded, for calls that must answer at once. */
  readonly loaded: <P extends Provided, S>(family: Family<P, S>, config: OpenClawConfig) => ReadonlyArray<Offer<P>>;
  /** It loads the waiting plugins first: only those that serve `enough`, if they all are served. */
  readonly all: <P extends Provided, S>(
    family: Family<P, S>,
    config: OpenClawConfig,
    enough?: ReadonlyArray<Wish>,
  ) => Effect.Effect<ReadonlyArray<Offer<P>>, Unavailable>;
}

export const makeOffers: Effect.Effect<Offers, never, Plugins | Providers | Reporter> = Effect.gen(function* () {
  const plugins = yield* Plugins;
  const providers = yield* Providers;
  const { report } = yield* Reporter;
  const known = new WeakMap<Registration, Provided | undefined>();

  /** What a factory makes meets the checks that a plain provider met when it was registered. */
  const make = ({ owner, method, args: [given] }: Registration): Provided | undefined => {
    if (typeof given !== "function") return given as Provided;
    const refuse = (message: string): undefined =>
      void report(about(owner, "error", { code: "registration_invalid", message, fix: "Mend the factory." }, method));
    try {
      const made: unknown = owner.enter(() => (given as (context: unknown) => unknown)(catalogContext(owner)));
      ignoreRejection(made);
      const issue = rowFor(method).shape([typeof made === "function" ? undefined : made]);
      return issue ? refuse(`Refused what the factory returned: ${formatIssues([issue])}.`) : (made as Provided);
    } catch (thrown) {
      return refuse(`The factory failed: ${owner.explain(thrown).message}`);
    }
  };

  const loaded = <P extends Provided, S>(family: Family<P, S>, config: OpenClawConfig): ReadonlyArray<Offer<P>> => {
    const byId = new Map<string, Offer<P>>();
    for (const registration of registered(plugins.current().registry, family.method)) {
      if (!known.has(registration)) known.set(registration, make(registration));
      const provider = known.get(registration) as P | undefined;
      if (!provider) continue;
      const { owner } = registration;
      const holder = byId.get(lowered(provider.id))?.owner.id;
      if (holder === undefined) byId.set(lowered(provider.id), { provider, owner });
      else {
        const message = `Refused: it is already registered (in the plugin "${holder}").`;
        const problem = { code: "registration_duplicate", message, fix: "Give it another id." } as const;
        report(about(owner, "error", problem, `${family.method}(${provider.id})`));
      }
    }
    const offers = [...byId.values()].filter(({ provider }) => family.includes?.(provider) ?? true);
    return ranked(offers, (provider) => family.rank?.(provider, config));
  };

  const all = Effect.fnUntraced(function* <P extends Provided, S>(
    family: Family<P, S>,
    config: OpenClawConfig,
    enough: ReadonlyArray<Wish> = [],
  ) {
    const found = yield* Effect.forEach(enough, ({ provider }) => providers.find(family.method, provider));
    const served = enough.length > 0 && found.every((list) => list.length > 0);
    if (!served) yield* providers.find(family.method);
    return loaded(family, config);
  });

  return { loaded, all };
});
