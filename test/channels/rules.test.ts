import { expect, it } from "vitest";
import { destinationOf } from "../../src/domain/channels/destination.js";
import { deliveryKey, readMessage } from "../../src/domain/channels/message.js";
import { promptOf } from "../../src/domain/channels/prompt.js";
import { MAX_RESTARTS, nextRestart } from "../../src/domain/channels/restarts.js";
import { sendPolicyFor } from "../../src/domain/channels/send-policy.js";
import { sendsFor } from "../../src/domain/channels/sends.js";
import { leftBy } from "../../src/domain/tools/policy.js";
import { fc } from "../support/property.js";

const holds = (inputs: any, law: (input: any) => void) => fc.assert(fc.property(inputs, law));
const maybe = (...values: any[]) => fc.constantFrom(undefined, ...values);

it("a restart waits from 5 s to 5 min, doubles within a tenth, and is owed to an account that was well", () =>
  holds(fc.tuple(fc.nat(30), fc.double({ min: 0, max: 1, noNaN: true })), ([attempts, chance]) => {
    const restart = nextRestart(attempts, 0, chance);
    expect(restart === undefined).toBe(attempts >= MAX_RESTARTS);
    const least = Math.min(5_000 * 2 ** attempts, 300_000);
    if (restart) expect(restart.delayMs).toSatisfy((ms) => ms >= least && ms <= Math.min(least * 1.1 + 1, 300_000));
    expect(nextRestart(attempts, 300_000, chance)?.attempt).toBe(1);
  }));

it("an inbound context may hold anything, and a sender cannot add a line to the details", () => {
  const names =
    "Body RawBody From To SenderId SenderName GroupSubject MessageSid MessageThreadId ReplyToBody Timestamp";
  const lists = "InboundHistory UntrustedContext MediaPaths MediaTypes media CommandAuthorized Transcript";
  const members = `${names} ${lists}`.split(" ").map((name) => [name, fc.oneof(fc.jsonValue(), fc.constant("a\nb"))]);
  holds(fc.record(Object.fromEntries(members)), (given) => {
    const ctx = { ...given, Provider: "IRC", ChatType: "group", BodyForAgent: "said" };
    const message = readMessage(ctx) as any;
    expect(message).toMatchObject({ conversation: { channel: "irc" }, mayCommand: given.CommandAuthorized === true });
    expect(promptOf(message, ctx).split("\n").slice(1)).toEqual(["", "said"]);
  });
});

it("two messages share a delivery key only if all of their ids are the same", () => {
  const part = fc.constantFrom("a", "b", 'a","b', "a:b");
  const ids = fc.record({
    Provider: fc.constantFrom("x", "y"),
    AccountId: part,
    To: part,
    SenderId: part,
    MessageSid: part,
  });
  const keyOf = (ctx) => deliveryKey(readMessage(ctx) as any, "s");
  holds(fc.tuple(ids, ids), ([a, b]) => {
    expect(keyOf(a) === keyOf(b)).toBe(JSON.stringify(a) === JSON.stringify(b));
    expect(keyOf({ ...a })).toBe(keyOf(a));
  });
});

it("a destination never takes a target from another channel, or a thread from another chat", () => {
  const address = (tag) =>
    fc.record({ channel: maybe("a", "b", "last"), to: maybe("x", `to-${tag}`), threadId: maybe(`t-${tag}`) });
  holds(fc.tuple(address("asked"), address("last")), ([asked, last]) => {
    const { channel, to, threadId } = destinationOf(asked, last);
    if (to === "to-last") expect(channel).toBe(last.channel);
    if (threadId === "t-last") expect([channel, to]).toEqual([last.channel, last.to]);
    if (asked.to) expect(to).toBe(asked.to);
  });
});

it("a send policy's denial wins wherever it stands", () => {
  const match = fc.record({
    channel: maybe("irc", "x"),
    chatType: maybe("dm", "group"),
    keyPrefix: maybe("irc:", "no"),
  });
  const about = { sessionKey: "agent:main:irc:direct:al", channel: "irc", chatType: "direct" };
  holds(fc.array(fc.record({ action: fc.constantFrom("allow", "deny"), match })), (rules) => {
    const denies = ({ action, match }) =>
      action === "deny" && !Object.values(match).some((it) => ["x", "group", "no"].includes(it as string));
    expect(sendPolicyFor({ rules }, about)).toBe(rules.some(denies) ? "deny" : "allow");
  });
});

it("a group's lists only take tools away, and never leave a denied one", () => {
  const list = fc.subarray(["a", "b", "c"]);
  const tools = ["a", "b"].map((name) => ({ name, pluginId: "p", optional: false }));
  holds(fc.record({ allow: list, alsoAllow: list, deny: list }), ({ allow, alsoAllow, deny }) => {
    const isLeft = ({ name }) =>
      !deny.includes(name) && (allow.length === 0 || [...allow, ...alsoAllow].includes(name));
    expect(leftBy({ allow, alsoAllow, deny }, tools)).toEqual(tools.filter(isLeft));
  });
});

it("the sends of a payload hold all of its text and files, in order and within the limit", () => {
  const text = fc.array(fc.constantFrom("word", " ", "\n", "😀", "x".repeat(30))).map((parts) => parts.join(""));
  holds(
    fc.tuple(text, fc.array(fc.webUrl(), { maxLength: 3 }), fc.integer({ min: 2, max: 40 })),
    ([text, mediaUrls, limit]) => {
      const plugin: any = { id: "a", outbound: { textChunkLimit: limit, sendText() {}, sendMedia() {} } };
      const sends = sendsFor({ text, mediaUrls }, plugin, {});
      expect(
        sends
          .map((one) => one.text)
          .join("")
          .replace(/\s/g, ""),
      ).toBe(text.replace(/\s/g, ""));
      expect(sends.flatMap(({ mediaUrl }) => mediaUrl ?? [])).toEqual(mediaUrls);
      expect(sends.filter((one) => one.text.length > limit)).toEqual([]);
    },
  );
});
