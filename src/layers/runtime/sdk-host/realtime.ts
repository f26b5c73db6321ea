import * as Effect from "effect/Effect";
import { offerNamed } from "../../../domain/capabilities/choice.js";
import type { Family } from "../../../domain/capabilities/family.js";
import type { RealtimeHost } from "../../../domain/contract/realtime.js";
import type { Open } from "../../../domain/contract/values.js";
import { Capabilities } from "../../../services/capabilities/capabilities.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { makeOffers, type Offers } from "../../capabilities/offers.js";

type Listed = Family<Open<{ id: string }>, never>;

export const makeRealtimeHost: Effect.Effect<RealtimeHost, never, HostConfig | Reporter | RunningHost> = Effect.gen(
  function* () {
    const config = yield* HostConfig;
    const reporter = yield* Reporter;
    const running = yield* RunningHost;
    let offers: Offers | undefined;

    return {
      lookWithModel: (request) =>
        running.call(
          Effect.flatMap(Capabilities, ({ work }) =>
            Effect.flatMap(work, ({ lookWithModel }) => lookWithModel(request)),
          ),
          request.signal,
        ),
      providers: (method, name) => {
        const services = running.services();
        if (!services) return [];
        offers ??= Effect.runSync(makeOffers.pipe(Effect.provideService(Reporter, reporter), Effect.provide(services)));
        const listing: Partial<Listed> = { method, rank: (it) => it.autoSelectOrder };
        const all = offers.loaded(listing as Listed, config.current());
        return (name === undefined ? all : [offerNamed(all, name)]).flatMap((offer) => offer?.provider ?? []);
      },
    };
  },
);
