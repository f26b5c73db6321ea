/** `api.runtime.channel` and `api.runtime.media`. The loader evaluates this for a generation that asks for either. */

import { legacySenders } from "../outbound/legacy-senders.js";
import { commands, groups, mentions, pairing } from "./access.js";
import { debounce, inbound, reply, routing, session } from "./inbound.js";
import { media } from "./media.js";
import { activity, outbound, reactions, runtimeContexts, threadBindings } from "./outbound.js";
import { text } from "./text.js";

export { hostMedia as media } from "./media.js";

export const channel = {
  text,
  pairing,
  mentions,
  groups,
  commands,
  media,
  reply,
  routing,
  session,
  debounce,
  inbound,
  outbound,
  reactions,
  activity,
  threadBindings,
  runtimeContexts,
  turn: inbound,
  ...legacySenders,
};
