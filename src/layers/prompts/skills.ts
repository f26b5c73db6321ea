import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import { getIn } from "../../domain/data.js";
import { promptCodes } from "../../domain/diagnostics/codes/prompt.js";
import { about, type Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { SKILL_FILE, type Skill, skillOf, unmetNeeds } from "../../domain/prompts/skills.js";
import { Environment } from "../../services/environment.js";
import { HostConfig } from "../../services/host-config.js";
import { PluginCatalog } from "../../services/plugin-catalog.js";
import { Plugins } from "../../services/plugins.js";
import { PromptFiles } from "../../services/prompt-files.js";
import { Reporter } from "../../services/reporter.js";
import { Skills } from "../../services/skills.js";
import { skillTool } from "./skill-tool.js";

type Owned = Skill & { readonly pluginId: string };

const SKILL_CODES = ["skill_invalid", "skill_shadowed", "skill_unavailable"] as const;

export const skillsLayer: Layer.Layer<
  Skills,
  never,
  Environment | HostConfig | PluginCatalog | Plugins | PromptFiles | Reporter
> = Layer.effect(
  Skills,
  Effect.gen(function* () {
    const { variables, resolvePath } = yield* Environment;
    const config = yield* HostConfig;
    const catalog = yield* PluginCatalog;
    const plugins = yield* Plugins;
    const files = yield* PromptFiles;
    const reporter = yield* Reporter;
    /** A reload makes a new catalog. */
    const surveys = new WeakMap<ReadonlyArray<CatalogEntry>, ReadonlyArray<Owned>>();

    const survey = Effect.fnUntraced(function* (entries: ReadonlyArray<CatalogEntry>) {
      const settings = config.settings.skills;
      const machine = { platform: files.platform, hasProgram: files.hasProgram, variables, config: config.current() };
      const byName = new Map<string, Owned>();
      const found: Diagnostic[] = [];
      for (const plugin of entries) {
        const { rootDir, manifest, enablement } = plugin;
        if (!enablement.enabled || plugin.problem || !manifest.skills?.length) continue;
        const warn = (code: (typeof SKILL_CODES)[number], message: string, dir?: string): void => {
          const location = dir === undefined ? undefined : { file: resolvePath(dir, SKILL_FILE) };
          found.push(about(plugin, "warn", { code, message, fix: promptCodes[code][1], location }));
        };
        if (!rootDir) {
          warn("skill_invalid", "It lists skills, but was handed in without a folder.");
          continue;
        }
        const { folders, problems } = yield* files.findSkills(rootDir, manifest.skills);
        found.push(...problems.map((problem) => about(plugin, "warn", problem)));
        for (const folder of folders) {
          const skill = Either.merge(skillOf(folder));
          if (typeof skill === "string") warn("skill_invalid", skill, folder.dir);
          else if (skill.isForModel && getIn(settings, ["entries", skill.key, "enabled"]) !== false) {
            const { name, dir } = skill;
            const unmet = unmetNeeds(skill, settings, machine);
            const first = byName.get(name.toLowerCase());
            if (unmet.length > 0) warn("skill_unavailable", `The skill ${name} needs ${unmet.join(", ")}.`, dir);
            else if (first) warn("skill_shadowed", `The plugin "${first.pluginId}" already has a skill ${name}.`, dir);
            else byName.set(name.toLowerCase(), { ...skill, pluginId: plugin.id });
          }
        }
      }
      reporter.revise(({ code }) => SKILL_CODES.some((own) => own === code), found);
      const skills = [...byName.values()];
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
