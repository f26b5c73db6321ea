import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as Effect from "effect/Effect";
import { expect, it } from "vitest";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { HostConfig } from "../../src/services/host/host-config.js";
import { Reporter } from "../../src/services/host/reporter.js";
import { Telemetry } from "../../src/services/host/telemetry.js";
import { hostOptions } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { startCollector } from "./collector.js";

const withHost = (steps: (change: (config: object) => Effect.Effect<void, unknown, any>) => any): Promise<any> => {
  const path = join(scratch(), "chela.json5");
  writeFileSync(path, "{}");
  const change = (next: object) =>
    Effect.gen(function* () {
      const config = yield* HostConfig;
      writeFileSync(path, JSON.stringify(next));
      config.adopt(yield* config.reread);
      yield* (yield* Telemetry).followConfig;
    });
  const host = nodeHost(hostOptions({ config: path }).options);
  return Effect.runPromise(
    Effect.provide(
      Effect.gen(() => steps(change)),
      host,
    ) as any,
  );
};
const names = (collector) => collector.spans().map(({ name }) => name);

it("the export starts, moves and stops with the config, and work under way goes to the new collector", async () => {
  const [first, second] = [await startCollector(), await startCollector()];
  await withHost(function* (change) {
    const { begin } = yield* Telemetry;
    yield* change(first.config());
    begin("route", "p", "/first")?.("ok");
    const end = begin("route", "p", "/across");
    yield* change(second.config());
    end?.("ok");
    yield* change({});
    expect([names(first), names(second)]).toEqual([["route /first"], ["route /across"]]);
    expect(begin("route", "p", "/off")).toBeUndefined();
  });
});

it("a change elsewhere in the config leaves the totals running", async () => {
  const collector = await startCollector();
  await withHost(function* (change) {
    for (const level of ["info", "warn"]) {
      yield* change({ ...collector.config(), logging: { level } });
      (yield* Telemetry).begin("route", "p", "/hook")?.("ok");
    }
  });
  expect(collector.points("chela.plugin.calls")).toMatchObject([{ asInt: 2 }]);
});

it("a warning about a setting goes when the setting is corrected", async () => {
  const collector = await startCollector();
  await withHost(function* (change) {
    const { diagnostics } = yield* Reporter;
    yield* change(collector.config({ logs: true }));
    expect(diagnostics()).toMatchObject([{ code: "telemetry_unsupported" }]);
    yield* change(collector.config());
    expect(diagnostics()).toEqual([]);
  });
});
