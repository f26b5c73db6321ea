import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { HookResult } from "../../domain/contract/hooks.js";
import { isText, sameData } from "../../domain/data.js";
import type { ConfigError, HookError, HostUnavailable, RequiredPluginError } from "../../domain/errors.js";
import type { Decision } from "../../domain/hooks/rule.js";
import { InstallError, type PolicyWarning } from "../../domain/installs/errors.js";
import { formatFinding, policyCommand, readFindings, readVerdict, shown } from "../../domain/installs/policy.js";
import type { HookCall, PolicyRequest } from "../../domain/installs/requests.js";
import type { FetchOptions, InstallFailure } from "../../services/host/installs.js";
import { Reporter } from "../../services/host/reporter.js";
import type { Progress } from "../../services/ports/package-store.js";
import type { Change } from "./change.js";

/** Runs the `before_install` handlers. */
export type AskPlugins = (
  call: HookCall,
  progress: Progress,
) => Effect.Effect<
  Decision<HookResult<"before_install">>,
  ConfigError | HookError | HostUnavailable | RequiredPluginError
>;

export interface GateOptions extends FetchOptions {
  readonly askPlugins: AskPlugins;
}

/** Each succeeds only if the install may go on. */
export interface Gates {
  readonly policy: (request: PolicyRequest) => Effect.Effect<void, InstallError>;
  readonly plugins: (call: HookCall) => Effect.Effect<void, InstallFailure>;
}

const blocked = (message: string, fix: string): InstallError =>
  new InstallError({ code: "install_blocked", message, fix });

export const makeGates = (
  { store, revision, progress }: Change,
  { askPlugins, acceptWarning = () => Effect.succeed(false) }: GateOptions,
): Effect.Effect<Gates, InstallError, Reporter> =>
  Effect.gen(function* () {
    const { redact } = yield* Reporter;
    const command = yield* Either.mapLeft(policyCommand(revision.value.security), InstallError.from);
    // The policy is asked at several stages, and may give one warning at each.
    const accepted: Array<Pick<PolicyWarning, "reason" | "findings">> = [];

    /** Gives whether a warning was accepted just now. */
    const consult = (request: PolicyRequest): Effect.Effect<boolean, InstallError> =>
      Effect.gen(function* () {
        if (!command) return false;
        const { targetName } = request;
        const output = yield* store.runPolicy(command, request);
        const { decision, ...said } = yield* Either.mapLeft(readVerdict(output, redact), InstallError.from);
        if (decision === "warn" && accepted.some((earlier) => sameData(earlier, said))) return false;
        for (const finding of said.findings) progress(`Install policy: ${formatFinding(finding)}`);
        if (decision === "allow") return false;
        if (decision === "block") {
          const fix = "Ask whoever keeps security.installPolicy. No flag overrules it.";
          return yield* blocked(`The install policy blocked ${targetName}: ${said.reason}`, fix);
        }
        const warning = { ...said, targetName, requestMode: request.request.mode };
        const message = `The install policy warns about ${targetName}: ${said.reason}`;
        if (!(yield* acceptWarning(warning))) {
          const fix = "If you accept that, pass --acknowledge-install-policy-warning.";
          return yield* new InstallError({ code: "install_policy_warning", message, fix, warning });
        }
        progress(`Accepted a warning about ${targetName}: ${said.reason}`);
        accepted.push(said);
        return true;
      });

    const unanswered = ({ pluginId, message, fix }: HookError | RequiredPluginError): InstallError =>
      blocked(`The plugin "${pluginId}" has a say in installs, and gave no answer. ${message}`, fix);

    return {
      // A person may take long to accept a warning, so the policy is then asked again.
      policy: (request) => Effect.flatMap(consult(request), (again) => (again ? consult(request) : Effect.void)),
      plugins: (call) =>
        Effect.gen(function* () {
          const { result, endedBy } = yield* Effect.catchTags(askPlugins(call, progress), {
            HookError: unanswered,
            RequiredPluginError: unanswered,
          });
          for (const finding of readFindings(result?.findings, redact))
            progress(`before_install: ${formatFinding(finding)}`);
          if (!result?.block) return;
          const reason = isText(result.blockReason) ? `: ${shown(redact(result.blockReason))}` : ".";
          const fix = "See that plugin's settings, or disable it.";
          return yield* blocked(`The plugin "${endedBy}" blocked ${call.event.targetName}${reason}`, fix);
        }),
    };
  });
