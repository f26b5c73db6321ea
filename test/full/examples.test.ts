import { join } from "node:path";
import { expect, it } from "vitest";
import { scriptedModel } from "../support/model.js";
import { scratch } from "../support/scratch.js";
import { outputOf } from "./run.js";

const example = (name: string, env = {}) =>
  outputOf([process.execPath, join(import.meta.dirname, "../../examples", name)], { env: { HOME: scratch(), ...env } });

it.each(["embed.mjs", "own-loop.mjs"])("%s shows plugins taking part in a turn, with no key", async (name) =>
  expect(await example(name)).toContain("That is 3 words. -- the Desk"),
);

it.each(["embed.mjs", "own-loop.mjs"])("%s talks to the endpoint that the environment names", async (name) => {
  const model = await scriptedModel([
    { toolCalls: [{ name: "word_count", arguments: { text: "a b" } }] },
    "Two, I find.",
  ]);
  expect(await example(name, { MODEL_URL: model.baseUrl, MODEL: "mine", MODEL_API_KEY: "k" })).toContain(
    "Two, I find.",
  );
  expect(model.heads[0].headers.authorization).toBe("Bearer k");
  expect(model.requests[0].model).toBe("mine");
  expect(JSON.stringify(model.requests[1].messages)).toMatch(/Sign your answer.*words\W+2/);
});
