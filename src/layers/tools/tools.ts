import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { resolveSession, type Session } from "../../domain/config/agents.js";
import type { Settings } from "../../domain/config/settings.js";
import type { AgentToolResult } from "../../domain/contract/tools.js";
import { formatIssues } from "../../domain/data.js";
import { InvalidToolCall, type ToolError } from "../../domain/errors.js";
import { perRegistry, type Registry, registered } from "../../domain/registrations/registry.js";
import type { Caller, CallOptions, HiddenTool, ToolInfo } from "../../domain/tools/call.js";
import { type ToolFilter, toolFilter } from "../../domain/tools/policy.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import type { McpConnections } from "../../services/mcp/mcp-connections.js";
import { Nodes } from "../../services/nodes/nodes.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Tools } from "../../services/plugins/tools.js";
import { Schemas } from "../../services/ports/schemas.js";
import { Tenancy } from "../bridge/plugin-call.js";
import type { CallTrace } from "./call-trace.js";
import { type ExecuteNeeds, makeExecute } from "./execute.js";
import { blockedByFailure, notFound, unknownTool } from "./failures.js";
import { makeMcpTools } from "./mcp-tools.js";
import { hiddenAsPublished, nodeTool } from "./node-tools.js";
import { makeOfferedTools, type ToolOrFix } from "./offered-tools.js";
import { hookContext, toolContext } from "./tool-context.js";
import { CompiledSchemas, type ToolSchemas } from "./tool-schemas.js";
import { type BuiltTool, Toolbox } from "./toolbox.js";

/** A symbol, so that no caller's options can hold one. */
const TRACE = Symbol("trace");

type Options = CallOptions & { readonly [TRACE]?: CallTrace };

const hiddenBy = ({ name, pluginId }: Omit<HiddenTool, "fix">, fix: string | undefined): ReadonlyArray<HiddenTool> =>
  fix ? [{ name, pluginId, fix }] : [];

const describe = (registry: Registry, built: BuiltTool, { parameters, output }: ToolSchemas): ToolInfo => {
  const { name, tool, owner, pluginId, optional } = built;
  const metadata = registered(registry, "registerToolMetadata").find(
    (entry) => entry.owner === owner && entry.names.includes(name),
  )?.args[0];
  return {
    name,
    label: metadata?.displayName ?? tool.label ?? name,
    description: metadata?.description ?? tool.description ?? "",
    parameters: parameters.jsonSchema,
    ...(output && { outputSchema: output.jsonSchema }),
    pluginId,
    optional,
    ...(metadata?.risk && { risk: metadata.risk }),
    ...(metadata?.tags && { tags: metadata.tags }),
  };
};

export const toolsLayer: Layer.Layer<
  Tools,
  never,
  | Effect.Effect.Context<typeof makeOfferedTools>
  | ExecuteNeeds
  | Schemas
  | HostConfig
  | McpConnections
  | Nodes
  | Plugins
