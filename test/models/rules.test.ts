import * as Either from "effect/Either";
import { expect, it } from "vitest";
import { answerOf } from "../../src/domain/models/answer.js";
import { routeOf } from "../../src/domain/models/providers.js";
import { fittedRequest } from "../../src/domain/models/request.js";
import { Narration } from "../../src/domain/openai/narration.js";
import { NO_USAGE } from "../../src/domain/turns/messages.js";
import { fc } from "../support/property.js";

const route = Either.getOrThrow(routeOf({}, "openai", "m"));
const anyId = fc.oneof(fc.string(), fc.constantFrom("a", "call00001", "call_0_1"));

it("whatever a model sends, its calls have distinct ids and object arguments", () => {
  const call = fc.record({ id: anyId, json: fc.oneof(fc.string(), fc.json()) });
  fc.assert(
    fc.property(fc.array(call), fc.boolean(), (calls, wasCut) => {
      const raw: any = {
        content: calls.map((it) => ({ type: "toolCall", name: "t", ...it })),
        tokens: NO_USAGE,
        wasCut,
      };
      const content: any[] = answerOf(raw, route.model, [], 0).content;
      expect(new Set(content.map(({ id }) => id.trim() && id).filter(Boolean)).size).toBe(calls.length);
      for (const block of content) expect(Object.getPrototypeOf(block.arguments)).toBe(Object.prototype);
    }),
  );
});

it("any history's ids are sent distinct and plain, each result with its own call's", () => {
  fc.assert(
    fc.property(fc.array(fc.array(anyId)), (rounds) => {
      const messages: any[] = rounds.flatMap((ids) => [
        { role: "assistant", content: ids.map((id) => ({ type: "toolCall", id })) },
        ...ids.map((toolCallId) => ({ role: "toolResult", toolCallId, content: [] })),
      ]);
      const sent: readonly any[] = fittedRequest({ messages }, route).messages;
      const ids = sent.flatMap(({ role, content }) => (role === "assistant" ? content.map(({ id }) => id) : []));
      expect(sent.flatMap(({ toolCallId }) => toolCallId ?? [])).toEqual(ids);
      expect(new Set(ids.filter((id) => /^[\w-]{1,40}$/.test(id))).size).toBe(rounds.flat().length);
    }),
  );
});

it("a stream tells every answer but a silence, however it is split", () => {
  const answer = fc.constantFrom(["NO", "_REPLY"], ["NO_REPLY\n"], ["NO"], ["N", "O way"], [" ", "a", "a"], ["\n"]);
  fc.assert(
    fc.property(fc.array(answer), (answers) => {
      const narration = new Narration();
      const told = answers.flatMap((deltas) =>
        deltas.map((delta, n) => narration.next(deltas.slice(0, n + 1).join(""), delta)),
      );
      const spoken = answers.map((deltas) => deltas.join("")).filter((text) => !["", "NO_REPLY"].includes(text.trim()));
      expect(told.join("") + narration.close()).toBe(spoken.join("\n\n"));
    }),
  );
});

it("whatever a catalog gives, the model is well formed and the config's settings win", () => {
  const keys = ["baseUrl", "api", "contextWindow", "maxTokens", "input", "cost", "compat", "headers", "params", "name"];
  const row = fc.dictionary(fc.constantFrom(...keys), fc.anything());
  const settings: any = {
    models: { providers: { p: { baseUrl: "http://mine", models: [{ id: "m", maxTokens: 5 }] } } },
  };
  fc.assert(
    fc.property(row, row, (provider, own) => {
      const offer = { ...provider, models: [{ ...own, id: "m" }] };
      const { model } = Either.getOrThrow(routeOf(settings, "p", "m", { offer }));
      expect(model).toMatchObject({ baseUrl: "http://mine", maxTokens: 5, api: expect.any(String) });
      expect(model.contextWindow).toBeGreaterThan(0);
      expect(Object.values(model.cost).map((price) => typeof price)).toEqual(Array(4).fill("number"));
    }),
  );
});
