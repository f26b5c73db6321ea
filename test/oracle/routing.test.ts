import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";
import { all, one, some } from "./records.js";

const id = fc.oneof(one("", " A b ", "_x", "-x-", "a-", "é", `${"a".repeat(63)} b`, "x.y", null), fc.string());
const key = fc
  .tuple(
    one("agent:a:", "AGENT:Ops:", "agent: a :", "agent::", "agent:", ""),
    fc.array(one("main", "cron", "subagent", "acp", "Thread", "T1", "", "dashboard", "incognito-1", "irc"), {
      maxLength: 4,
    }),
  )
  .map(([start, parts]) => start + parts.join(":"));

for (const name of ["normalizeAgentId", "sanitizeAgentId", "normalizeAgentIdStrict", "normalizeMainKey"]) {
  compare("routing", name, fc.tuple(id));
}
for (const name of ["Acp", "Cron", "Incognito", "Subagent"]) compare("routing", `is${name}SessionKey`, fc.tuple(key));
compare(
  "routing",
  "parseAgentSessionKey",
  fc.tuple(fc.oneof(key, one("agent:a:matrix:channel:!AbC:x", "agent:a:signal:group:AbC="))),
);
compare("routing", "parseThreadSessionSuffix", fc.tuple(key));
compare("routing", "resolveAgentIdFromSessionKey", fc.tuple(key, one(undefined, "", "D")));
compare("routing", "normalizeOutboundThreadId", fc.tuple(fc.oneof(fc.double(), id)));
compare(
  "routing",
  "resolveThreadSessionKeys",
  fc.tuple(all({ baseSessionKey: key }, { threadId: id, parentSessionKey: key, useSuffix: fc.boolean() })),
);

const channel = one("irc", " IRC", "matrix", "signal");
const accountId = one("default", "Work", "", "*");
const peer = all({ kind: one("direct", "group", "channel"), id: one("Al", "al", " bo ", "*", "") });
const scopes = {
  dmScope: one("main", "per-peer", "per-channel-peer", "per-account-channel-peer"),
  groupScope: one("main", "per-group"),
};
const identityLinks = one({ " Bob ": ["irc:bo"] }, { Alice: ["AL"] });
const places = { guildId: one("g", "h"), teamId: one("t", "u") };
const binding = all(
  {
    agentId: one("a", "B"),
    match: fc.oneof(
      all({ channel: one("irc") }, { accountId }),
      all({ channel: one("irc") }, { accountId, peer }),
      all({ channel }, { accountId, peer, ...places, roles: one([], ["r"]) }),
    ),
  },
  { session: some(scopes) },
);
// With several agents and no default, OpenClaw refuses to route. Chela takes the first, as its host does.
const cfg = some({
  agents: one({ list: [{ id: "a" }, { id: "b", default: true }] }, { entries: { a: { default: true }, b: {} } }),
  bindings: fc.array(binding, { maxLength: 8 }),
  session: some({ ...scopes, identityLinks }),
});

compare("routing", "buildAgentMainSessionKey", fc.tuple(all({ agentId: id }, { mainKey: id })));
// A peer of the older kind "dm" is a direct peer here. OpenClaw's key builder takes it for a kind of room.
compare(
  "routing",
  "buildAgentSessionKey",
  fc.tuple(all({ agentId: id, channel }, { accountId, peer, ...scopes, identityLinks, mainKey: one("Home") })),
);
compare(
  "routing",
  "buildGroupHistoryKey",
  fc.tuple(all({ channel, peerKind: one("group", "channel"), peerId: one("Al", " b", "") }, { accountId })),
);
const origin = { accountId, peer, parentPeer: peer, ...places, ...scopes, memberRoleIds: one([], ["r"]) };
compare(
  "routing",
  "resolveAgentRoute",
  fc.tuple(all({ cfg, channel: one("irc", "IRC") }, { ...origin, defaultAgentId: one("a") })),
);
compare(
  "routing",
  "buildOutboundBaseSessionKey",
  fc.tuple(all({ cfg, channel, agentId: one("a", "b"), peer }, { accountId })),
);
compare("routing", "listBoundAccountIds", fc.tuple(cfg, channel));
compare("routing", "resolveDefaultAgentBoundAccountId", fc.tuple(cfg, channel));
compare("routing", "deriveLastRoutePolicy", fc.tuple(all({ sessionKey: one("a", "b"), mainSessionKey: one("a") })));
