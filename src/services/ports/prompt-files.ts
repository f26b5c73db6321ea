import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { SkillFolder } from "../../domain/prompts/skills.js";

/** Port: the files that a prompt is made from. It only reads. */
export class PromptFiles extends Context.Tag("chela/PromptFiles")<
  PromptFiles,
  {
    /** Nothing if there is no such file. One that has not changed costs a single stat. */
    readonly read: (path: string) => Effect.Effect<string | undefined, Problem>;
    /** It refuses a path that leads out of `dir`, by a link or otherwise. */
    readonly readInside: (dir: string, path: string) => Effect.Effect<string, Problem>;
    /** The skills at or under each listed path of a plugin's folder. */
    readonly findSkills: (
      rootDir: string,
      listed: ReadonlyArray<string>,
    ) => Effect.Effect<{ readonly folders: ReadonlyArray<SkillFolder>; readonly problems: ReadonlyArray<Problem> }>;
    readonly platform: string;
    readonly hasProgram: (name: string) => boolean;
  }
>() {}
