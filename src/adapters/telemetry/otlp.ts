import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { resourceFromAttributes } from "@opentelemetry/resources";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { StoreLink } from "../../domain/storage/link.js";
import type { ExportPlan } from "../../domain/telemetry/export-plan.js";
import type { Measurement } from "../../domain/telemetry/measurement.js";
import { Channel } from "./channel.js";
import { metricsTo } from "./metrics.js";
import { spansTo } from "./spans.js";

export const startOtlp = (
  { traces, metrics, resource: attributes }: ExportPlan,
  warn: (problem: Problem) => void,
  link?: StoreLink,
): { readonly record: (measurement: Measurement) => void; readonly close: () => Promise<unknown> } => {
  // Without an id of its own, a replica's counts would be taken for another's.
  const resource = resourceFromAttributes({
    "service.instance.id": randomUUID(),
    "host.name": hostname(),
    ...attributes,
  });
  const exporters = [
    traces && spansTo(new Channel("traces", traces, warn), resource),
    metrics && metricsTo(new Channel("metrics", metrics, warn), resource, link),
  ].filter((exporter) => exporter !== undefined);
  return {
    record: (measurement) => {
      for (const exporter of exporters) exporter.record(measurement);
    },
    close: () => Promise.all(exporters.map((exporter) => exporter.close())),
  };
};
