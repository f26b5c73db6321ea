import { readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { promptCodes } from "../../domain/diagnostics/codes/prompt.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { SKILL_FILE, type SkillFolder } from "../../domain/prompts/skills.js";
import { frontMatterOf } from "./front-matter.js";
import { readText, reasonOf, resolveInside } from "./text-files.js";

const MAX_DEPTH = 6;
const MAX_FOLDERS = 2_000;

/** A listed path is a skill's folder, its `SKILL.md`, or a folder with skills somewhere under it. */
export const findSkills = (
  rootDir: string,
  listed: ReadonlyArray<string>,
): { folders: SkillFolder[]; problems: Problem[] } => {
  const folders: SkillFolder[] = [];
  const problems: Problem[] = [];
  const seen = new Set<string>();
  const refuse = (path: string, reason: string): void => {
    problems.push({
      code: "skill_invalid",
      message: `No skill is read from ${path}: ${reason}.`,
      fix: promptCodes.skill_invalid[1],
    });
  };

  /** Whether there was anything to offer or to report. */
  const visit = (path: string, depth: number): boolean => {
    try {
      const dir = resolveInside(rootDir, path);
      if (!statSync(dir).isDirectory()) return false;
      if (seen.has(dir) || seen.size > MAX_FOLDERS) return true;
      if (seen.add(dir).size > MAX_FOLDERS) throw new Error(`the plugin's skills have over ${MAX_FOLDERS} folders`);
      const entries = readdirSync(dir, { withFileTypes: true });
      if (entries.some(({ name }) => name === SKILL_FILE)) {
        const frontMatter = frontMatterOf(readText(resolveInside(dir, SKILL_FILE)));
        folders.push({ dir, folderName: basename(dir), frontMatter });
        return true;
      }
      const below = entries.filter(
        (entry) => depth < MAX_DEPTH && !entry.isFile() && !/^(\.|node_modules$)/.test(entry.name),
      );
      return below
        .map(({ name }) => name)
        .sort()
        .map((name) => visit(join(path, name), depth + 1))
        .includes(true);
    } catch (thrown) {
      refuse(path, reasonOf(thrown));
      return true;
    }
  };

  for (const path of listed) {
    if (!visit(basename(path) === SKILL_FILE ? dirname(path) : path, 0)) refuse(path, `it has no ${SKILL_FILE}`);
  }
  return { folders, problems };
};
