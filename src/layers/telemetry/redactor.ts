import * as Effect from "effect/Effect";
import { secretsIn } from "../../domain/config/redaction.js";
import { passwordsIn } from "../../domain/storage/server-url.js";
import { KnownSecrets } from "../../domain/telemetry/known-secrets.js";
import { compilePattern, maskPatterns, maskShapes } from "../../domain/telemetry/secret-shapes.js";
import { HostConfig, type Revision } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";

/** Takes out known secrets, then what the config's patterns match, then what looks like a secret. */
export const makeRedactor: Effect.Effect<
  Pick<Reporter["Type"], "conceal" | "concealWhile" | "maskKnown" | "redact">,
  never,
  Environment | HostConfig
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const known = new KnownSecrets();
  let seen: Revision | undefined;
  let patterns: ReadonlyArray<RegExp> = [];

  const conceal = (secret: string): void => known.add(secret);
  const followConfig = (): void => {
    if (seen === config.revision) return;
    seen = config.revision;
    secretsIn(seen.value).forEach(conceal);
    const url = seen.settings.storage?.url;
    if (typeof url === "string") passwordsIn(url).forEach(conceal);
    patterns = (seen.settings.logging?.redactPatterns ?? []).flatMap((source) => compilePattern(source) ?? []);
  };
  const maskKnown = (text: string, mayGrow?: boolean): string => {
    followConfig();
    return known.mask(text, mayGrow);
  };

  secretsIn({ ...(yield* Environment).variables }).forEach(conceal);
  followConfig();
  return {
    conceal,
    concealWhile: (secrets) => known.hold(secrets),
    maskKnown,
    redact: (text) => maskShapes(maskPatterns(maskKnown(text), patterns)),
  };
});
