import * as fc from "effect/FastCheck";
import { compare } from "./compare.js";
import { all, one, some } from "./records.js";

const text = fc
  .array(one("hi", " ", "\n", "NO_REPLY", "HEARTBEAT_OK", "[m]", "<final>x</final>"), { maxLength: 3 })
  .map((parts) => parts.join(""));
const payload = some({ text, mediaUrl: one("m"), channelData: one({}, { a: 1 }), isError: one(true) });
const send = fc.tuple(one("sendToolResult", "sendBlockReply", "sendFinalReply"), payload);

const DELIVERIES = {
  works: () => undefined,
  hides: () => ({ visibleReplySent: false }),
  fails: () => Promise.reject(new Error("down")),
};
const OPTIONS = {
  plain: {},
  prefixed: { responsePrefix: "[{model}]", responsePrefixContext: { model: "m" } },
  cancelling: { beforeDeliver: (reply) => (reply.isError ? null : reply) },
  transforming: {
    responsePrefix: ">",
    transformReplyPayload: (reply) => (reply.isError ? null : { ...reply, text: `(${reply.text ?? ""})` }),
  },
};

compare(
  "reply-runtime",
  "createReplyDispatcher",
  fc.tuple(one(...Object.keys(OPTIONS)), one(...Object.keys(DELIVERIES)), fc.array(send, { maxLength: 4 })),
  async (create, options, delivery, sends) => {
    const seen: unknown[] = [];
    const dispatcher = create({
      ...OPTIONS[options],
      deliver: async (reply, { kind }) => {
        seen.push([kind, { ...reply, text: reply.text ?? "" }]);
        return DELIVERIES[delivery]();
      },
      onSkip: (_reply, { reason }) => seen.push(reason),
      onError: () => void seen.push("error"),
      onBeforeDeliverCancelled: () => void seen.push("cancelled"),
    });
    const taken = sends.map(([method, reply]) => dispatcher[method](reply));
    dispatcher.markComplete();
    const receipt = await dispatcher.waitForIdle();
    return { seen, taken, receipt, queued: dispatcher.getQueuedCounts(), failed: dispatcher.getFailedCounts() };
  },
);

const id = one("1", " 2 ", "");
compare(
  "reply-runtime",
  "createReplyReferencePlanner",
  fc.tuple(
    all(
      { replyToMode: one("off", "first", "all", "batched") },
      { existingId: id, startId: id, allowReference: fc.boolean(), hasReplied: fc.boolean() },
    ),
    fc.array(one("peek", "use", "markSent", "hasReplied")),
  ),
  (create, options, calls) => {
    const planner = create(options);
    return calls.map((call) => planner[call]());
  },
);
