import { chmodSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { describe, expect, it } from "vitest";
import { environmentLayer } from "../../src/adapters/config/environment.js";
import { ConfigError, Secrets } from "../../src/adapters/presets/effect.js";
import { secretsLayer } from "../../src/adapters/secrets/layer.js";
import { secretsContract } from "../../src/adapters/testing/ports/public.js";
import { failuresOf } from "../support/cases.js";
import { scratch } from "../support/scratch.js";

const through = (provider, env = {}, prefix = "") => ({
  layer: Layer.provide(secretsLayer, environmentLayer({ config: {}, env })),
  section: { providers: { p: provider } },
  refTo: (name) => ({ source: provider.source, provider: "p", id: prefix + name }),
});

const ownFile = (content: unknown) => {
  const path = join(scratch({ f: content }), "f");
  chmodSync(path, 0o700);
  return path;
};

describe.each([
  ["env", (values) => through({ source: "env" }, values)],
  ["file", (values) => through({ source: "file", path: ownFile(values) }, {}, "/")],
  [
    "exec",
    (values) => {
      const env = { ANSWER: JSON.stringify({ protocolVersion: 1, values }) };
      return through({ source: "exec", command: ownFile('#!/bin/sh\nprintf %s "$ANSWER"'), env });
    },
  ],
])("the secrets' contract, on %s", (_name, holding) => {
  for (const { name, run } of secretsContract(holding)) it(name, run);
});

const refuse = (message) => Effect.fail(new ConfigError({ code: "secret_unresolved", message, fix: "Store it." }));

it.each([
  ["a reference gives its own value, exactly", (all, id) => (all[id] ? Effect.succeed(all[id].trim()) : refuse(id))],
  [
    "an error names the reference, and shows no value",
    (all, id) => (all[id] ? Effect.succeed(all[id]) : refuse(`${id} is not in ${JSON.stringify(all)}`)),
  ],
  ["a secret that is missing or empty is refused", (all, id) => (id in all ? Effect.succeed(all[id]) : refuse(id))],
])("catches a vault that breaks the rule: %s", async (rule, resolve) => {
  const suite = secretsContract((values) => ({
    layer: Layer.succeed(Secrets, { resolve: ({ id }) => resolve(values, id) }),
    refTo: (id) => ({ source: "exec", provider: "vault", id }),
  }));
  expect(Object.keys(await failuresOf(suite))[0]).toContain(rule);
});
