import type { ChannelPlugin } from "../contract/channels.js";
import type { Owner } from "../plugins/owner.js";
import { type Registry, registered } from "../registrations/registry.js";
import { channelPluginOf } from "../registrations/rows/channels.js";

export interface Channel {
  /** In lower case. */
  readonly id: string;
  readonly owner: Owner;
  readonly plugin: ChannelPlugin;
}

export const channelsIn = (registry: Registry): ReadonlyArray<Channel> =>
  registered(registry, "registerChannel").map(({ owner, args: [given] }) => {
    const plugin = channelPluginOf(given);
    return { id: plugin.id.trim().toLowerCase(), owner, plugin };
  });

/** An id comes before another channel's alias. */
export const channelNamed = (channels: ReadonlyArray<Channel>, name: string): Channel | undefined => {
  const wanted = name.trim().toLowerCase();
  const isAlias = ({ plugin: { meta } }: Channel): boolean =>
    Array.isArray(meta?.aliases) && meta.aliases.some((alias) => String(alias).toLowerCase() === wanted);
  return channels.find(({ id }) => id === wanted) ?? channels.find(isAlias);
};
