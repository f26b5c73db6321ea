import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { channelsIn } from "../../domain/channels/registry.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { perRegistry } from "../../domain/registrations/registry.js";
import { Channels } from "../../services/channels/channels.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Chat } from "../../services/turns/chat.js";
import { onFirstUse } from "../bridge/on-first-use.js";
import type { EngineNeeds } from "./parts.js";

const NO_CHANNEL: Problem = {
  code: "channel_not_found",
  message: "There is no channel to send it to.",
  fix: 'Install a channel plugin, and set it up with "chela channels add".',
};

const QUIET = { inboundAt: null, outboundAt: null };

export const channelsLayer: Layer.Layer<Channels, never, EngineNeeds> = Layer.scoped(
  Channels,
  Effect.gen(function* () {
    const catalog = yield* PluginCatalog;
    const plugins = yield* Plugins;
    const clock = yield* Effect.clock;
    const channelsOf = perRegistry(channelsIn);
    const list = () => channelsOf(plugins.current().registry);

    const times = new Map<string, ReturnType<Channels["Type"]["activity"]["activity"]>>();
    const keyOf = (channel: string, accountId?: string | null): string => `${channel}\n${accountId || "default"}`;
    const activity: Channels["Type"]["activity"] = {
      activity: ({ channel, accountId }) => ({ ...(times.get(keyOf(channel, accountId)) ?? QUIET) }),
      recordActivity: ({ channel, accountId, direction, at = clock.unsafeCurrentTimeMillis() }) => {
        const before = activity.activity({ channel, accountId });
        times.set(keyOf(channel, accountId), { ...before, [`${direction}At`]: at });
      },
    };

    const engine = yield* onFirstUse(
      () => import("./engine.js"),
      ({ makeEngine }) => makeEngine({ list, activity }),
    );

    const hasAny = (): boolean =>
      list().length > 0 ||
      catalog.plugins.some(({ enablement, manifest }) => enablement.enabled && manifest.channels?.length);

    return {
      engine,
      announce: (announcement) =>
        Effect.suspend(() =>
          hasAny() ? Effect.flatMap(engine, ({ announce }) => announce(announcement)) : Effect.fail(NO_CHANNEL),
        ),
      activity,
      commands: (yield* Chat).loadedCommands,
      list,
    };
  }),
);
