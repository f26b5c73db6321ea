import { expect, it } from "vitest";
import { shownMessage } from "../../src/domain/chat/wire.js";
import { MAX_STREAMS, StreamedTexts } from "../../src/domain/gateway/abridging.js";
import { fc } from "../support/property.js";

const agent = (runId: string, text: string, stream = "assistant") => ({
  event: "agent",
  payload: { runId, stream, data: { text } },
});
const chat = (runId: string, text: string, state = "delta") => ({
  event: "chat",
  payload: { runId, state, message: shownMessage(text, 0) },
});
const overWire = (value: any) => JSON.parse(JSON.stringify(value));

it("any events are restored as they were, also when the sender starts afresh", () => {
  const runId = fc.constantFrom("a", "b");
  const text = fc.array(fc.constantFrom("x", "x", "\ud83d", "\ude00"), { maxLength: 4 }).map((parts) => parts.join(""));
  const event = fc.oneof(
    fc.tuple(runId, text, fc.constantFrom("assistant", "thinking")).map((given) => agent(...given)),
    fc.tuple(runId, text, fc.constantFrom("delta", "final")).map((given) => chat(...given)),
    fc.record({ event: fc.constantFrom("agent", "chat", "constructor"), payload: fc.jsonValue().map(overWire) }),
    fc.constant(undefined),
  );
  fc.assert(
    fc.property(fc.array(event, { size: "large" }), (events) => {
      const receiver = new StreamedTexts();
      let sender = new StreamedTexts();
      for (const sent of events) {
        if (sent) expect(receiver.restore(overWire(sender.abridge(sent)))).toEqual(sent);
        else sender = new StreamedTexts();
      }
    }),
  );
});

it("a delta carries only what is new, and a receiver that lacks the rest still gets the last event", () => {
  const [sender, late] = [new StreamedTexts(), new StreamedTexts()];
  sender.abridge(agent("a", "Hello"));
  expect(sender.abridge(agent("a", "Hello, you"))).toEqual({ ...agent("a", ", you"), kept: 5 });
  const delta = sender.abridge(chat("a", "Hello, you"));
  expect([delta, late.restore(delta)]).toEqual([{ ...chat("a", ""), kept: 10 }, undefined]);
  expect(late.restore(sender.abridge(chat("a", "Hello, you", "final")))).toEqual(chat("a", "Hello, you", "final"));
});

it("the stream that has been silent the longest is forgotten", () => {
  const sender = new StreamedTexts();
  for (let run = 0; run <= MAX_STREAMS; run++) sender.abridge(agent(`r${run}`, "x"));
  expect([sender.abridge(agent("r1", "xy")).kept, sender.abridge(agent("r0", "xy")).kept]).toEqual([1, undefined]);
});
