import { type HrTime, SpanKind, SpanStatusCode, TraceFlags } from "@opentelemetry/api";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { Resource } from "@opentelemetry/resources";
import {
  attributesOf,
  isFailure,
  type Measurement,
  type SpanIds,
  spanNameOf,
} from "../../domain/telemetry/measurement.js";
import type { Channel, Exporter } from "./channel.js";

type ReadableSpan = Parameters<typeof ProtobufTraceSerializer.serializeRequest>[0][number];

const MAX_WAITING = 8_192;
const BATCH = 512;
const SCOPE = { name: "chela" };
const SECOND = 1_000_000_000n;

const hrTime = (nanos: bigint): HrTime => [Number(nanos / SECOND), Number(nanos % SECOND)];

const readable = (measurement: Measurement, ids: SpanIds, resource: Resource): ReadableSpan => {
  const { subject, outcome, began, ended } = measurement;
  const contextOf = (spanId: string) => ({ traceId: ids.traceId, spanId, traceFlags: TraceFlags.SAMPLED });
  return {
    name: spanNameOf(subject),
    kind: SpanKind.INTERNAL,
    spanContext: () => contextOf(ids.spanId),
    parentSpanContext: ids.parentSpanId === undefined ? undefined : contextOf(ids.parentSpanId),
    startTime: hrTime(began),
    endTime: hrTime(ended),
    duration: hrTime(ended - began),
    ended: true,
    status: { code: isFailure(outcome) ? SpanStatusCode.ERROR : SpanStatusCode.UNSET },
    attributes: attributesOf(measurement),
    links: [],
    events: [],
    resource,
    instrumentationScope: SCOPE,
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
};

/** Spans wait in a bounded queue. A batch that could not be delivered stays at its head until the next interval. */
export const spansTo = (channel: Channel, resource: Resource): Exporter => {
  const serializer = channel.json ? JsonTraceSerializer : ProtobufTraceSerializer;
  const waiting: (readonly [Measurement, SpanIds])[] = [];
  let failing = false;

  channel.start(async () => {
    // What comes in meanwhile waits for a full batch, or a steady trickle would make a request of each span.
    do {
      const batch = waiting.slice(0, BATCH).map(([measurement, ids]) => readable(measurement, ids, resource));
      if (batch.length === 0) return;
      failing = !(await channel.post(serializer.serializeRequest(batch)));
      if (!failing) waiting.splice(0, batch.length);
    } while (!failing && waiting.length >= (channel.closing ? 1 : BATCH));
  });

  return {
    record: (measurement) => {
      if (!measurement.span) return;
      if (waiting.length >= MAX_WAITING) {
        channel.complain("it does not keep up, and spans are dropped", "Lower diagnostics.otel.sampleRate.");
      } else if (waiting.push([measurement, measurement.span]) === BATCH && !failing) {
        setImmediate(() => channel.flush());
      }
    },
    close: () => channel.close(),
  };
};
