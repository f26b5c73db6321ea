import { type Meter, ValueType } from "@opentelemetry/api";
import { JsonMetricsSerializer, ProtobufMetricsSerializer } from "@opentelemetry/otlp-transformer";
import type { Resource } from "@opentelemetry/resources";
import { MeterProvider, MetricReader } from "@opentelemetry/sdk-metrics";
import type { StoreLink } from "../../domain/storage/link.js";
import { attributesOf, DURATION_BUCKETS, DURATION_METRIC, secondsOf } from "../../domain/telemetry/measurement.js";
import type { Channel, Exporter } from "./channel.js";

/** The channel says when to read, so the reader has no life cycle of its own. */
class OnDemandReader extends MetricReader {
  protected async onShutdown(): Promise<void> {}
  protected async onForceFlush(): Promise<void> {}
}

const observeStore = (meter: Meter, link: StoreLink): void => {
  const readings = [
    ["createObservableGauge", "up", "1 while the database can be used", () => Number(link.isUp())],
    [
      "createObservableGauge",
      "replicas",
      "The hosts that this one sees, itself included",
      () => 1 + link.others().length,
    ],
    ["createObservableCounter", "statements", "Reads, commits, claims and releases", () => link.tally.statements],
    ["createObservableCounter", "outages", "The times that this host has lost the database", () => link.tally.outages],
  ] as const;
  for (const [create, name, description, read] of readings) {
    const instrument = meter[create](`chela.storage.${name}`, { description, valueType: ValueType.INT });
    instrument.addCallback((result) => result.observe(read()));
  }
};

/** Totals since the host started, so a failed export loses nothing and needs no queue. */
export const metricsTo = (channel: Channel, resource: Resource, link?: StoreLink): Exporter => {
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

  if (link) observeStore(meter, link);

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
