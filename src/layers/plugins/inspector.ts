import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { engineDiagnostics } from "../../domain/context/slot.js";
import { about, diagnosticSet } from "../../domain/diagnostics/diagnostic.js";
import { declaredServers } from "../../domain/mcp/declared.js";
import { mismatchesIn, routingOf } from "../../domain/mcp/routes.js";
import { absentRequired } from "../../domain/plugins/catalog.js";
import { registered } from "../../domain/registrations/registry.js";
import { type Snapshot, withOutcome } from "../../domain/registrations/snapshot.js";
import { reportOn, type ToolEntry } from "../../domain/reports/plugin-report.js";
import { toolFilter } from "../../domain/tools/policy.js";
import { isAboutTab, placeTabs } from "../../domain/ui/tabs.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Inspector } from "../../services/plugins/inspector.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Schemas } from "../../services/ports/schemas.js";
import { type SurveyNeeds, surveySkills } from "../prompts/skill-survey.js";
import { toolContext } from "../tools/tool-context.js";
import { compileToolSchemas } from "../tools/tool-schemas.js";
import { type BuiltTool, Toolbox } from "../tools/toolbox.js";

/** One entry per `registerTool` call. A factory that gave nothing this time keeps the names that it announced. */
const toolEntries = (
  { registry }: Snapshot,
  built: ReadonlyArray<BuiltTool>,
  pluginId: string,
): ReadonlyArray<ToolEntry> =>
  registered(registry, "registerTool")
    .filter(({ owner }) => owner.id === pluginId)
    .map((source) => {
      const own = built.filter((tool) => tool.source === source);
      const optional = source.args[1]?.optional === true || own.some((tool) => tool.optional);
      return { names: [...new Set([...source.names, ...own.map(({ name }) => name)])], optional };
    });

export const inspectorLayer: Layer.Layer<
  Inspector,
  never,
  LateRoutes | PluginCatalog | Reporter | Schemas | SurveyNeeds
> = Layer.effect(
  Inspector,
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const catalog = yield* PluginCatalog;
    const lateRoutes = yield* LateRoutes;
    const { redact } = yield* Reporter;
    const schemas = yield* Schemas;

    const needs = yield* Effect.context<SurveyNeeds>();
    const survey = Effect.suspend(() => Effect.provide(surveySkills(catalog.plugins), needs));

    return {
      checkSkills: Effect.map(survey, ({ diagnostics }) => diagnostics),
      describe: (loaded, known) =>
        Effect.gen(function* () {
          const agentId = config.roster.defaultId;
          const session = { agentId, sessionKey: `agent:${agentId}:main` };
          const found = diagnosticSet();
          for (const diagnostic of [...catalog.diagnostics, ...known.filter((one) => !isAboutTab(one))])
            found.add(diagnostic);
          for (const diagnostic of placeTabs(loaded, lateRoutes.all()).diagnostics) found.add(diagnostic);
          const enabled = catalog.plugins.filter(({ enablement }) => enablement.enabled);
          const declared = declaredServers(config.settings, enabled);
          for (const diagnostic of declared.diagnostics) found.add(diagnostic);
          // A plugin that has not been tried may be the resolver that a server seems to lack.
          const isWhole = enabled.every(({ id }) => loaded.outcomes.has(id));
          for (const diagnostic of mismatchesIn(routingOf(declared.servers, loaded).routes, loaded.registry)) {
            if (isWhole || diagnostic.code !== "mcp_server_unresolved") found.add(diagnostic);
          }
          if (isWhole) engineDiagnostics(config.settings, catalog.plugins, loaded.registry).forEach(found.add);
          for (const problem of config.unenforceable) found.add({ level: "error", ...problem });
          for (const problem of absentRequired(catalog.plugins, config.settings.plugins?.entries ?? {})) {
            found.add({ level: "error", ...problem });
          }

          let snapshot = loaded;
          for (const plugin of enabled.filter(({ id }) => !loaded.outcomes.has(id))) {
            yield* Effect.catchAll(catalog.configOf(plugin), (problem) =>
              Effect.sync(() => {
                found.add(about(plugin, "error", problem));
                snapshot = withOutcome(snapshot, plugin.id, { status: "error", problem });
              }),
            );
          }

          const tools = new Toolbox(snapshot.registry, found.add).all(() =>
            toolContext(config, session, {}, () => false),
          );
          const hidden = toolFilter(config.settings, config.roster.agents.get(agentId)?.tools, false);
          for (const tool of tools) {
            yield* Effect.catchAll(compileToolSchemas(schemas, tool), (diagnostic) =>
              Effect.sync(() => found.add(diagnostic)),
            );
            const fix = hidden(tool);
            const message = "The tool policy hides it from the default agent.";
            if (fix)
              found.add(
                about(tool.owner, "warn", { code: "tool_not_found", message, fix }, `registerTool(${tool.name})`),
              );
          }

          const diagnostics = found.all().map((diagnostic) => ({ ...diagnostic, message: redact(diagnostic.message) }));
          return {
            workspaceDir: config.foldersOf(agentId).workspaceDir,
            plugins: catalog.plugins.map((plugin) =>
              reportOn(
                plugin,
                snapshot,
                toolEntries(snapshot, tools, plugin.id),
                diagnostics.filter(({ pluginId }) => pluginId === plugin.id),
              ),
            ),
            diagnostics,
          };
        }),
    };
  }),
);
