import { request as requestHttp } from "node:http";
import { request as requestHttps } from "node:https";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Destination, Signal } from "../../domain/telemetry/export-plan.js";
import type { Measurement } from "../../domain/telemetry/measurement.js";
import { messageOf } from "../../domain/text.js";

export interface Exporter {
  record(measurement: Measurement): void;
  close(): Promise<void>;
}

/** How long closing waits for the collector. */
const LAST_FLUSH_MS = 1_000;
const WARN_EVERY_MS = 600_000;

/** The answers after which OTLP says to try again. */
const BUSY = [429, 502, 503, 504];

/** One signal's way to the collector. It has one request under way at most, and keeps no process alive. */
export class Channel {
  readonly json: boolean;
  closing = false;
  private readonly givenUp = new AbortController();
  private send: () => Promise<void> = async () => {};
  private sending: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private warnedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly signal: Signal,
    private readonly destination: Destination,
    private readonly warn: (problem: Problem) => void,
  ) {
    this.json = destination.protocol === "http/json";
  }

  /** `send` runs at each interval, and once more at closing. */
  start(send: () => Promise<void>): void {
    this.send = send;
    this.timer = setInterval(() => this.flush(), this.destination.intervalMs).unref();
  }

  flush(): Promise<void> {
    this.sending ??= this.send()
      .catch((thrown: unknown) => this.complain(messageOf(thrown)))
      .finally(() => {
        this.sending = undefined;
      });
    return this.sending;
  }

  async close(): Promise<void> {
    this.closing = true;
    clearInterval(this.timer);
    const deadline = setTimeout(() => this.givenUp.abort(), LAST_FLUSH_MS);
    await this.sending;
    if (!this.givenUp.signal.aborted) await this.flush();
    clearTimeout(deadline);
    this.givenUp.abort();
  }

  /** Whether the body is done with: taken, or refused for good. */
  async post(body: Uint8Array | undefined): Promise<boolean> {
    try {
      const status = await this.request(body);
      if (status >= 300) this.complain(`it answered ${status}`);
      return !BUSY.includes(status);
    } catch (thrown) {
      const { code = messageOf(thrown) } = thrown as NodeJS.ErrnoException;
      this.complain(code === "ABORT_ERR" ? "it did not answer in time" : code);
      return false;
    }
  }

  /** An outage must not fill the log. The address is cut to its origin, since the rest may hold a key. */
  complain(reason: string, fix = "Check the collector, and diagnostics.otel's endpoint and headers."): void {
    if (performance.now() - this.warnedAt < WARN_EVERY_MS) return;
    this.warnedAt = performance.now();
    const message = `The export of ${this.signal} to ${new URL(this.destination.url).origin} failed: ${reason}.`;
    this.warn({ code: "telemetry_export_failed", message, fix });
  }

  private request(body: Uint8Array | undefined): Promise<number> {
    const { url, headers, timeoutMs } = this.destination;
    return new Promise((resolve, reject) => {
      const request = (url.startsWith("https:") ? requestHttps : requestHttp)(url, {
        method: "POST",
        headers: { ...headers, "content-type": this.json ? "application/json" : "application/x-protobuf" },
        signal: this.givenUp.signal,
      });
      const timer = setTimeout(() => request.destroy(new Error("it did not answer in time")), timeoutMs).unref();
      let status: number | undefined;
      request
        .on("socket", (socket) => socket.unref())
        .on("response", (response) => {
          status = response.resume().statusCode;
        })
        .on("error", reject)
        .on("close", () => {
          clearTimeout(timer);
          if (status === undefined) reject(new Error("it hung up"));
          else resolve(status);
        })
        .end(body);
    });
  }
}
