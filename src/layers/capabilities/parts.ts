import * as Effect from "effect/Effect";
import { badInput, type CapabilityError } from "../../domain/capabilities/attempts.js";
import type { Ask } from "../../domain/capabilities/family.js";
import type { Open } from "../../domain/contract/values.js";
import { formatIssues } from "../../domain/data.js";
import { between, object, optional, type Shape, text } from "../../domain/shape.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";
import { MediaAccess } from "../../services/ports/media-access.js";
import { makeEngine } from "./engine.js";

/** What the work of every family stands on. */
export const makeParts = Effect.gen(function* () {
  const config = yield* HostConfig;
  const { stateDir, variables: env } = yield* Environment;
  const { open } = yield* MediaAccess;
  return {
    config,
    engine: yield* makeEngine,
    files: yield* open({ stateDir, env, configFile: config.file, config: config.current }),
    reporter: yield* Reporter,
    clock: yield* Effect.clock,
    foldersOf: (agentId = config.roster.defaultId) => config.foldersOf(agentId),
  };
});

export type Parts = Effect.Effect.Success<typeof makeParts>;

/** Checks a caller's params, with the members that all calls share, and reads those. */
export const askIn = (params: Open, members: Readonly<Record<string, Shape>>): Effect.Effect<Ask, CapabilityError> => {
  const issue = object({
    cfg: optional(object()),
    agentId: optional(text),
    timeoutMs: optional(between(1, 2 ** 31 - 1)),
    ...members,
  })(params);
  return issue
    ? badInput(`${formatIssues([issue])}.`)
    : Effect.succeed({
        config: params.cfg ?? undefined,
        agentId: params.agentId ?? undefined,
        timeoutMs: params.timeoutMs ?? undefined,
      });
};
