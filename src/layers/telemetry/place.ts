import type * as Clock from "effect/Clock";
import * as Context from "effect/Context";
import * as DefaultServices from "effect/DefaultServices";
import * as Exit from "effect/Exit";
import * as FiberId from "effect/FiberId";
import * as Metric from "effect/Metric";
import * as MetricBoundaries from "effect/MetricBoundaries";
import * as MetricLabel from "effect/MetricLabel";
import * as Option from "effect/Option";
import * as Tracer from "effect/Tracer";
import {
  attributesOf,
  DURATION_BUCKETS,
  DURATION_METRIC,
  isFailure,
  type Kind,
  type Measurement,
  type Outcome,
  type Subject,
  secondsOf,
  spanNameOf,
} from "../../domain/telemetry/measurement.js";
import type { End, Probe } from "../../services/host/telemetry.js";

/** What a fiber has when its application brings no tracer. It makes ids, and tells nobody. */
export const DEFAULT_TRACER: Tracer.Tracer = Context.get(DefaultServices.liveServices, Tracer.Tracer);

export interface Instruments {
  readonly clock: Clock.Clock;
  readonly subjectOf: (kind: Kind, pluginId: string, name: string) => Subject;
  readonly record: (measurement: Measurement) => void;
}

const durations = Metric.histogram(DURATION_METRIC, MetricBoundaries.fromIterable(DURATION_BUCKETS));

/** A tracer gets the outcome alone, since a result or an error may hold anything. */
const exitOf = (outcome: Outcome): Exit.Exit<void, Outcome> =>
  isFailure(outcome) ? Exit.fail(outcome) : outcome === "aborted" ? Exit.interrupt(FiberId.none) : Exit.void;

/** Effect's metrics are shared by the whole process, so only an application that traces gets ours among them. */
const tellApplication = (span: Tracer.Span, measurement: Measurement): void => {
  const attributes = Object.entries(attributesOf(measurement));
  for (const [key, value] of attributes) span.attribute(key, value);
  span.end(measurement.ended, exitOf(measurement.outcome));
  durations.unsafeUpdate(
    secondsOf(measurement),
    attributes.map(([key, value]) => MetricLabel.make(key, value)),
  );
};

/** A place in a trace. The tracer makes each span, so an application and a collector see the same ids. */
export class Place implements Probe {
  constructor(
    private readonly instruments: Instruments,
    private readonly tracer: Tracer.Tracer,
    private readonly parent: Tracer.AnySpan | undefined,
    /** Whether the collector gets this trace. Metrics count all work either way. */
    private readonly sampled: boolean,
  ) {}

  begin(kind: Kind, pluginId: string, name: string): End {
    return this.enter(kind, pluginId, name).end;
  }

  enter(kind: Kind, pluginId: string, name: string): { readonly inside: Place; readonly end: End } {
    const { instruments, tracer, parent, sampled } = this;
    const { clock, subjectOf, record } = instruments;
    const subject = subjectOf(kind, pluginId, name);
    const began = clock.unsafeCurrentTimeNanos();
    const watched = tracer !== DEFAULT_TRACER;
    const span =
      sampled || watched
        ? tracer.span(spanNameOf(subject), Option.fromNullable(parent), Context.empty(), [], began, "internal")
        : undefined;
    const ids =
      span?.sampled && sampled
        ? { traceId: span.traceId, spanId: span.spanId, parentSpanId: parent?.spanId }
        : undefined;
    let over = false;
    return {
      inside: new Place(instruments, tracer, span, sampled),
      end: (outcome) => {
        if (over) return;
        over = true;
        const measurement = { subject, outcome, began, ended: clock.unsafeCurrentTimeNanos(), span: ids };
        record(measurement);
        if (span && watched) tellApplication(span, measurement);
      },
    };
  }
}
