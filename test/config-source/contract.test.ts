import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { describe, expect, it } from "vitest";
import { configSourceLayer } from "../../src/adapters/config/layer.js";
import { memoryConfigLayer } from "../../src/adapters/memory/config.js";
import { configSourceContract } from "../../src/adapters/testing/ports/public.js";
import { ConfigSource } from "../../src/services/ports/config-source.js";
import { failuresOf } from "../support/cases.js";
import { scratch } from "../support/scratch.js";

describe.each([
  ["a file", (config, env) => configSourceLayer({ config: join(scratch({ "c.json5": config }), "c.json5"), env })],
  ["an object", (config, env) => configSourceLayer({ config, env })],
  ["memory", (value, env) => memoryConfigLayer({ value }, env)],
])("the config source's contract, on %s", (_name, sourceOf) => {
  for (const { name, run } of configSourceContract(sourceOf)) it(name, run);
});

const brokenRules = async (alter) => {
  const suite = configSourceContract((value, env) => {
    const cell = { value };
    const faulty = Effect.flatMap(ConfigSource, (source) =>
      Effect.map(alter(source, cell), (part: any) => ({ ...source, ...part })),
    );
    return Layer.provide(Layer.effect(ConfigSource, faulty as any), memoryConfigLayer(cell, env)) as any;
  });
  return Object.keys(await failuresOf(suite));
};

it("catches a source that hands out one document again and again", async () =>
  expect(await brokenRules((source) => Effect.map(Effect.cached(source.read), (read) => ({ read })))).toContain(
    "each reading is a copy",
  ));

it("catches a source that stores the whole config, as it was filled in", async () => {
  const storingAll = (_source, cell) =>
    Effect.succeed({ write: (_before, value) => Effect.sync(() => Object.assign(cell, { value })) });
  expect(await brokenRules(storingAll)).toEqual([
    "a write is read back as it was given, or is refused as read-only",
    "a write keeps the references that it does not touch",
    "a write keeps what another has changed since its reading",
    "a write that is not JSON is refused whole",
  ]);
});
