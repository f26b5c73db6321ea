import { describe, expect, it, vi } from "vitest";
import { createChannelExecApprovalProfile } from "../../src/adapters/plugin-sdk/approval-client-runtime.js";
import { createApproverRestrictedNativeApprovalCapability } from "../../src/adapters/plugin-sdk/approval-delivery-runtime.js";
import { parseExecApprovalCommandText } from "../../src/adapters/plugin-sdk/approval-reply-runtime.js";
import { createNativeApprovalControlRegistry } from "../../src/adapters/plugin-sdk/approval-runtime.js";

const cfg = {};
const profile = createChannelExecApprovalProfile({
  resolveConfig: () => ({ enabled: true }),
  resolveApprovers: () => ["U1"],
  normalizeSenderId: (id) => id.toUpperCase(),
});

it.each([
  [" u1 ", true],
  ["u2", false],
  ["", false],
  [undefined, false],
])("takes the sender %j for an approver: %s", (senderId, authorized) => {
  const { authorizeActorAction } = createApproverRestrictedNativeApprovalCapability({
    channelLabel: "Chat",
    hasApprovers: () => true,
    isExecAuthorizedSender: profile.isAuthorizedSender,
  });
  expect(authorizeActorAction({ cfg, senderId, approvalKind: "plugin" })).toMatchObject({ authorized });
});

it("never holds back the text prompt, even where a channel's own approvals are on", () => {
  expect([profile.isClientEnabled({ cfg }), profile.shouldSuppressLocalPrompt({ cfg })]).toEqual([true, false]);
});

it.each([
  ["/approve a1 always", { approvalId: "a1", decision: "allow-always" }],
  ["/approve@bot a ALLOW-ONCE", { approvalId: "a", decision: "allow-once" }],
  ["/approve a allow", null],
  ["/help", null],
])("reads %s", (text, command) => {
  expect(parseExecApprovalCommandText(text)).toEqual(command);
});

describe("the tokens of approval cards", () => {
  const holding = (...tokens: string[]) => {
    const onComplete = vi.fn();
    const controls = createNativeApprovalControlRegistry({ releaseClaimOnLookupExpiry: false, onComplete });
    for (const token of tokens) controls.register({ token, expiresAtMs: Date.now() + 3_600_000 });
    return { ...controls, completed: () => onComplete.mock.calls.map(([{ token }]) => token) };
  };

  it("settle once, however often the button is pressed", async () => {
    const { settle, completed } = holding("a");
    const press = () => settle("a", async () => "allowed");
    expect(await Promise.all([press(), press()])).toMatchObject([
      { kind: "settled", result: "allowed" },
      { kind: "in-flight" },
    ]);
    expect([await press(), completed()]).toEqual([{ kind: "missing" }, ["a"]]);
  });

  it("outlast a failure, but not their approval", async () => {
    const { settle, completed } = holding("a");
    const gone = Object.assign(new Error("gone"), { gatewayCode: "APPROVAL_NOT_FOUND" });
    await expect(settle("a", () => Promise.reject(new Error("offline")))).rejects.toThrow("offline");
    expect(completed()).toEqual([]);
    expect(await settle("a", () => Promise.reject(gone))).toMatchObject({ kind: "not-found" });
    expect(completed()).toEqual(["a"]);
  });

  it("expire, and are at most the latest 1,024", () => {
    const { get, register, pruneExpired, values } = holding(...Array.from({ length: 1_025 }, (_, at) => `${at}`));
    expect([get("0"), get("1")?.token, register({ token: "old", expiresAtMs: 1 })]).toEqual([null, "1", false]);
    Object.assign(get("1"), { expiresAtMs: 1 });
    expect([get("1"), [...values()].length]).toEqual([null, 1_023]);
    pruneExpired(Infinity);
    expect([...values()]).toEqual([]);
  });
});
