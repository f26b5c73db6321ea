import * as Schema from "effect/Schema";
import { Strings, section, wholeNumber } from "../decode.js";
import { ChatCompletions } from "../openai/settings.js";
import { ControlUi } from "../ui/settings.js";

const duration = wholeNumber(1, Number.MAX_SAFE_INTEGER);

const headerValue = Schema.String.pipe(
  Schema.filter((value) => /^[ -~]*$/.test(value) || "must be one line of printable ASCII"),
);

/** The keys under `gateway` that say where it listens, and who may connect. */
export const listenerSettings = {
  mode: Schema.Literal("local", "remote"),
  port: wholeNumber(0, 65_535),
  bind: Schema.String,
  customBindHost: Schema.String,
  auth: section({
    mode: Schema.String,
    token: Schema.Unknown,
    password: Schema.Unknown,
    rateLimit: section({
      maxAttempts: wholeNumber(1, 10_000),
      windowMs: duration,
      lockoutMs: duration,
      exemptLoopback: Schema.Boolean,
    }),
  }),
  tls: section({
    enabled: Schema.Boolean,
    autoGenerate: Schema.Boolean,
    certPath: Schema.String,
    keyPath: Schema.String,
    caPath: Schema.String,
  }),
  trustedProxies: Strings,
  allowRealIpFallback: Schema.Boolean,
  controlUi: ControlUi,
  http: section({
    endpoints: section({ chatCompletions: ChatCompletions }),
    securityHeaders: section({ strictTransportSecurity: Schema.Union(headerValue, Schema.Literal(false)) }),
  }),
};
