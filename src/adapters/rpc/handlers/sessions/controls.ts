import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { boundedJsonIssue } from "../../../../domain/bounded-json.js";
import type { SessionDiscussionInfo } from "../../../../domain/contract/sessions.js";
import type { JsonValue, OperatorScope } from "../../../../domain/contract/values.js";
import { definedFields, formatIssues, type Issue, mapStrings } from "../../../../domain/data.js";
import { GatewayError } from "../../../../domain/errors.js";
import { holdsScope } from "../../../../domain/gateway/events.js";
import { labelOf } from "../../../../domain/registrations/judge.js";
import { registered } from "../../../../domain/registrations/registry.js";
import type { Registration } from "../../../../domain/registrations/row.js";
import { type ActionResult, actionResultShape } from "../../../../domain/sessions/action-result.js";
import { anything, object, oneOf, optional, string } from "../../../../domain/shape.js";
import { sessionFor } from "../../../../domain/turns/request.js";
import { sandboxOf } from "../../../../domain/ui/settings.js";
import { maySee } from "../../../../domain/ui/tabs.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { Reporter } from "../../../../services/host/reporter.js";
import { Schemas, type Validator } from "../../../../services/ports/schemas.js";
import { Discussions } from "../../../../services/sessions/discussions.js";
import { makeTabList } from "../../../http/tab-list.js";
import type { Descriptor, ListedAction, SessionPluginOperations } from "../../groups/session-plugins.js";
import type { Handlers } from "../../handler.js";
import { invalidRequest, missingScope } from "../../refusals.js";
import { makeAsker } from "./ask-plugin.js";

type All = Handlers<typeof SessionPluginOperations>;

export type Controls = Omit<All, `sessions.catalog.${string}`>;

const ACTION_SECONDS = 600;
const DISCUSSION_SECONDS = 60;

const discussionShape = object({
  state: oneOf("none", "available", "open"),
  embedUrl: optional(string),
  openUrl: optional(string),
});

const descriptorOf = ({ owner, names: [id = ""], args: [given] }: Registration<"registerControlUiDescriptor">) => {
  const { label = given.name, surface = "session", description, placement, requiredScopes } = given;
  const { icon, group, order, path } = given;
  const schema = boundedJsonIssue(given.schema) ? undefined : given.schema;
  const stated = definedFields({ label, description, placement, schema, requiredScopes, icon, group, order, path });
  return { pluginId: owner.id, pluginName: owner.name, id, surface, ...stated } satisfies Descriptor;
};

const scopesOf = (action: Registration<"registerSessionAction"> | undefined): ReadonlyArray<OperatorScope> =>
  action?.args[0].requiredScopes?.length ? action.args[0].requiredScopes : ["operator.write"];

const listedAction = (action: Registration<"registerSessionAction">): ListedAction => {
  const [{ description, schema }] = action.args;
  return {
    pluginId: action.owner.id,
    id: action.names[0] ?? "",
    ...(typeof description === "string" && { description }),
    // A schema that cannot be sent still needs a payload, which the form then takes as JSON.
    ...(schema !== undefined && { schema: boundedJsonIssue(schema) ? {} : schema }),
    requiredScopes: scopesOf(action),
  };
};

const badPayload = (issues: ReadonlyArray<Issue>) =>
  invalidRequest(`${formatIssues(issues.slice(0, 10), ["payload"])}.`, "Correct the payload.");

/** Session actions, UI descriptors and discussions. */
export const controlHandlers = Effect.gen(function* () {
  const config = yield* HostConfig;
  const discussions = yield* Discussions;
  const reporter = yield* Reporter;
  const schemas = yield* Schemas;
  const { serving, ask } = yield* makeAsker;
  const tabsFor = yield* makeTabList;
  const validators = new WeakMap<Registration, Validator>();

  const checkPayload = Effect.fnUntraced(function* (action: Registration<"registerSessionAction">, payload: unknown) {
    const issue = payload === undefined ? undefined : boundedJsonIssue(payload);
    if (issue) return yield* badPayload([issue]);
    const [{ schema }] = action.args;
    if (schema === undefined) return;
    const fix = `Mend the plugin "${action.owner.id}".`;
    const validator =
      validators.get(action) ??
      (yield* Effect.mapError(
        schemas.compile(schema, "parameters"),
        (why) => new GatewayError({ code: "method_failed", message: `The action's schema is unusable: ${why}`, fix }),
      ));
    validators.set(action, validator);
    yield* Either.mapLeft(validator.check(payload), badPayload);
  });

  const discuss = (step: "info" | "open"): Controls["session.discussion.info"] =>
    Effect.fnUntraced(function* (request) {
      const session = yield* sessionFor(config.roster, request);
      const owners = [...(yield* serving).outcomes.values()].flatMap((one) =>
        one.status === "loaded" ? one.owner : [],
      );
      for (const [generation, provider] of discussions.all()) {
        const owner = owners.find((candidate) => candidate.generation === generation);
        if (!owner) continue;
        const call = () => provider[step](session);
        return yield* ask<SessionDiscussionInfo>(
          owner,
          `discussion ${step}()`,
          DISCUSSION_SECONDS,
          discussionShape,
          call,
        );
      }
      return { state: "none" } as const;
    });

  const handlers: Controls = {
    "plugins.sessionAction": Effect.fnUntraced(function* (request, { connId, connect: { scopes } }) {
      const [pluginId, actionId] = [request.pluginId.trim(), request.actionId.trim()];
      const action = registered((yield* serving).registry, "registerSessionAction").find(
        ({ owner, names }) => owner.id === pluginId && names.includes(actionId),
      );
      const lacking = scopesOf(action).find((scope) => !holdsScope(scopes, scope));
      if (lacking) return yield* missingScope(lacking);
      if (!action) {
        const message = `unknown plugin session action: ${pluginId}/${actionId}`;
        return yield* new GatewayError({ code: "method_not_found", message, fix: "See `chela plugins doctor`." });
      }
      yield* checkPayload(action, request.payload);
      const context = {
        ...request,
        ...(request.sessionKey !== undefined && (yield* sessionFor(config.roster, request))),
        pluginId,
        actionId,
        client: { connId, scopes: [...scopes] },
      } as typeof request & { payload?: JsonValue };
      const label = labelOf(action.method, action.names);
      const answer = yield* ask(action.owner, label, ACTION_SECONDS, anything, (signal) =>
        action.args[0].handler({ ...context, signal }),
      );
      const issue = actionResultShape(answer);
      if (issue) {
        const message = `invalid plugin session action result: ${formatIssues([issue])}`;
        return yield* invalidRequest(message, `Mend the plugin "${pluginId}".`);
      }
      const result = { ok: true, ...(answer as object) } as ActionResult;
      return mapStrings(result, result.ok ? reporter.maskKnown : reporter.redact);
    }),
    "plugins.uiDescriptors": (_request, { connect: { scopes } }) =>
      Effect.map(serving, ({ registry }) => ({
        ok: true,
        descriptors: registered(registry, "registerControlUiDescriptor")
          .filter(({ args }) => maySee(scopes, args[0]))
          .map(descriptorOf),
        sessionActions: registered(registry, "registerSessionAction").map(listedAction),
        controlUiTabs: tabsFor(scopes).map(({ tab }) => tab),
        tabSandbox: sandboxOf(config.settings.gateway?.controlUi),
      })),
    "session.discussion.info": discuss("info"),
    "session.discussion.open": discuss("open"),
  };
  return handlers;
});
