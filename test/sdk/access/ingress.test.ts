import { expect, it } from "vitest";
import {
  createChannelIngressResolver,
  defineStableChannelIngressIdentity,
  resolveStableChannelMessageIngress as resolve,
} from "../../../src/adapters/plugin-sdk/channel-ingress-runtime.js";
import { fc } from "../../support/property.js";
import { ingressCase, paramsOf } from "./ingress-cases.js";

const direct = {
  identity: "aliased",
  subject: { stableId: "ann", aliases: { name: "nick" } },
  conversation: { kind: "direct", id: "c" },
};
const group = { conversation: { kind: "group", id: "c" }, groupPolicy: "allowlist" };
const mention = {
  ...group,
  groupAllowFrom: ["ann"],
  policy: { activation: { requireMention: true, allowTextCommands: true } },
  mentionFacts: { canDetectMention: true, wasMentioned: false },
};
const command = { allowTextCommands: true, hasControlCommand: true };
const origin = (value) => ({
  authMode: "origin-subject",
  originSubject: { identifiers: [{ opaqueId: "stableId", kind: "stable-id", value }] },
});

it.each<[string, object, string]>([
  ["a stranger is offered pairing", {}, "pairing-required dm_policy_pairing_required"],
  ["a reaction starts no pairing", { event: { kind: "reaction", mayPair: false } }, "drop event_pairing_not_allowed"],
  ["a listed sender gets in, in the channel's spelling", { allowFrom: ["X:ANN"] }, "dispatch"],
  ["an approved sender gets in", { store: ["ann"] }, "dispatch"],
  ["a store that fails approves nobody", { store: "broken" }, "pairing-required"],
  [
    "an approval does not widen an allow-list",
    { dmPolicy: "allowlist", store: ["ann"] },
    "drop dm_policy_not_allowlisted",
  ],
  ["open is not public without a wildcard", { dmPolicy: "open", allowFrom: ["bob"] }, "drop dm_policy_not_allowlisted"],
  ["open is public with one", { dmPolicy: "open", allowFrom: ["*"] }, "dispatch"],
  ["disabled beats a wildcard", { dmPolicy: "disabled", allowFrom: ["*"] }, "drop dm_policy_disabled"],
  ["a misspelt policy is an allow-list", { dmPolicy: "opn", store: ["ann"] }, "drop dm_policy_not_allowlisted"],
  ["a list that is a string names nobody", { allowFrom: "*" }, "pairing-required"],
  ["a nickname does not count", { allowFrom: ["nick"] }, "pairing-required"],
  [
    "a nickname counts once the operator says so",
    { allowFrom: ["nick"], mutableIdentifierMatching: "enabled" },
    "dispatch",
  ],
  [
    "an id that the message leaves ungraded does not count",
    { allowFrom: ["ann"], subject: { stableId: "ann", authentication: {} } },
    "pairing-required",
  ],
  ["an access group admits its member", { allowFrom: ["accessGroup:staff"] }, "dispatch"],
  ["the platform vouches for a member", { allowFrom: ["accessGroup:live"], isLive: true }, "dispatch"],
  [
    "a failed look-up admits nobody",
    { dmPolicy: "allowlist", allowFrom: ["accessGroup:broken"], isLive: true },
    "drop access_group_failed",
  ],
  [
    "a group named like a built-in member is missing",
    { dmPolicy: "allowlist", allowFrom: ["accessGroup:constructor"] },
    "drop access_group_missing",
  ],
  [
    "a sender cannot be named like a group",
    { allowFrom: ["accessGroup:gone"], identity: "plain", subject: { stableId: "accessGroup:gone" } },
    "pairing-required",
  ],
  ["groups are off by default", { conversation: group.conversation, allowFrom: ["*"] }, "drop group_policy_disabled"],
  ["an approval does not reach groups", { ...group, store: ["ann"] }, "drop group_policy_empty_allowlist"],
  ["a group falls back to allowFrom", { ...group, allowFrom: ["ann"] }, "dispatch"],
  [
    "a room's list replaces the channel's",
    { ...group, allowFrom: ["ann"], route: { id: "r", senderPolicy: "replace", senderAllowFrom: ["bob"] } },
    "drop group_policy_not_allowlisted",
  ],
  [
    "a room's list adds to the channel's",
    { ...group, allowFrom: ["bob"], route: { id: "r", senderAllowFrom: ["ann"] } },
    "dispatch",
  ],
  [
    "a room that is off admits nobody",
    { ...group, groupPolicy: "open", route: { id: "r", enabled: false } },
    "drop route_blocked",
  ],
  [
    "a room may need a list",
    { ...group, groupPolicy: "open", route: { id: "r", senderPolicy: "deny-when-empty" } },
    "drop route_sender_empty",
  ],
  [
    "an open group takes no stranger's command",
    { ...group, groupPolicy: "open", command },
    "drop control_command_unauthorized",
  ],
  ["a message with no mention is skipped", mention, "skip activation_skipped"],
  ["an authorised command needs no mention", { ...mention, command }, "dispatch"],
  ["a button answers to its owner", { event: origin("ann") }, "dispatch"],
  ["a button answers to nobody else", { allowFrom: ["*"], event: origin("bob") }, "drop origin_subject_not_matched"],
])("%s", async (_name, given, outcome) => {
  const { ingress } = await resolve(paramsOf({ ...direct, ...given } as any) as any);
  expect(`${ingress.admission} ${ingress.reasonCode}`).toMatch(new RegExp(`^${outcome}`));
});

it("holds a native command's sender to the lists, though the plugin says nothing of the command", async () => {
  const resolver = createChannelIngressResolver({
    channelId: "chat",
    accountId: "a",
    identity: defineStableChannelIngressIdentity(),
  });
  const results = await Promise.all(
    [["ann"], ["bob"]].map((allowFrom) => resolver.command({ ...direct, allowFrom } as any)),
  );
  expect(results.map(({ ingress, commandAccess }) => [ingress.admission, commandAccess.authorized])).toEqual([
    ["dispatch", true],
    ["drop", false],
  ]);
});

it("admits a sender whom nothing names only to an open group, and keeps every name out of its diagnostics", async () => {
  const withoutWildcards = (given) =>
    JSON.parse(JSON.stringify(given).replace(/"\*"|"bob"|"accessGroup:crowd"/g, '"ann"'));
  await fc.assert(
    fc.asyncProperty(ingressCase, async (generated) => {
      const stranger = { subject: { stableId: "mallory" }, event: undefined, isLive: false, accessGroupMembership: [] };
      const given = { ...withoutWildcards(generated), ...stranger };
      const { ingress, state, senderAccess } = await resolve(paramsOf(given) as any);
      if (given.conversation.kind === "direct" || given.groupPolicy !== "open") {
        expect([ingress.admission === "dispatch", senderAccess.allowed]).toEqual([false, false]);
      }
      expect(JSON.stringify([ingress, state])).not.toMatch(/mallory|"ann"|"nick"/i);
    }),
    { numRuns: 500 },
  );
});
