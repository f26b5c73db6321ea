import type { ChannelMeta } from "../../../../domain/contract/channels.js";
import { findHost } from "../host.js";

/** Chela has no built-in channels, so this knows those that are registered. Older plugins spread it under their own. */
export const getChatChannelMeta = (id: string): ChannelMeta | undefined => findHost()?.channels.find(id)?.meta;
