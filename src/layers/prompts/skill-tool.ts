import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import { SKILL_FILE, SKILL_TOOL, type Skill } from "../../domain/prompts/skills.js";
import type { PromptFiles } from "../../services/ports/prompt-files.js";

/** A long file comes in pages, so that no part of it is lost to the limit on a tool's result. */
const PAGE_CHARS = 12_000;

const parameters = {
  type: "object",
  properties: {
    name: { type: "string", description: "The skill's name." },
    path: {
      type: "string",
      description: `Another file of the skill, relative to its folder. By default ${SKILL_FILE}.`,
    },
    page: { type: "integer", minimum: 1, description: "For a long file. By default 1." },
  },
  required: ["name"],
};

export const skillTool = (skills: ReadonlyArray<Skill>, files: PromptFiles["Type"]): AnyAgentTool => ({
  name: SKILL_TOOL,
  label: "Read a skill",
  description: "Reads a skill's instructions, or a file that they refer to.",
  parameters,
  execute: async (_id, params) => {
    const { name, path: given, page = 1 } = params as { name: string; path?: string; page?: number };
    const skill = skills.find((other) => other.name.toLowerCase() === name.trim().toLowerCase());
    if (!skill)
      throw new Error(`There is no such skill. The skills are: ${skills.map((other) => other.name).join(", ")}.`);
    const path = given?.replace(/^\{baseDir\}\//, "") || SKILL_FILE;
    const read = await Effect.runPromise(Effect.either(files.readInside(skill.dir, path)));
    const whole = Either.getOrThrowWith(read, ({ message }) => new Error(message)).replaceAll(
      "{baseDir}",
      () => skill.dir,
    );
    const pages = Math.max(1, Math.ceil(whole.length / PAGE_CHARS));
    if (page > pages) throw new Error(`${path} ends with page ${pages}.`);
    const edge = (at: number): number => at + Number(/[\udc00-\udfff]/.test(whole.charAt(at)));
    const more = page < pages ? `\n\n[Page ${page} of ${pages}. Ask for page ${page + 1} to go on.]` : "";
    const text = whole.slice(edge((page - 1) * PAGE_CHARS), edge(page * PAGE_CHARS)) + more;
    return { content: [{ type: "text", text }], details: { skill: skill.name, path, page, pages } };
  },
});
