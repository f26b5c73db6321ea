import * as Effect from "effect/Effect";
import * as FiberSet from "effect/FiberSet";
import { decisionOf } from "../../domain/approvals/outcome.js";
import { MAX_TIMEOUT_MS } from "../../domain/approvals/question.js";
import { boundedJsonIssue } from "../../domain/bounded-json.js";
import { conversationKey } from "../../domain/channels/message.js";
import { approvalNotice } from "../../domain/chat/approvals.js";
import type {
  PluginConversationBinding as Binding,
  Conversation,
  PluginConversationBindingRequestParams as Params,
} from "../../domain/contract/conversations.js";
import type { ApprovalDecision } from "../../domain/contract/hooks.js";
import { copyData } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import { registered } from "../../domain/registrations/registry.js";
import { object, optional, string } from "../../domain/shape.js";
import type { Binder, Bindings } from "../../services/channels/channels.js";
import { Activity } from "../../services/host/activity.js";
import { Reporter } from "../../services/host/reporter.js";
import { Approvals } from "../../services/plugins/approvals.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Storage } from "../../services/ports/storage.js";
import { endStep } from "../bridge/life-step.js";
import { checked } from "../runtime/arguments.js";

const BOUND = "channels/bindings";

/** The plugins that may bind any conversation of an account without asking again. */
const GRANTED = "channels/binding-grants";

const paramsShape = object({
  summary: optional(string),
  detachHint: optional(string),
  data: optional(boundedJsonIssue),
});

const grantKey = ({ owner, conversation: { channel, accountId } }: Binder): string =>
  JSON.stringify([owner.id, channel, accountId]);

const TAKEN = { status: "error", message: "Another plugin has this conversation." } as const;

export type ConversationBindings = Effect.Effect.Success<typeof makeBindings>;

/** A binding takes a chat away from the agent, so it is asked for as a tool's approval is. */
export const makeBindings = Effect.gen(function* () {
  const activity = yield* Activity;
  const approvals = yield* Approvals;
  const catalog = yield* PluginCatalog;
  const plugins = yield* Plugins;
  const reporter = yield* Reporter;
  const storage = yield* Storage;
  const clock = yield* Effect.clock;
  const waits = yield* FiberSet.make();

  const stored = (conversation: Conversation) => storage.get(BOUND, conversationKey(conversation));
  const find = (conversation: Conversation) =>
    Effect.map(stored(conversation), (found) => found?.value as Binding | undefined);

  /** Nothing if another plugin has the conversation. */
  const bind = Effect.fnUntraced(function* ({ owner, conversation }: Binder, params: Params) {
    while (true) {
      const before = yield* stored(conversation);
      const old = before?.value as Binding | undefined;
      if (old && old.pluginId !== owner.id) return undefined;
      const value: Binding = {
        ...conversation,
        ...params,
        bindingId: old?.bindingId ?? crypto.randomUUID(),
        pluginId: owner.id,
        pluginName: owner.name,
        pluginRoot: catalog.plugins.find(({ id }) => id === owner.id)?.rootDir ?? owner.source,
        boundAt: clock.unsafeCurrentTimeMillis(),
      };
      const write = { space: BOUND, key: conversationKey(conversation), value, ifRevision: before?.revision ?? null };
      if (yield* storage.commit([{ op: "put", ...write }])) return value;
    }
  });

  const settle = Effect.fnUntraced(function* (binder: Binder, params: Params, decision: ApprovalDecision) {
    if (decision === "allow-always") {
      yield* storage.commit([{ op: "put", space: GRANTED, key: grantKey(binder), value: true }]);
    }
    const binding = decision === "deny" ? undefined : yield* bind(binder, params);
    const request = { ...params, requestedBySenderId: binder.senderId, conversation: binder.conversation };
    const event = { status: binding ? "approved" : "denied", binding, decision, request } as const;
    for (const { owner, args } of registered(plugins.current().registry, "onConversationBindingResolved")) {
      if (owner.id !== binder.owner.id) continue;
      yield* endStep(reporter, owner, "onConversationBindingResolved()", () => args[0](copyData(event)));
    }
  });

  const ask = Effect.fnUntraced(function* (binder: Binder, params: Params) {
    const { owner, conversation, sessionKey } = binder;
    // The reply carries the question to the chat, so there is always someone to ask.
    const runId = crypto.randomUUID();
    approvals.attend(runId, () => {});
    const { pending, settled } = yield* Effect.ensuring(
      approvals.open({
        title: "Hand this conversation to a plugin?",
        description: `The plugin "${owner.id}" would get its messages in place of the agent. ${params.summary ?? ""}`
          .slice(0, 512)
          .trim(),
        ...{ pluginId: owner.id, sessionKey, runId, timeoutMs: MAX_TIMEOUT_MS },
        turnSourceChannel: conversation.channel,
        turnSourceTo: conversation.conversationId,
        turnSourceAccountId: conversation.accountId,
      }),
      Effect.sync(() => approvals.leave(runId)),
    );
    const onSettled = Effect.map(settled, ({ outcome }) =>
      activity.background(
        Effect.catchAll(settle(binder, params, decisionOf(outcome) ?? "deny"), (problem) =>
          Effect.sync(() => reporter.incident({ ...problemOf(problem), level: "error" })),
        ),
      ),
    );
    yield* FiberSet.run(waits, Effect.interruptible(onSettled));
    return { status: "pending", approvalId: pending.id, reply: { text: approvalNotice(pending) } } as const;
  });

  const request: Bindings["request"] = Effect.fnUntraced(function* (binder, given = {}) {
    yield* checked("params", paramsShape, given);
    const params = copyData({ summary: given.summary, detachHint: given.detachHint, data: given.data });
    const old = yield* find(binder.conversation);
    if (old && old.pluginId !== binder.owner.id) return TAKEN;
    if (!old && !(yield* storage.get(GRANTED, grantKey(binder)))) return yield* ask(binder, params);
    const binding = yield* bind(binder, params);
    return binding ? { status: "bound", binding } : TAKEN;
  });

  const current: Bindings["current"] = ({ owner, conversation }) =>
    Effect.map(find(conversation), (found) => (found?.pluginId === owner.id ? found : null));

  const detach: Bindings["detach"] = Effect.fnUntraced(function* ({ owner, conversation }) {
    const found = yield* stored(conversation);
    if (!found || (found.value as Binding).pluginId !== owner.id) return { removed: false };
    return {
      removed: yield* storage.commit([{ op: "delete", space: BOUND, key: found.key, ifRevision: found.revision }]),
    };
  });

  return { request, current, detach, find };
});
