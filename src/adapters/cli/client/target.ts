import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { withoutQuery } from "../../../domain/gateway/paths.js";
import { exposesSecret, planTarget } from "../../../domain/gateway/target.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { Reporter } from "../../../services/host/reporter.js";
import { Environment } from "../../../services/ports/environment.js";
import { resolveSecret } from "../../http/gatekeeper.js";
import { configuredFiles } from "../../http/tls.js";
import { catalogHost } from "../../presets/cli.js";
import { CliError, misuse } from "../command-line.js";
import { type Invocation, logWithoutDiagnostics, runOn } from "../invocation.js";
import type { ClientFlags } from "./options.js";

export interface Target {
  /** Its query may hold a proxy's secret, and is never shown. */
  readonly url: string;
  /** It is the config's own listener. */
  readonly isOwn: boolean;
  readonly secret: string | undefined;
  /** The one certificate to trust. Without it, the system's authorities are. */
  readonly fingerprint: string | undefined;
}

/** A gateway on this machine is trusted if it shows the certificate that the config gives it, whoever signed that. */
const ownFingerprint: Effect.Effect<string | undefined, never, Environment | HostConfig> = Effect.map(
  configuredFiles,
  ({ cert }) => Either.getOrUndefined(Either.try(() => new X509Certificate(readFileSync(cert)).fingerprint256)),
);

/** For a command that has a host of its own. */
export const locateTarget = (flags: ClientFlags, planFor: typeof planTarget = planTarget) =>
  Effect.gen(function* () {
    const { settings } = yield* HostConfig;
    const planned = planFor(settings, flags, (yield* Environment).variables);
    const plan = yield* Either.mapLeft(planned, (problem) => new CliError(problem));
    const { url, secret, source } = plan;
    const configured = source === "remote" ? settings.gateway?.remote?.tlsFingerprint : undefined;
    const own = source === "local" && url.startsWith("wss:") ? yield* ownFingerprint : undefined;
    const fingerprint = flags.tlsFingerprint ?? configured ?? own;
    const shown = withoutQuery(url);
    if (flags.expectUrl !== undefined && flags.expectUrl !== url)
      return yield* misuse(`The gateway's address is ${shown}, and not the one expected.`, "Correct --expect-url.");
    if (fingerprint !== undefined && !/^wss:/i.test(url))
      return yield* misuse(`A TLS fingerprint is set, but ${shown} has no TLS.`, "Use a wss:// address.");
    if (exposesSecret(plan)) {
      const message = `The gateway's secret goes to ${shown} unencrypted. Use wss://, or a tunnel to a loopback port.`;
      (yield* Reporter).log({ level: "warn", source: "gateway", message });
    }
    return { url, isOwn: source === "local", secret: secret && (yield* resolveSecret(secret)), fingerprint };
  });

export const findTarget = async ({ options }: Invocation, flags: ClientFlags): Promise<Target> => {
  // With an address, nothing is taken from the config, so a broken one is not in the way.
  const config = flags.url === undefined ? options.config : {};
  return runOn(catalogHost({ config, log: logWithoutDiagnostics }), locateTarget(flags));
};