> = Layer.effect(
  Tools,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const nodes = yield* Nodes;
    const plugins = yield* Plugins;
    const { report, redact } = yield* Reporter;
    const schemas = new CompiledSchemas(yield* Schemas);
    const offers = yield* makeOfferedTools;
    const execute = yield* makeExecute(schemas);
    const mcpTools = yield* makeMcpTools;
    const toolboxOf = perRegistry((registry) => new Toolbox(registry, report));

    const filtersOf = new WeakMap<Settings, Map<string, ToolFilter>>();
    const filterFor = ({ agentId }: Session, { overGateway = false }: Caller): ToolFilter => {
      const filters = filtersOf.get(config.settings) ?? new Map<string, ToolFilter>();
      filtersOf.set(config.settings, filters);
      const agent = config.roster.agents.get(agentId);
      const key = `${overGateway} ${agent ? agentId : ""}`;
      const filter = filters.get(key) ?? toolFilter(config.settings, agent?.tools, overGateway);
      filters.set(key, filter);
      return filter;
    };

    const sessionOf = (caller: Caller, toolName: string): Either.Either<Session, InvalidToolCall> =>
      Either.mapLeft(resolveSession(config.roster, caller), (issue) => {
        const message = `${formatIssues([issue])}.`;
        return new InvalidToolCall({
          code: "request_invalid",
          message,
          fix: "Name one of the config's agents.",
          toolName,
          issues: [issue],
        });
      });

    /** A tool that the policy hides is not made, so its providers are not loaded. */
    const ownTools = (session: Session, caller: Caller, hidden: ToolFilter): Effect.Effect<ReadonlyArray<BuiltTool>> =>
      Effect.map(
        Effect.all(
          [...offers]
            .filter(([name]) => !hidden({ name, pluginId: undefined, optional: false }))
            .map(([, { make }]) => make(session, caller)),
        ),
        (made) => made.filter((tool) => typeof tool !== "string"),
      );

    /** Asks the host's own offer or an MCP server, if the name is theirs to answer. Both take time, unlike the registry. */
    const ask = (
      name: string,
      isRegistered: boolean,
      session: Session,
      caller: Caller,
    ): Effect.Effect<ToolOrFix, ToolError> | undefined => {
      const offer = offers.get(name);
      if (offer && (offer.keepsName || !(isRegistered || nodes.tools().some((tool) => tool.name === name)))) {
        const fix = filterFor(session, caller)({ name, pluginId: undefined, optional: false });
        return fix ? notFound(name, fix) : offer.make(session, caller);
      }
      if (isRegistered || !mcpTools.mayOffer(name)) return undefined;
      return mcpTools.find(name, session, caller, filterFor(session, caller));
    };

    /**
     * The generation is held in the same step in which the tool is found, so no reload can come between. So whatever has
     * to wait starts again: after a hand-over from nothing, and after `ask`, which is done once, with its `answer`.
     */
    const call = (
      name: string,
      args: unknown,
      options: Options,
      restore: <A, E>(work: Effect.Effect<A, E>) => Effect.Effect<A, E>,
      answer?: ToolOrFix,
    ): Effect.Effect<AgentToolResult, ToolError> => {
      const resolved = sessionOf(options, name);
      if (Either.isLeft(resolved)) return resolved.left;
      const session = resolved.right;
      const toolbox = toolboxOf(plugins.current().registry);
      let current = true;
      const built =
        typeof answer === "object"
          ? answer
          : toolbox.find(name, () => toolContext(config, session, options, () => current));
      const handover = plugins.handover(built?.owner.id);
      if (handover) return restore(Effect.flatMap(handover, () => start(name, args, options)));
      const asking = answer === undefined && ask(name, built !== undefined, session, options);
      if (asking) return restore(Effect.flatMap(asking, (given) => start(name, args, options, given)));
      const ofNode = built ? undefined : nodes.tools().find((tool) => tool.name === name);
      if (ofNode) {
        const fix = hiddenAsPublished(ofNode, filterFor(session, options));
        return fix ? notFound(name, fix) : call(name, args, options, restore, nodeTool(ofNode, session, options));
      }
      if (built?.name !== name) {
        if (typeof answer === "string") return notFound(name, answer);
        return unknownTool(name, built ? [built.name] : toolbox.knownNames());
      }
      const hiddenFix = filterFor(session, options)(built);
      if (hiddenFix) return notFound(name, hiddenFix);

      const context = hookContext(name, session, options);
      const tenancy = new Tenancy();
      const work = execute({ built, context, options, tenancy, trace: options[TRACE] }, args);
      const release = activity.hold("part", built.owner.generation, tenancy.cut);
      const end = (): void => {
        release();
        current = false;
      };
      return Effect.ensuring(restore(work), Effect.sync(end));
    };

    /** Guards may have been reloaded while `answer` was awaited, so the plugins are made ready only now. */
    const start = (
      name: string,
      args: unknown,
      options: Options,
      answer?: ToolOrFix,
    ): Effect.Effect<AgentToolResult, ToolError> =>
      Effect.matchEffect(plugins.ensure({ for: "tool-call", toolName: name }), {
        onSuccess: () => Effect.uninterruptibleMask((restore) => call(name, args, options, restore, answer)),
        onFailure: (error) => Effect.fail(error._tag === "HostUnavailable" ? error : blockedByFailure(name, error)),
      });

    /** The tools that the caller may call, and the way to learn of those that it may not. */
    const survey = Effect.fnUntraced(function* (caller: Caller) {
      const session = yield* sessionOf(caller, "");
      yield* plugins.ensure({ for: "tool-list" });
      const hidden = filterFor(session, caller);
      const ofServers = yield* mcpTools.all(session, caller, hidden);
      const published = nodes.tools().filter((tool) => !mcpTools.mayOffer(tool.name));
      const ofNodes = published
        .filter((tool) => !hiddenAsPublished(tool, hidden))
        .map((tool) => nodeTool(tool, session, caller));
      const own = yield* ownTools(session, caller, hidden);
      const { registry } = plugins.current();
      const others = toolboxOf(registry).all(
        () => toolContext(config, session, caller, () => false),
        own.filter(({ name }) => offers.get(name)?.keepsName),
        [...ofServers, ...ofNodes],
      );
      const taken = new Set(others.map(({ name }) => name.toLowerCase()));
      const offered = [...others, ...own.filter(({ name }) => !taken.has(name))].filter((tool) => !hidden(tool));
      const listed: ToolInfo[] = [];
      const unusable: HiddenTool[] = [];
      for (const tool of offered) {
        const compiled = schemas.known(tool) ?? (yield* Effect.merge(schemas.compile(tool)));
        if ("parameters" in compiled) listed.push(describe(registry, tool, compiled));
        else {
          report(compiled);
          unusable.push(...hiddenBy(tool, redact(`${compiled.message} ${compiled.fix}`)));
        }
      }
      const leftOut = (): ReadonlyArray<HiddenTool> => [
        ...unusable,
        ...[...others, ...mcpTools.servers()].flatMap((tool) => hiddenBy(tool, hidden(tool))),
        ...published.flatMap((tool) =>
          hiddenBy({ ...tool.descriptor, name: tool.name }, hiddenAsPublished(tool, hidden)),
        ),
      ];
      return { listed, leftOut };
    });

    return {
      list: (caller = {}) => activity.admit(Effect.map(survey(caller), ({ listed }) => listed)),
      survey: (caller) =>
        activity.admit(Effect.map(survey(caller), ({ listed, leftOut }) => ({ listed, hidden: leftOut() }))),
      invoke: (name, args, options = {}) => activity.admit(start(name, args, options)),
      explain: (name, args, options = {}) =>
        activity.admit(
          Effect.flatMap(
            Effect.promise(() => import("./call-trace.js")),
            ({ explainCall }) =>
              explainCall(name, options, plugins, redact, (trace) => start(name, args, { ...options, [TRACE]: trace })),
          ),
        ),
    };
  }),
);
