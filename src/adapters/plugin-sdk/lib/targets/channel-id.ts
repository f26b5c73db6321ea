import { findHost } from "../host.js";

/** The id of the registered channel that has this id or alias. */
export const normalizeChannelId = (raw?: string | null): string | null =>
  findHost()?.channels.find(raw ?? "")?.id ?? null;
