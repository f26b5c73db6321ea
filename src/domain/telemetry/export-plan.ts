import type { Problem } from "../diagnostics/diagnostic.js";
import type { OtelSettings } from "./settings.js";

/** What to send where, from `diagnostics.otel` and then OpenTelemetry's standard variables. */

export type Signal = "traces" | "metrics";

export interface Destination {
  readonly url: string;
  readonly protocol: "http/protobuf" | "http/json";
  /** Names are in lower case. */
  readonly headers: Readonly<Record<string, string>>;
  readonly intervalMs: number;
  readonly timeoutMs: number;
}

export interface ExportPlan extends Readonly<Record<Signal, Destination | undefined>> {
  readonly resource: Readonly<Record<string, string>>;
  readonly sampleRate: number;
  /** All that was asked for and will not be done. */
  readonly problems: ReadonlyArray<Problem>;
}

type Variables = Readonly<Record<string, string | undefined>>;

const INTERVALS = {
  traces: { variable: "OTEL_BSP_SCHEDULE_DELAY", usual: 5_000 },
  metrics: { variable: "OTEL_METRIC_EXPORT_INTERVAL", usual: 60_000 },
} as const;

const SHORTEST_INTERVAL_MS = 1_000;
const DAY_MS = 86_400_000;

const HONOURED =
  /^OTEL_(EXPORTER_OTLP_((TRACES|METRICS)_)?(ENDPOINT|PROTOCOL|HEADERS|TIMEOUT)|(TRACES|METRICS)_EXPORTER|TRACES_SAMPLER(_ARG)?|BSP_SCHEDULE_DELAY|METRIC_EXPORT_INTERVAL|SERVICE_NAME|RESOURCE_ATTRIBUTES|SDK_DISABLED)$/;

/** Reads variables, and notes each that it cannot use. Values are never quoted, since they may hold credentials. */
class Reader {
  readonly problems: Problem[] = [];

  constructor(private readonly variables: Variables) {}

  refuse(message: string, fix: string): undefined {
    this.problems.push({ code: "telemetry_unsupported", message, fix });
  }

  text(name: string): string | undefined {
    return this.variables[name]?.trim() || undefined;
  }

  number(name: string, least: number, most: number): number | undefined {
    if (!this.text(name)) return undefined;
    const value = Number(this.text(name));
    if (value >= least && value <= most) return value;
    return this.refuse(`${name} is not a number from ${least} to ${most}, and is left aside.`, "Correct it.");
  }

  /** `key=value,key=value`, percent-encoded. */
  pairs(name: string): Record<string, string> | undefined {
    const entries = (this.text(name) ?? "").split(",").filter((entry) => entry.trim());
    try {
      const pairs = entries.map((entry) => entry.split(/=(.*)/s, 2).map((part) => decodeURIComponent(part.trim())));
      if (pairs.every(([key, value]) => key && value !== undefined)) return Object.fromEntries(pairs);
    } catch {
      // A stray percent sign is refused like any other flaw.
    }
    return this.refuse(`${name} is not a list of key=value, and is left aside.`, "Correct it.");
  }
}

/** A signal's own address is taken as it is. A shared one gets the signal's path. */
const urlOf = (own: string | undefined, shared: string, signal: Signal): string | undefined => {
  if (!URL.canParse(own ?? shared)) return undefined;
  const url = new URL(own ?? shared);
  if (!own) url.pathname = `${url.pathname.replace(/(\/v1\/(traces|metrics|logs))?\/?$/, "")}/v1/${signal}`;
  return /^https?:$/.test(url.protocol) ? url.href : undefined;
};

