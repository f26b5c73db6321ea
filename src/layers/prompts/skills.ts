import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";
import { Skills } from "../../services/turns/skills.js";
import { type OwnedSkill, SKILL_CODES, type SurveyNeeds, surveySkills } from "./skill-survey.js";
import { skillTool } from "./skill-tool.js";

export const skillsLayer: Layer.Layer<Skills, never, PluginCatalog | Plugins | Reporter | SurveyNeeds> = Layer.effect(
  Skills,
  Effect.gen(function* () {
    const needs = yield* Effect.context<SurveyNeeds>();
    const config = yield* HostConfig;
    const catalog = yield* PluginCatalog;
    const plugins = yield* Plugins;
    const files = yield* PromptFiles;
    const reporter = yield* Reporter;
    /** A reload makes a new catalog. */
    const surveys = new WeakMap<ReadonlyArray<CatalogEntry>, ReadonlyArray<OwnedSkill>>();

    const survey = Effect.fnUntraced(function* (entries: ReadonlyArray<CatalogEntry>) {
      const { skills, diagnostics } = yield* Effect.provide(surveySkills(entries), needs);
      reporter.revise(({ code }) => SKILL_CODES.some((own) => own === code), diagnostics);
      surveys.set(entries, skills);
      return skills;
    });

    const offeredTo: Skills["Type"]["offeredTo"] = Effect.fnUntraced(function* (agentId) {
      const skills = surveys.get(catalog.plugins) ?? (yield* survey(catalog.plugins));
      const allowed = config.roster.agents.get(agentId)?.skills ?? config.settings.agents?.defaults?.skills;
      const { outcomes } = plugins.current();
      // A plugin that waits to be loaded has no outcome yet.
      return skills.filter(
        ({ name, pluginId }) =>
          (allowed?.includes(name) ?? true) && (outcomes.get(pluginId)?.status ?? "loaded") === "loaded",
      );
    });

    return {
      offeredTo,
      toolFor: (agentId) =>
        Effect.map(offeredTo(agentId), (skills) => (skills.length > 0 ? skillTool(skills, files) : undefined)),
    };
  }),
);
