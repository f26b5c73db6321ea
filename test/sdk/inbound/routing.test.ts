import * as Either from "effect/Either";
import { describe, expect, it } from "vitest";
import * as routing from "../../../src/adapters/plugin-sdk/routing.js";
import { resolveSession, rosterOf } from "../../../src/domain/config/agents.js";
import { fc } from "../../support/property.js";

const routeOf = (cfg, more: any = {}) =>
  routing.resolveAgentRoute({ cfg, channel: "irc", peer: { kind: "direct", id: "Ann" }, ...more });

describe("a route", () => {
  it("names an agent and sessions that the host takes as they are", () => {
    const agent = fc.record({
      id: fc.oneof(fc.string(), fc.constantFrom("Ops-", "_x", " A b")),
      default: fc.boolean(),
    });
    const rosters = fc.tuple(fc.array(agent, { maxLength: 3 }), fc.array(agent, { maxLength: 3 }));
    fc.assert(
      fc.property(rosters, fc.constantFrom("main", "per-peer"), ([list, more], dmScope) => {
        const entries = Object.fromEntries(more.map(({ id, ...rest }) => [id, rest]));
        const cfg: any = { agents: { list, entries }, session: { dmScope, mainKey: "home" } };
        const { agentId, sessionKey, mainSessionKey } = routeOf(cfg);
        const hosts = (asked) => Either.getOrThrow(resolveSession(rosterOf(cfg), asked));
        expect(hosts({})).toEqual({ agentId, sessionKey: mainSessionKey });
        expect(hosts({ sessionKey })).toEqual({ agentId, sessionKey });
      }),
    );
  });

  it("follows the most specific binding, in whatever order they are written", () => {
    const matches = [
      ["binding.peer", { peer: { kind: "group", id: "thread" } }],
      ["binding.peer.parent", { peer: { kind: "channel", id: "room" } }],
      ["binding.peer.wildcard", { peer: { kind: "group", id: "*" } }],
      ["binding.guild+roles", { guildId: "g", roles: ["ops"] }],
      ["binding.guild", { guildId: "g" }],
      ["binding.team", { teamId: "t" }],
      ["binding.account", {}],
      ["binding.channel", { accountId: "*" }],
    ] as const;
    const origin = {
      peer: { kind: "group", id: "thread" },
      parentPeer: { kind: "group", id: "room" },
      guildId: "g",
      teamId: "t",
      memberRoleIds: ["ops"],
    };
    fc.assert(
      fc.property(fc.shuffledSubarray([...matches]), (chosen) => {
        const bindings = chosen.map(([, match]) => ({ agentId: "a", match: { channel: "IRC", ...match } }));
        expect(routeOf({ bindings }, origin).matchedBy).toBe(
          matches.find((one) => chosen.includes(one))?.[0] ?? "default",
        );
      }),
    );
  });

  it.each([
    [{ accountId: "work" }],
    [{ peer: { kind: "group", id: "Ann" } }],
    [{ peer: { kind: "direct", id: "Ann" }, guildId: "g" }],
    [{ peer: { kind: "nonsense", id: "Ann" } }],
    [{ roles: ["ops"] }],
  ])("passes over a binding that asks for %j", (match) => {
    expect(routeOf({ bindings: [{ agentId: "a", match: { channel: "irc", ...match } }] }).agentId).toBe("main");
  });

  it.each([
    ["main", "agent:main:main"],
    ["per-peer", "agent:main:direct:ann"],
    ["per-channel-peer", "agent:main:irc:direct:ann"],
    ["per-account-channel-peer", "agent:main:irc:default:direct:ann"],
  ])("under the scope %s is %s, for either word for a direct chat", (dmScope, key) => {
    for (const kind of ["direct", "dm"])
      expect(routeOf({ session: { dmScope } }, { peer: { kind, id: "Ann" } }).sessionKey).toBe(key);
  });

  it("takes a binding's scope over the global one, and joins linked identities", () => {
    const bindings = [{ agentId: "a", match: { channel: "irc" }, session: { dmScope: "per-peer" } }];
    expect(routeOf({ bindings, session: { identityLinks: { Annie: ["irc:ann"] } } }).sessionKey).toBe(
      "agent:a:direct:annie",
    );
  });

  it("keeps apart rooms whose ids differ by case, where the platform does", () => {
    const keyOf = (channel) => routeOf({}, { channel, peer: { kind: "group", id: "Ab" } }).sessionKey;
    expect(["irc", "matrix"].map(keyOf)).toEqual(["agent:main:irc:group:ab", "agent:main:matrix:group:Ab"]);
  });

  it.each([
    [
      "route_agent_unknown",
      { agents: { list: [{ id: "a" }] }, bindings: [{ agentId: "b", match: { channel: "irc" } }] },
    ],
    ["route_scope_invalid", { session: { dmScope: "per-user" } }],
  ])("is refused with %s", (code, cfg) => {
    expect(() => routeOf(cfg)).toThrow(expect.objectContaining({ code }));
  });
});

it("reads back the thread and the agent that a key was built with", () => {
  const { sessionKey } = routing.resolveThreadSessionKeys({ baseSessionKey: "agent:ops:irc:group:x", threadId: "T1" });
  expect(routing.parseThreadSessionSuffix(sessionKey)).toEqual({
    baseSessionKey: "agent:ops:irc:group:x",
    threadId: "t1",
  });
  expect(routing.resolveAgentIdFromSessionKey(sessionKey)).toBe("ops");
  expect(() => routing.resolveAgentIdFromSessionKey("agent::x", "main")).toThrow(
    expect.objectContaining({ code: "session_key_invalid" }),
  );
});
