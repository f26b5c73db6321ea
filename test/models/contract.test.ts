import { describe, expect, it } from "vitest";
import { scriptedModel } from "../support/model.js";
import { wires } from "../support/model-wires.js";
import { startModels } from "./support.js";

describe.each(Object.keys(wires))("%s", (api: any) => {
  it("streams text and calls tools", async () => {
    const model = await scriptedModel([{ text: ["a", "b"], toolCalls: [{ name: "t", arguments: { a: 1 } }] }], { api });
    const { complete } = await startModels(model.config);
    expect((await complete()).content).toEqual([
      { type: "text", text: "ab" },
      { type: "toolCall", id: "call_1", name: "t", arguments: { a: 1 } },
    ]);
  });
});
