import * as Either from "effect/Either";
import { boundedJsonIssue } from "../bounded-json.js";
import { copyData, formatIssues, getIn } from "../data.js";
import type { Problem } from "../diagnostics/diagnostic.js";
import type { GatewayEvent } from "./events.js";

const SCOPES = ["operator.read", "operator.write", "operator.admin"] as const;

const refuse = (message: string, fix: string): Either.Either<never, Problem> =>
  Either.left({ code: "service_event_invalid", message, fix });

/** The event for a call of `gatewayEvents.emit`. A service can speak only under its own plugin's name. */
export const serviceEvent = (
  pluginId: string,
  name: unknown,
  payload: unknown,
  options: unknown,
): Either.Either<GatewayEvent, Problem> => {
  if (typeof name !== "string" || !/^[a-z][a-z0-9_-]*$/.test(name)) {
    return refuse("The event's name is not one lower-case segment.", "Use a letter, then letters, digits, _ and -.");
  }
  const scope = SCOPES.find((known) => known === getIn(options, ["scope"]));
  if (!scope) return refuse("The event has no valid scope.", `Pass { scope } with one of ${SCOPES.join(", ")}.`);
  const issue = boundedJsonIssue(payload);
  if (issue) return refuse(`${formatIssues([issue], ["payload"])}.`, "Send a small, plain JSON value.");
  return Either.right({ event: `plugin.${pluginId}.${name}`, payload: copyData(payload), scope });
};