const destinationOf = (signal: Signal, otel: OtelSettings, read: Reader): Destination | undefined => {
  const shared = "OTEL_EXPORTER_OTLP";
  const own = `${shared}_${signal.toUpperCase()}`;
  const off = (reason: string, fix: string): undefined => read.refuse(`No ${signal} are exported: ${reason}.`, fix);

  const exporterVariable = `OTEL_${signal.toUpperCase()}_EXPORTER`;
  const exporter = read.text(exporterVariable) ?? "otlp";
  if (!(otel[signal] ?? exporter !== "none")) return undefined;
  if (!otel[signal] && exporter !== "otlp") return off(`${exporterVariable} is "${exporter}"`, 'Set it to "otlp".');

  const protocol = otel.protocol ?? read.text(`${own}_PROTOCOL`) ?? read.text(`${shared}_PROTOCOL`) ?? "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json") {
    return off(
      `Chela does not speak the protocol "${protocol}"`,
      'Set diagnostics.otel.protocol to "http/protobuf", and use the collector\'s HTTP port, usually 4318.',
    );
  }

  const url = urlOf(
    otel[`${signal}Endpoint`] || read.text(`${own}_ENDPOINT`),
    otel.endpoint || read.text(`${shared}_ENDPOINT`) || "http://localhost:4318",
    signal,
  );
  if (!url) return off("the endpoint is not an http or https URL", "Correct diagnostics.otel.endpoint.");

  const headers = { ...read.pairs(`${shared}_HEADERS`), ...read.pairs(`${own}_HEADERS`), ...otel.headers };
  const { variable, usual } = INTERVALS[signal];
  return {
    url,
    protocol,
    headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    intervalMs: Math.max(SHORTEST_INTERVAL_MS, otel.flushIntervalMs ?? read.number(variable, 1, DAY_MS) ?? usual),
    timeoutMs: read.number(`${own}_TIMEOUT`, 1, DAY_MS) ?? read.number(`${shared}_TIMEOUT`, 1, DAY_MS) ?? 10_000,
  };
};

const sampleRateOf = (read: Reader): number | undefined => {
  const sampler = (read.text("OTEL_TRACES_SAMPLER") ?? "always_on").toLowerCase().replace(/^parentbased_/, "");
  if (sampler === "always_on") return 1;
  if (sampler === "always_off") return 0;
  if (sampler === "traceidratio") return read.number("OTEL_TRACES_SAMPLER_ARG", 0, 1);
  return read.refuse(`Chela has no sampler "${sampler}", and keeps every trace.`, "Set diagnostics.otel.sampleRate.");
};

/** Nothing, unless the config turns export on: variables alone may be meant for the application. */
export const planExport = (
  diagnostics: { readonly enabled?: boolean; readonly otel?: OtelSettings } | undefined,
  variables: Variables,
): ExportPlan | undefined => {
  const read = new Reader(variables);
  const otel = diagnostics?.otel;
  if (!otel?.enabled || diagnostics?.enabled === false) return undefined;
  if (read.text("OTEL_SDK_DISABLED")?.toLowerCase() === "true") return undefined;

  if (otel.logs) {
    read.refuse("Chela does not export logs by OTLP.", "Remove diagnostics.otel.logs, and collect logging.file.");
  }
  if (otel.captureContent) {
    read.refuse("Chela puts no arguments or results in spans.", "Remove diagnostics.otel.captureContent.");
  }
  const unread = Object.keys(variables).filter(
    (name) => /^OTEL_/.test(name) && read.text(name) && !HONOURED.test(name),
  );
  if (unread.length > 0) {
    read.refuse(`Chela's export does not act on ${unread.join(", ")}.`, "Unset what no other program needs.");
  }

  const attributes = read.pairs("OTEL_RESOURCE_ATTRIBUTES");
  const serviceName = otel.serviceName || read.text("OTEL_SERVICE_NAME") || attributes?.["service.name"] || "chela";
  return {
    traces: destinationOf("traces", otel, read),
    metrics: destinationOf("metrics", otel, read),
    resource: { ...attributes, "service.name": serviceName },
    sampleRate: otel.sampleRate ?? sampleRateOf(read) ?? 1,
    problems: read.problems,
  };
};
