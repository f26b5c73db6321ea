import * as Either from "effect/Either";
import * as Schema from "effect/Schema";
import { childrenOf, formatIssues, getIn, isRecord, isText } from "../data.js";
import { decode, excessKeys, recordOf, Strings, section, wholeNumber } from "../decode.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import { nearest, plainLine } from "../text.js";

/** `security.installPolicy`: the operator's command that allows, questions or blocks each install. */

const KEY = "installPolicy";

const positive = wholeNumber(1, 2 ** 31 - 1);

const PolicyCommand = Schema.Struct({
  source: Schema.optional(Schema.Literal("exec")),
  command: Schema.String,
  args: Schema.optional(Strings),
  timeoutMs: Schema.optional(positive),
  noOutputTimeoutMs: Schema.optional(positive),
  maxOutputBytes: Schema.optional(positive),
  env: Schema.optional(recordOf(Schema.String)),
  passEnv: Schema.optional(Strings),
  trustedDirs: Schema.optional(Strings),
});

export type PolicyCommand = typeof PolicyCommand.Type;

const Policy = section({
  enabled: Schema.Boolean,
  targets: Schema.NonEmptyArray(Schema.Literal("skill", "plugin")),
  exec: PolicyCommand,
});

export const policyFailure = (reason: string, fix: string): Problem => ({
  code: "install_policy_failed",
  message: `The install policy gave no decision, so nothing was installed: ${reason}.`,
  fix,
});

/** The command to ask about plugins, if there is one. A misspelt key would restrict nothing, so it is refused. */
export const policyCommand = (security: unknown): Either.Either<PolicyCommand | undefined, Problem> => {
  const misspelt = childrenOf(security).find(([key]) => key !== KEY && nearest(String(key), [KEY]));
  if (misspelt) return Either.left(policyFailure(`security.${misspelt[0]} is not a setting`, `Did you mean "${KEY}"?`));
  const { [KEY]: written = {} } = isRecord(security) ? security : {};
  if (getIn(written, ["enabled"]) === false) return Either.right(undefined);
  const unknownKeys = excessKeys(Policy, written).map((path) => ({ path, message: "is not a setting" }));
  return (unknownKeys.length > 0 ? Either.left(unknownKeys) : decode(Policy, written)).pipe(
    Either.flatMap(({ enabled, targets, exec }) => {
      if (!enabled || targets?.includes("plugin") === false) return Either.right(undefined);
      return exec ? Either.right(exec) : Either.left([{ path: ["exec"], message: "is required" }]);
    }),
    Either.mapLeft((issues) => policyFailure(formatIssues(issues, ["security", KEY]), "Correct the config.")),
  );
};

interface Finding {
  readonly ruleId: string;
  readonly severity: string;
  readonly message: string;
  readonly file?: string;
  readonly line?: number;
}

export interface Verdict {
  readonly decision: "allow" | "warn" | "block";
  readonly reason: string;
  readonly findings: ReadonlyArray<Finding>;
}

const MAX_TEXT = 1_000;
const MAX_FINDINGS = 100;

export const shown = (text: string): string => plainLine(text).slice(0, MAX_TEXT);

/** The well-formed findings of a policy or a hook. */
export const readFindings = (list: unknown, redact: (text: string) => string): ReadonlyArray<Finding> =>
  (Array.isArray(list) ? list : []).filter(isRecord).flatMap(({ ruleId, severity, message, file, line }) =>
    isText(ruleId) && isText(message) && (severity === "info" || severity === "warn" || severity === "critical")
      ? [
          {
            ruleId: shown(ruleId),
            severity,
            message: shown(redact(message)),
            ...(isText(file) && { file: shown(file) }),
            ...(typeof line === "number" && Number.isFinite(line) && { line: Math.max(1, Math.floor(line)) }),
          },
        ]
      : [],
  );

export const formatFinding = ({ severity, ruleId, message, file, line }: Finding): string =>
  `${severity}: ${message} [${ruleId}]${file ? ` (${file}${line ? `:${line}` : ""})` : ""}`;

/** Reads what the command printed. The output is not quoted in an error, since it may hold anything. */
export const readVerdict = (output: string, redact: (text: string) => string): Either.Either<Verdict, Problem> => {
  const unusable = (why: string): Either.Either<never, Problem> =>
    Either.left(
      policyFailure(
        `its answer ${why}`,
        'Have it print {"protocolVersion":1,"decision":"allow"}, or "warn" or "block" with a "reason".',
      ),
    );
  const answer = Either.getOrUndefined(Either.try((): unknown => JSON.parse(output)));
  if (!isRecord(answer) || answer.protocolVersion !== 1) return unusable("does not follow protocol version 1");
  const { decision } = answer;
  if (decision !== "allow" && decision !== "warn" && decision !== "block") return unusable("has no known decision");
  const reason = isText(answer.reason) ? shown(redact(answer.reason)) : "";
  if (decision !== "allow" && !reason) return unusable("has no reason");
  const findings = readFindings(answer.findings, redact);
  // Nobody can accept a warning that they were shown only a part of.
  if (decision === "warn" && findings.length > MAX_FINDINGS) return unusable(`warns of over ${MAX_FINDINGS} findings`);
  return Either.right({ decision, reason, findings: findings.slice(0, MAX_FINDINGS) });
};
