import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { getIn } from "../../domain/data.js";
import { promptCodes } from "../../domain/diagnostics/codes/prompt.js";
import { about, type Diagnostic } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { SKILL_FILE, type Skill, skillOf, unmetNeeds } from "../../domain/prompts/skills.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Environment } from "../../services/ports/environment.js";
import { PromptFiles } from "../../services/ports/prompt-files.js";

export type OwnedSkill = Skill & { readonly pluginId: string };

export type SurveyNeeds = Environment | HostConfig | PromptFiles;

export const SKILL_CODES = ["skill_invalid", "skill_shadowed", "skill_unavailable"] as const;

/** Reads the enabled plugins' skills: those that can be offered, and what is wrong with the others. No plugin is loaded. */
export const surveySkills = Effect.fnUntraced(function* (entries: ReadonlyArray<CatalogEntry>) {
  const { variables, resolvePath } = yield* Environment;
  const config = yield* HostConfig;
  const files = yield* PromptFiles;
  const settings = config.settings.skills;
  const machine = { platform: files.platform, hasProgram: files.hasProgram, variables, config: config.current() };
  const byName = new Map<string, OwnedSkill>();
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
  return { skills: [...byName.values()], diagnostics: found };
});
