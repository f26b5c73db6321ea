import { ValueType } from "@opentelemetry/api";
import { JsonMetricsSerializer, ProtobufMetricsSerializer } from "@opentelemetry/otlp-transformer";
import type { Resource } from "@opentelemetry/resources";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import { attributesOf, DURATION_BUCKETS, DURATION_METRIC, secondsOf } from "../../domain/telemetry/measurement.js";
import type { Channel, Exporter } from "./channel.js";

/** The channel says when to read, so the reader has no life cycle of its own. */
class OnDemandReader extends MetricReader {
  protected async onShutdown(): Promise<void> {}
  protected async onForceFlush(): Promise<void> {}
}

/** Totals since the host started, so a failed export loses nothing and needs no queue. */
export const metricsTo = (channel: Channel, resource: Resource): Exporter => {
  const serializer = channel.json ? JsonMetricsSerializer : ProtobufMetricsSerializer;
  // The host has bounded the series already, and in a way that keeps their plugin.
  const reader = new OnDemandReader({ cardinalitySelector: () => Number.MAX_SAFE_INTEGER });
  const meter = new MeterProvider({ resource, readers: [reader] }).getMeter("chela");
  const calls = meter.createCounter("chela.plugin.calls", {
    description: "Pieces of plugins' work that have ended",
    unit: "{call}",
    valueType: ValueType.INT,
  });
  const durations = meter.createHistogram(DURATION_METRIC, {
    description: "How long plugins' work takes",
    unit: "s",
    advice: { explicitBucketBoundaries: DURATION_BUCKETS },
  });

  channel.start(async () => {
    const { resourceMetrics } = await reader.collect();
    if (resourceMetrics.scopeMetrics.length > 0) await channel.post(serializer.serializeRequest(resourceMetrics));
  });

  return {
    record: (measurement) => {
      const attributes = attributesOf(measurement);
      calls.add(1, attributes);
      durations.record(secondsOf(measurement), attributes);
    },
    close: () => channel.close(),
  };
};
