import { expect, it } from "vitest";
import { createChannelExecApprovalProfile } from "../../src/adapters/plugin-sdk/approval-client-runtime.js";
import { createApproverRestrictedNativeApprovalCapability } from "../../src/adapters/plugin-sdk/approval-delivery-runtime.js";
import { parseExecApprovalCommandText } from "../../src/adapters/plugin-sdk/approval-reply-runtime.js";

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
