import * as Effect from "effect/Effect";
import type { CliConfig } from "../../../domain/agent-runtimes/cli-config.js";
import type { CliBackendPlugin } from "../../../domain/contract/agent-runtimes.js";
import type { Awaitable } from "../../../domain/contract/values.js";
import { formatPath } from "../../../domain/data.js";
import { ModelError, type ModelRef } from "../../../domain/models/model.js";
import type { Owner } from "../../../domain/plugins/owner.js";
import { plainLine } from "../../../domain/text.js";
import { shorten } from "../../../domain/turns/context.js";
import type { RuntimeStep } from "../../../services/turns/agent-runtimes.js";
import { callInto, type Parts } from "../parts.js";
import { sentence } from "../runtime.js";

/** A CLI backend, for one model of one agent. One that the config alone defines has no owner, and an empty `plugin`. */
export interface Backend {
  readonly id: string;
  readonly label: string;
  readonly agentId: string;
  readonly ref: ModelRef;
  readonly owner: Owner | undefined;
  readonly plugin: Partial<CliBackendPlugin>;
  readonly config: CliConfig;
  readonly contextTokenBudget: number;
  readonly redact: (text: string) => string;
}

const HOOK_MS = 60_000;
const LONGEST_MESSAGE = 1_000;

/** `$` stands for the backend's place in the config. */
const FIXES = {
  cli_backend_invalid: "Mend $, or the model's name.",
  cli_backend_not_started: 'Install it, or set $.command to its full path. A very long prompt needs the input "stdin".',
  cli_backend_failed: "Run the program by hand, to see that it works and is signed in, and check $.args and output.",
  cli_backend_stalled: "See that it asks no question, or raise $.reliability.watchdog.",
  cli_backend_output_limit: "Raise $.reliability.outputLimits.",
  runtime_cannot_restrict:
    'Use another model for such runs, or a backend whose nativeToolMode is "none" or "selectable".',
};

/** Secrets are masked before the text is cut, since half of one would not be recognised. */
export const failure = ({ id, label, redact }: Backend, code: keyof typeof FIXES, what: string): ModelError =>
  new ModelError({
    code,
    message: sentence(plainLine(shorten(redact(`${label} ${what}`), LONGEST_MESSAGE))),
    fix: FIXES[code].replaceAll("$", () => formatPath(["agents", "defaults", "cliBackends", id])),
  });

/** Calls one of the plugin's hooks. */
export const ask = <A>(
  parts: Parts,
  { id, owner }: Backend,
  hook: string,
  body: (signal: AbortSignal) => Awaitable<A>,
): RuntimeStep<A | undefined> =>
  owner ? callInto(parts, owner, { what: `${id}'s ${hook}`, timeoutMs: HOOK_MS }, body) : Effect.succeed(undefined);
