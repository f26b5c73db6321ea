import * as Effect from "effect/Effect";
import * as Metric from "effect/Metric";
import * as Option from "effect/Option";
import * as Tracer from "effect/Tracer";
import { expect, it } from "vitest";
import { nodeHost } from "../../src/adapters/presets/node.js";
import { Telemetry } from "../../src/services/host/telemetry.js";
import { Tools } from "../../src/services/plugins/tools.js";
import { echoTool, hostOptions, inline } from "../support/host.js";
import { startCollector } from "./collector.js";

const plugins = [
  inline("tools", (api) => {
    api.registerTool(echoTool("echo"));
    api.on("after_tool_call", () => {});
  }),
];
const run = (work, options = {}): Promise<any> =>
  Effect.runPromise(Effect.provide(work, nodeHost(hostOptions({ plugins, ...options }).options)) as any);

const recordingTracer = () => {
  const spans: any[] = [];
  const usual = Effect.runSync(Effect.tracer);
  const tracer = Tracer.make({ ...usual, span: (...args) => spans[spans.push(usual.span(...args)) - 1] });
  return { spans, tracer };
};
const echo = Effect.flatMap(Tools, (tools) => tools.invoke("echo", { text: "private" }));

it("an application's tracer sees a call under its own span, without the result, and its metrics count it", async () => {
  const { spans, tracer } = recordingTracer();
  await run(echo.pipe(Effect.withSpan("request"), Effect.withTracer(tracer)));
  expect(spans.map(({ name, parent }) => [name, Option.getOrUndefined<any>(parent)?.name])).toEqual([
    ["request", undefined],
    ["tool echo", "request"],
    ["execute echo", "tool echo"],
    ["hook after_tool_call", "tool echo"],
  ]);
  expect(spans[1].attributes.get("chela.outcome")).toBe("ok");
  expect(spans[1].status.exit).toMatchObject({ _tag: "Success", value: undefined });
  const ours = Metric.unsafeSnapshot().filter(({ metricKey }) => metricKey.name === "chela.plugin.duration");
  expect(ours.map(({ metricState }: any) => metricState.count)).toEqual([1, 1, 1]);
});

it("a tracer that is provided outside the host sees loads, and work that begins in no fiber", async () => {
  const { spans, tracer } = recordingTracer();
  const work = Effect.flatMap(Telemetry, ({ begin }) =>
    Effect.promise(() => new Promise(setImmediate).then(() => begin("route", "p", "/hook")?.("ok"))),
  );
  const host = nodeHost(hostOptions({ plugins }).options);
  await Effect.runPromise(work.pipe(Effect.provide(host), Effect.withTracer(tracer)));
  expect(spans.map(({ name }) => name)).toEqual(["load tools", "route /hook"]);
});

it("an application that turns tracing off gets no spans", async () => {
  const { spans, tracer } = recordingTracer();
  await run(echo.pipe(Effect.withTracerEnabled(false), Effect.withTracer(tracer)));
  expect(spans).toEqual([]);
});

it("with no tracer and no export, nothing is begun", async () =>
  expect(await run(Effect.map(Telemetry, ({ begin }) => begin("route", "p", "/hook")))).toBeUndefined());

it("work that is ended twice counts once, and its name holds no secret", async () => {
  const collector = await startCollector();
  const work = Effect.map(Telemetry, ({ begin }) => {
    const end = begin("route", "p", "/hook/open-sesame");
    end?.("error");
    end?.("ok");
  });
  await run(work, { config: collector.config(), env: { HOOK_SECRET: "open-sesame" } });
  expect(collector.spans()).toMatchObject([{ name: "route /hook/***", attributes: { "chela.outcome": "error" } }]);
});
