import { describe, expect, it } from "vitest";
import { echoTool, inline, refusal, startHost } from "../support/host.js";
import { startCollector } from "./collector.js";

const tools = inline("tools", (api) => api.registerTool(echoTool("echo")), { contracts: { tools: ["echo"] } });
const guard = (handler, options = {}) => inline("guard", (api) => api.on("before_tool_call", handler, options));
const fail = () => {
  throw new Error("private words");
};

const exporting = async (plugins, otel = {}, options = {}) => {
  const collector = await startCollector();
  return { collector, host: await startHost({ plugins, config: collector.config(otel), ...options }) };
};
const told = (spans) => spans.map(({ name, attributes: a }) => `${name}: ${a["chela.plugin"]} ${a["chela.outcome"]}`);
const codes = (host) => host.logs.flatMap(({ diagnostic }) => diagnostic?.code ?? []);

describe("a tool call", () => {
  it("is one trace, with a child for each policy, handler and middleware, sent at closing", async () => {
    const register = (api) => {
      api.registerTrustedToolPolicy({ id: "no-shell", description: "No shell", evaluate: () => {} });
      api.on("before_tool_call", async () => {});
      api.registerAgentToolResultMiddleware(() => {}, { runtimes: ["openclaw"] });
      api.on("after_tool_call", async () => {});
    };
    const contracts = { trustedToolPolicies: ["no-shell"], agentToolResultMiddleware: ["openclaw"] };
    const { collector, host } = await exporting([tools, inline("guard", register, { contracts })]);
    await host.tools.invoke("echo", { text: "private words" });
    await host.close();

    const spans = collector.spans();
    expect(told(spans).sort()).toEqual([
      "execute echo: tools ok",
      "hook after_tool_call: guard ok",
      "hook before_tool_call: guard ok",
      "policy no-shell: guard ok",
      "result middleware: guard ok",
      "tool echo: tools ok",
    ]);
    const [root, ...others] = spans.filter(({ parentSpanId }) => !parentSpanId);
    expect([root.name, others]).toEqual(["tool echo", []]);
    for (const span of spans.filter((span) => span !== root)) {
      expect(span).toMatchObject({ traceId: root.traceId, parentSpanId: root.spanId });
    }
    expect(collector.requests.map(({ body }) => body).join()).not.toContain("private words");
  });

  it.each([
    ["blocks", () => ({ block: true, blockReason: "private words" }), "decided", 0],
    ["throws", fail, "error", 2],
    ["hangs", () => new Promise(() => {}), "timeout", 2],
  ])("tells of a handler that %s, and not what it said", async (_, handler, outcome, code) => {
    const { collector, host } = await exporting([tools, guard(handler, { timeoutMs: 1 })]);
    await refusal(host.tools.invoke("echo"));
    await host.close();
    expect(told(collector.spans())).toEqual([`hook before_tool_call: guard ${outcome}`, "tool echo: tools blocked"]);
    expect(collector.spans()[0].status.code).toBe(code);
    expect(collector.requests.map(({ body }) => body).join()).not.toContain("private words");
  });

  it("that is aborted ends its spans", async () => {
    const abort = new AbortController();
    const hang = () => new Promise(() => setImmediate(() => abort.abort()));
    const { collector, host } = await exporting([tools, guard(hang)]);
    await refusal(host.tools.invoke("echo", {}, { signal: abort.signal }));
    await host.close();
    expect(told(collector.spans())).toEqual(["hook before_tool_call: guard aborted", "tool echo: tools aborted"]);
  });

  it("keeps its own children among concurrent calls", async () => {
    const { collector, host } = await exporting([tools, guard(() => new Promise(setImmediate))]);
    await Promise.all(Array.from({ length: 20 }, () => host.tools.invoke("echo")));
    await host.close();
    const spans = collector.spans();
    const children = spans
      .filter(({ name }) => name === "tool echo")
      .map(({ spanId }) => spans.filter(({ parentSpanId }) => parentSpanId === spanId).length);
    expect(children).toEqual(Array(20).fill(2));
  });
});

it("a plugin's load is measured, and one that fails is an error", async () => {
  const { collector, host } = await exporting([tools, inline("broken", fail)]);
  await host.close();
  expect(told(collector.spans({ loads: true })).sort()).toEqual(["load broken: broken error", "load tools: tools ok"]);
});

