import type { ChannelHost } from "../../../../domain/contract/channel-host.js";
import { requireHost } from "../require-host.js";

export const recordChannelActivity: ChannelHost["recordActivity"] = (params) =>
  requireHost("recordChannelActivity").channels.recordActivity(params);

export const getChannelActivity: ChannelHost["activity"] = (params) =>
  requireHost("getChannelActivity").channels.activity(params);
