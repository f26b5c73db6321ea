import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { expect, it, vi } from "vitest";
import { environmentLayer } from "../../src/adapters/config/environment.js";
import { secretsLayer } from "../../src/adapters/secrets/layer.js";
import { Secrets } from "../../src/services/ports/secrets.js";
import { scratch } from "../support/scratch.js";

const loaded = vi.hoisted(() => vi.fn());
vi.mock("@effect/platform/FileSystem", (original) => {
  loaded();
  return original();
});

it("loads the platform only for a file or exec reference", async () => {
  const layer = Layer.provide(secretsLayer, environmentLayer({ env: { KEY: "a", HOME: scratch({ f: { k: "b" } }) } }));
  const section = { providers: { default: { source: "file", path: "~/f", allowInsecurePath: true } } };
  const secrets = Effect.runSync(Effect.provide(Secrets, layer));
  const resolve = (source: any, id: string) =>
    Effect.runPromise(secrets.resolve({ source, provider: "default", id }, section));

  expect(await resolve("env", "KEY")).toBe("a");
  expect(loaded).not.toHaveBeenCalled();
  expect(await resolve("file", "/k")).toBe("b");
  expect(loaded).toHaveBeenCalled();
});
