import { expect, it } from "vitest";
import { planExport } from "../../src/domain/telemetry/export-plan.js";

const plan = (otel = {}, variables = {}): any => planExport({ otel: { enabled: true, ...otel } }, variables);

it("nothing is exported unless the config asks, and nothing forbids it", () => {
  expect(planExport(undefined, { OTEL_EXPORTER_OTLP_ENDPOINT: "http://c.test" })).toBeUndefined();
  expect(planExport({ enabled: false, otel: { enabled: true } }, {})).toBeUndefined();
  expect(plan({}, { OTEL_SDK_DISABLED: "TRUE" })).toBeUndefined();
});

it.each([
  [{}, {}, "http://localhost:4318/v1/metrics"],
  [{ endpoint: "https://c.test/otlp/?k=1" }, {}, "https://c.test/otlp/v1/metrics?k=1"],
  [{ endpoint: "https://c.test/v1/traces" }, {}, "https://c.test/v1/metrics"],
  [{ endpoint: "https://c.test" }, { OTEL_EXPORTER_OTLP_ENDPOINT: "https://e.test" }, "https://c.test/v1/metrics"],
  [{ endpoint: "https://c.test" }, { OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: "https://e.test/m" }, "https://e.test/m"],
  [
    { metricsEndpoint: "https://c.test/m" },
    { OTEL_EXPORTER_OTLP_METRICS_ENDPOINT: "https://e.test" },
    "https://c.test/m",
  ],
])("%j with %j sends metrics to %s", (otel, variables, url) => expect(plan(otel, variables).metrics.url).toBe(url));

it("the config wins over the variables", () => {
  const variables = {
    OTEL_TRACES_SAMPLER: "parentbased_traceidratio",
    OTEL_TRACES_SAMPLER_ARG: "0.25",
    OTEL_EXPORTER_OTLP_HEADERS: "x-a=env,x-b=env",
    OTEL_METRIC_EXPORT_INTERVAL: "7000",
  };
  expect(plan({}, variables)).toMatchObject({ sampleRate: 0.25, metrics: { intervalMs: 7000 }, problems: [] });
  expect(plan({ sampleRate: 0, flushIntervalMs: 5, headers: { "X-A": "config" } }, variables)).toMatchObject({
    sampleRate: 0,
    metrics: { intervalMs: 1000, headers: { "x-a": "config", "x-b": "env" } },
  });
});

it("a protocol that is not spoken turns off only its own signal", () =>
  expect(plan({}, { OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "grpc" })).toMatchObject({
    traces: undefined,
    metrics: { protocol: "http/protobuf" },
  }));

it.each([
  [{ logs: true }, {}, "does not export logs"],
  [{ captureContent: true }, {}, "no arguments or results"],
  [{ endpoint: "collector:4318" }, {}, "not an http or https URL"],
  [{}, { OTEL_TRACES_EXPORTER: "zipkin" }, 'OTEL_TRACES_EXPORTER is "zipkin"'],
  [{}, { OTEL_TRACES_SAMPLER: "xray" }, 'no sampler "xray"'],
  [{}, { OTEL_EXPORTER_OTLP_TIMEOUT: "10s" }, "OTEL_EXPORTER_OTLP_TIMEOUT is not a number"],
  [{}, { OTEL_EXPORTER_OTLP_HEADERS: "key=100%" }, "OTEL_EXPORTER_OTLP_HEADERS is not a list"],
  [{}, { OTEL_EXPORTER_OTLP_CERTIFICATE: "ca.pem" }, "does not act on OTEL_EXPORTER_OTLP_CERTIFICATE"],
])("%j with %j is not passed over in silence", (otel, variables, words) =>
  expect(plan(otel, variables).problems[0].message).toContain(words),
);
