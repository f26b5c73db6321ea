import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { Awaitable, Open } from "../../domain/contract/values.js";
import { childrenOf, copyData, getIn, isText } from "../../domain/data.js";
import { about } from "../../domain/diagnostics/diagnostic.js";
import type { ModelError } from "../../domain/models/model.js";
import {
  idOf,
  liveCatalogOf,
  manifestOffers,
  mergedOffers,
  type Offer,
  type Offers,
  offersIn,
  type ProviderRegistration,
  providersIn,
  rankOf,
} from "../../domain/models/offers.js";
import { hostOf, providerOf, providerPath } from "../../domain/models/providers.js";
import type { Manifest } from "../../domain/plugins/manifest.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { ModelParts } from "./parts.js";
import { HOOK_TIMEOUT_MS } from "./plugin-access.js";

/** How long a catalog that failed, or gave nothing, is left alone. */
const RETRY_AFTER_MS = 60_000;

export interface Asker {
  readonly agentId: string;
  readonly refresh?: boolean;
}

interface Source<A> {
  readonly owner: Owner;
  readonly provider: string;
  /** The member of the registration that is run. */
  readonly name: string;
  readonly plugin?: ProviderRegistration;
  readonly run: (context: Open) => Awaitable<ReadonlyArray<A>>;
}

type Outcome<A> = Either.Either<ReadonlyArray<A>, ModelError>;

interface Slot {
  readonly turn: Effect.Semaphore;
  kept?: { readonly basis: ReadonlyArray<unknown>; readonly until: number; readonly outcome: Outcome<unknown> };
}

interface Survey {
  readonly offers: ReadonlyMap<string, Offer>;
  readonly faults: ReadonlyArray<ModelError>;
}

/** Runs plugins' catalogs. What one gave is kept until its plugin, the config or its key changes. */
export class Catalogs {
  private readonly slots = new WeakMap<Owner, Map<string, Slot>>();

  constructor(private readonly parts: ModelParts) {}

  /** Manifests first, then static catalogs, then live ones: the later win. */
  survey(
    registrations: ReadonlyArray<ProviderRegistration>,
    manifests: ReadonlyArray<Manifest>,
    asker: Asker & { readonly withAliases: boolean },
  ): Effect.Effect<Survey> {
    return Effect.gen(this, function* () {
      if (getIn(this.parts.config.settings, ["models", "mode"]) === "replace") return { offers: new Map(), faults: [] };
      const fixed = yield* this.runAll(registrations, "staticCatalog", asker);
      const known: Offers = [
        ...manifests.flatMap((manifest) => manifestOffers(manifest, asker.withAliases)),
        ...registrations.flatMap((it) => offersIn({ provider: it.args[0].models }, idOf(it))),
        ...fixed.flatMap(Either.getOrElse(() => [])),
      ];
      const soFar = mergedOffers(known);
      const direct = registrations.filter((it) => !this.isDiverted(idOf(it), soFar.get(idOf(it))));
      const live = yield* this.runAll(direct, "catalog", asker);
      return {
        offers: mergedOffers([...known, ...live.flatMap(Either.getOrElse(() => []))]),
        faults: [...fixed, ...live].flatMap((outcome) => (Either.isLeft(outcome) ? outcome.left : [])),
      };
    });
  }

  /** The config points a vendor's provider elsewhere. Its live catalog would take that place's key to the vendor. */
  isDiverted(id: string, offer: Offer | undefined): boolean {
    const { settings } = this.parts.config;
    const set = hostOf(getIn(settings, [...providerPath(settings, id), "baseUrl"]));
    const usual = offer?.baseUrl;
    return set !== undefined && isText(usual) && usual.startsWith("https:") && hostOf(usual) !== set;
  }

  /** A failure is logged, and kept as an outcome is. Callers that come meanwhile wait for the one run. */
  run<A>({ owner, provider, name, plugin, run }: Source<A>, { agentId, refresh }: Asker): Effect.Effect<Outcome<A>> {
    const { auth, config, plugins, reporter } = this.parts;
    const slot = this.slotOf(owner, `${provider} ${name} ${agentId}`);
    const ids = [...new Set([provider, ...providersIn(owner.manifest)])];
    const running = Effect.gen(function* () {
      const providers = ids.flatMap((id) => Either.getOrElse(providerOf(config.settings, id, { plugin }), () => []));
      const keys = yield* auth.catalogKeys(providers, agentId);
      const basis = [config.revision, ...ids.map((id) => keys.resolveProviderApiKey(id).apiKey)];
      const now = yield* Clock.currentTimeMillis;
      const { kept } = slot;
      const stands = kept && now < kept.until && kept.basis.every((part, index) => part === basis[index]);
      if (stands && !refresh) return kept.outcome as Outcome<A>;
      const outcome = yield* Effect.either(
        plugins.call(owner, { what: `${provider}'s ${name}`, timeoutMs: HOOK_TIMEOUT_MS }, async (signal) =>
          copyData(await run({ ...plugins.contextFor(agentId), ...keys, signal, timeoutMs: HOOK_TIMEOUT_MS })),
        ),
      );
      if (Either.isLeft(outcome)) reporter.incident(about(owner, "warn", outcome.left));
      const isFilled = Either.isRight(outcome) && outcome.right.length > 0;
      slot.kept = { basis, until: isFilled ? Number.POSITIVE_INFINITY : now + RETRY_AFTER_MS, outcome };
      return outcome;
    });
    return slot.turn.withPermits(1)(running);
  }

  private runAll(registrations: ReadonlyArray<ProviderRegistration>, name: "catalog" | "staticCatalog", asker: Asker) {
    const catalogs = registrations.flatMap((plugin) => {
      const catalog = name === "catalog" ? liveCatalogOf(plugin.args[0]) : plugin.args[0].staticCatalog;
      return catalog ? [{ plugin, catalog }] : [];
    });
    return Effect.forEach(
      catalogs.toSorted((a, b) => rankOf(a.catalog) - rankOf(b.catalog)),
      ({ plugin, catalog }) => {
        const provider = idOf(plugin);
        const run = async (context: Open): Promise<Offers> => {
          const result = await catalog.run(context);
          const offers = offersIn(result, provider);
          const status = childrenOf(result?.outcomes).map(([, outcome]) => getIn(outcome, ["status"]));
          const trouble = status.find((word) => isText(word) && word !== "ready");
          if (trouble && offers.length === 0) throw new Error(`its list of models is ${trouble}`);
          return offers;
        };
        return this.run({ owner: plugin.owner, provider, name, plugin, run }, asker);
      },
      { concurrency: "unbounded" },
    );
  }

  private slotOf(owner: Owner, key: string): Slot {
    const slots = this.slots.get(owner) ?? new Map<string, Slot>();
    const slot = slots.get(key) ?? { turn: Effect.unsafeMakeSemaphore(1) };
    this.slots.set(owner, slots.set(key, slot));
    return slot;
  }
}
