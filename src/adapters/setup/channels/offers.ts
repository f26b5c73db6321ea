/** The channels that manifests declare. Finding one runs no plugin's entry. */
import * as Effect from "effect/Effect";
import { channelsOf } from "../../../domain/plugins/channels.js";
import { decideEnablement } from "../../../domain/plugins/enablement.js";
import { nearest } from "../../../domain/text.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { SetupPass } from "../../../services/host/setup-pass.js";
import { type Offer, refusal } from "./session.js";

/** An enabled plugin's come first. */
export const listOffers = Effect.map(
  Effect.flatMap(SetupPass, ({ apply }) => apply),
  ({ catalog }): ReadonlyArray<Offer> =>
    catalog.plugins
      .toSorted((a, b) => Number(b.enablement.enabled) - Number(a.enablement.enabled))
      .flatMap((plugin) => channelsOf(plugin.manifest).map((id) => ({ id, plugin }))),
);

const aliasesOf = ({ id, plugin: { channel } }: Offer) => ((channel?.id ?? id) === id && channel?.aliases) || [];

/** Naming a channel is consent to run its plugin, but overrules no list, and trusts nothing in the workspace. */
export const findOffer = (offers: ReadonlyArray<Offer>, name: string) =>
  Effect.gen(function* () {
    const wanted = name.trim().toLowerCase();
    const isWanted = (given: string): boolean => given.toLowerCase() === wanted;
    const offer = offers.find(({ id }) => isWanted(id)) ?? offers.find((one) => aliasesOf(one).some(isWanted));
    if (!offer) {
      const guess = nearest(
        wanted,
        offers.map(({ id }) => id),
      );
      const fix = guess ? `Did you mean "${guess}"?` : 'Install its plugin with "chela plugins install".';
      return yield* refusal("channel_not_found", `No plugin declares a channel named "${name}".`, fix);
    }
    const { plugin } = offer;
    const around = {
      settings: (yield* HostConfig).settings,
      slots: plugin.slots,
      configuredProviders: [],
      platform: "",
    };
    const isSettled = plugin.enablement.enabled || plugin.origin === "workspace";
    const standing = isSettled ? plugin.enablement : decideEnablement(plugin, { enabled: true }, around);
    if (standing.enabled) return offer;
    return yield* refusal("channel_not_found", `Its plugin, "${plugin.id}", is off: ${standing.reason}.`, standing.fix);
  });
