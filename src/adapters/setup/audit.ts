import * as Clock from "effect/Clock";
import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { type GatewayOptions, planListener } from "../../domain/config/listener.js";
import { asSecretRef } from "../../domain/config/secret-ref.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { copyData, formatIssues, mapStrings } from "../../domain/data.js";
import { locatedMessage } from "../../domain/diagnostics/diagnostic.js";
import { registered } from "../../domain/registrations/registry.js";
import type { Registration } from "../../domain/registrations/row.js";
import { configFindings } from "../../domain/setup/config-checks.js";
import { auditReport, type Finding, findingsShape } from "../../domain/setup/findings.js";
import { permissionFindings } from "../../domain/setup/permission-checks.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { SetupPass } from "../../services/host/setup-pass.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Environment } from "../../services/ports/environment.js";
import { Secrets } from "../../services/ports/secrets.js";
import type { StrayFaults } from "../cli/stray-faults.js";
import { loadPlugins } from "./load-plugins.js";
import { guardedPaths } from "./permissions.js";

const COLLECTOR_TIMEOUT_MS = 30_000;

export interface AuditRequest extends Pick<GatewayOptions, "auth" | "token" | "password"> {
  /** Whether plugins' code may run. */
  readonly plugins: boolean;
}

/** A check that could not be made must not read as one that passed. */
const unchecked = (pluginId: string, detail: string): Finding => ({
  checkId: `plugins.${pluginId}.security_audit_failed`,
  severity: "warn",
  title: `The plugin "${pluginId}" could not make its own checks`,
  detail,
  remediation: "Mend the plugin, or disable it.",
});

const collect = (
  { owner, args: [collector] }: Registration<"registerSecurityAuditCollector">,
  source: OpenClawConfig,
) =>
  Effect.gen(function* () {
    const { variables, stateDir } = yield* Environment;
    const config = yield* HostConfig;
    const context = {
      config: copyData(config.current()),
      sourceConfig: copyData(source),
      env: { ...variables },
      stateDir,
      configPath: config.file ?? "",
    };
    const ask = async (): Promise<ReadonlyArray<Finding>> => {
      const findings = await owner.enter(() => collector(context));
      const issue = findingsShape(findings);
      if (issue) throw new TypeError(formatIssues([issue], ["findings"]));
      return findings.map(({ checkId, severity, title, detail, remediation }) => ({
        checkId,
        severity,
        title,
        detail,
        remediation,
      }));
    };
    return yield* Effect.tryPromise({ try: ask, catch: (thrown) => locatedMessage(owner.explain(thrown)) }).pipe(
      Effect.timeoutFail({
        duration: COLLECTOR_TIMEOUT_MS,
        onTimeout: () => `A collector did not answer in ${COLLECTOR_TIMEOUT_MS / 1000} s.`,
      }),
      Effect.catchAll((detail) => Effect.succeed([unchecked(owner.id, detail)])),
    );
  });

const pluginFindings = (strays: StrayFaults, source: OpenClawConfig) =>
  Effect.gen(function* () {
    // An entry's `securityAuditCollectors` count in `full` alone. A snapshot starts no service.
    const { registry, outcomes } = yield* loadPlugins("full", strays);
    const collectors = registered(registry, "registerSecurityAuditCollector");
    const collected = yield* Effect.forEach(collectors, (each) => collect(each, source), { concurrency: "unbounded" });
    const failed = [...outcomes].flatMap(([id, outcome]) =>
      outcome.status === "error" ? unchecked(id, locatedMessage(outcome.problem)) : [],
    );
    return [...collected.flat(), ...failed];
  });

/** A secret that cannot be resolved here may well be where the gateway runs, so that is no finding. */
const resolvedListener = (request: AuditRequest) =>
  Effect.gen(function* () {
    const { settings } = yield* HostConfig;
    const listener = planListener(settings, request, (yield* Environment).variables);
    const secret = Either.getOrUndefined(listener)?.secret;
    const ref = asSecretRef(secret?.value);
    if (!secret || !ref) return { listener, secretDiagnostics: [] };
    const { conceal } = yield* Reporter;
    return yield* Effect.match(Effect.tap((yield* Secrets).resolve(ref, settings.secrets), conceal), {
      onSuccess: (value) => ({
        listener: Either.map(listener, (plan) => ({ ...plan, secret: { kind: secret.kind, value } })),
        secretDiagnostics: [],
      }),
      onFailure: ({ message }) => ({ listener, secretDiagnostics: [`gateway.auth.${secret.kind}: ${message}`] }),
    });
  });

/** The host's checks and the plugins' own. It connects to nothing. */
export const audit = (request: AuditRequest, strays: StrayFaults) =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const { redact, conceal } = yield* Reporter;
    for (const secret of [request.token, request.password]) if (secret) conceal(secret);
    const source = config.revision.value;
    if (request.plugins) yield* (yield* SetupPass).apply;
    const { settings } = config;
    const { plugins } = yield* PluginCatalog;
    const { listener, secretDiagnostics } = yield* resolvedListener(request);
    const findings = [
      ...configFindings({ settings, plugins, listener, variables: (yield* Environment).variables }),
      ...(yield* guardedPaths).flatMap(permissionFindings),
      // The host's own findings quote no secret, and a weak one such as "password" would blot out their words.
      ...(request.plugins ? mapStrings(yield* pluginFindings(strays, source), redact) : []),
    ];
    const suppressions = settings.security?.audit?.suppressions ?? [];
    return { report: auditReport(findings, suppressions, yield* Clock.currentTimeMillis), secretDiagnostics };
  });