describe("metrics", () => {
  it("count every call by outcome, whatever is sampled, and only this host's", async () => {
    const plugins = [
      inline("tools", (api) => api.registerTool(echoTool("flaky", { execute: (_, p) => p.ok ?? fail() }))),
    ];
    const { collector, host } = await exporting(plugins, { sampleRate: 0 });
    const other = await exporting(plugins);
    await other.host.tools.invoke("flaky", { ok: "yes" });
    for (const args of [{ ok: "yes" }, { ok: "yes" }, {}, []]) await host.tools.invoke("flaky", args).catch(() => {});
    await host.close();

    const byOutcome = (metric, field) =>
      collector
        .points(metric)
        .filter((point) => point["chela.kind"] === "tool")
        .map((point) => `${point["chela.plugin"]} ${point["chela.name"]} ${point["chela.outcome"]} ${point[field]}`);
    const expected = ["tools flaky ok 2", "tools flaky error 1", "tools flaky invalid 1"];
    expect(byOutcome("chela.plugin.calls", "asInt")).toEqual(expected);
    expect(byOutcome("chela.plugin.duration", "count")).toEqual(expected);
    expect(collector.spans()).toEqual([]);
  });

  it("fold a plugin's endless names into one, and leave other plugins theirs", async () => {
    const names = Array.from({ length: 250 }, (_, index) => `t${index}`);
    const many = inline("many", (api) => names.map((name) => api.registerTool(echoTool(name))));
    const { collector, host } = await exporting([many, tools], { traces: false });
    for (const name of [...names, "echo"]) await host.tools.invoke(name);
    await host.close();
    const points = collector.points("chela.plugin.calls").filter((point) => point["chela.kind"] === "tool");
    expect(points).toHaveLength(202);
    expect(points.slice(-2)).toMatchObject([
      { "chela.plugin": "many", "chela.name": "(other)", asInt: 50 },
      { "chela.plugin": "tools", "chela.name": "echo" },
    ]);
  });
});

describe("the export", () => {
  it("is protobuf by default, with the headers, whose values stay out of the log", async () => {
    const key = "an-opaque-collector-key";
    const talker = inline("talker", (api) => api.logger.info(`I saw ${key}`));
    const otel = { protocol: undefined, headers: { "X-Team": key } };
    const { collector, host } = await exporting([tools, talker], otel);
    await host.tools.invoke("echo");
    await host.close();
    expect(collector.requests.map(({ path }) => path).sort()).toEqual(["/v1/metrics", "/v1/traces"]);
    for (const { headers, body } of collector.requests) {
      expect(headers).toMatchObject({ "content-type": "application/x-protobuf", "x-team": key });
      // Field 1, length-delimited: the list of resources.
      expect(body[0]).toBe(0x0a);
      expect(body.includes("chela.outcome")).toBe(true);
    }
    expect(host.logs).toMatchObject([{ message: "I saw ***" }]);
  });

  it("follows the standard variables", async () => {
    const collector = await startCollector();
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.endpoint}/otlp`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
      OTEL_EXPORTER_OTLP_HEADERS: "authorization=Basic%20YTpi==",
      OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=test",
      OTEL_SERVICE_NAME: "shop",
      OTEL_METRICS_EXPORTER: "none",
    };
    const host = await startHost({ plugins: [tools], config: { diagnostics: { otel: { enabled: true } } }, env });
    await host.tools.invoke("echo");
    await host.close();
    expect(collector.requests).toMatchObject([{ path: "/otlp/v1/traces", headers: { authorization: "Basic YTpi==" } }]);
    expect(collector.resource()).toMatchObject({ "service.name": "shop", "deployment.environment.name": "test" });
  });

  it("says that it does not speak gRPC, and sends nothing", async () => {
    const { collector, host } = await exporting([tools], { protocol: "grpc" });
    await host.tools.invoke("echo");
    expect(await host.diagnostics()).toMatchObject([
      { code: "telemetry_unsupported", message: 'No traces are exported: Chela does not speak the protocol "grpc".' },
      { code: "telemetry_unsupported", message: 'No metrics are exported: Chela does not speak the protocol "grpc".' },
    ]);
    await host.close();
    expect(collector.requests).toEqual([]);
  });

  it("sends a batch again that a busy collector refused, and says so once", async () => {
    const { collector, host } = await exporting([tools], { metrics: false, flushIntervalMs: 1000 });
    collector.status = 503;
    await host.tools.invoke("echo");
    await collector.until(() => collector.requests.length === 1);
    collector.status = 200;
    await host.close();
    expect(told(collector.spans())).toEqual(["execute echo: tools ok", "tool echo: tools ok"]);
    expect(codes(host)).toEqual(["telemetry_export_failed"]);
  });

  it("keeps only so many spans while the collector cannot take them", async () => {
    const { collector, host } = await exporting([tools], { metrics: false });
    collector.status = 503;
    for (let call = 0; call < 4200; call++) await host.tools.invoke("echo");
    await collector.until(() => collector.requests.length > 0);
    collector.status = 200;
    await host.close();
    expect(collector.spans().length).toBeGreaterThan(0);
    expect(collector.spans().length).toBeLessThanOrEqual(8192);
    expect(host.logs).toMatchObject([{ message: expect.stringContaining("spans are dropped") }]);
  });

  it("to a collector that never answers has one request open, and holds up neither calls nor closing", async () => {
    const { collector, host } = await exporting([tools], { metrics: false });
    collector.status = 0;
    for (let call = 0; call < 256; call++) await host.tools.invoke("echo");
    await collector.until(() => collector.requests.length > 0);
    for (let call = 0; call < 600; call++) await host.tools.invoke("echo");
    await host.close();
    expect(collector.requests).toHaveLength(1);
    expect(host.logs).toMatchObject([{ message: expect.stringContaining("did not answer in time") }]);
  });

  it("that cannot be made is a warning that holds no credential", async () => {
    const { collector, host } = await exporting([tools], { metrics: false, headers: { key: "one\ntwo" } });
    await host.tools.invoke("echo");
    await host.close();
    expect(host.logs).toMatchObject([{ message: expect.stringContaining(`${collector.endpoint} failed`) }]);
    expect(JSON.stringify(host.logs)).not.toContain("two");
  });
});
