import type { PluginRuntime } from "../../domain/contract/runtime.js";
import type { Misses } from "../bridge/misses.js";
import type { RuntimeUser } from "./user.js";

type Parts = Pick<PluginRuntime, "channel" | "media">;

/** Adds `channel` and `media`, whose code is loaded only for a plugin that reads one of them. */
export const withChannelRuntime = (
  runtime: Omit<PluginRuntime, keyof Parts>,
  user: RuntimeUser,
  misses: Misses,
): PluginRuntime => {
  const watched = ({ channel, media }: Parts): Parts => {
    const groups = Object.entries(channel).map(([name, members]) => [
      name,
      misses.watch({ ...members }, `api.runtime.channel.${name}`),
    ]);
    return {
      channel: misses.watch(Object.fromEntries(groups), "api.runtime.channel"),
      media: misses.watch({ ...media }, "api.runtime.media"),
    };
  };
  let parts: Parts | undefined;
  const lazily = (name: keyof Parts): PropertyDescriptor => ({
    enumerable: true,
    configurable: true,
    get: () => {
      const loaded = parts ? undefined : user.channelRuntime();
      if (loaded) parts = watched(loaded);
      if (!parts) misses.note(`api.runtime.${name}`);
      return parts?.[name];
    },
  });
  return Object.defineProperties(runtime, { channel: lazily("channel"), media: lazily("media") }) as PluginRuntime;
};
