import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { SkillFolder } from "../../domain/prompts/skills.js";

/** Port: the files that a prompt is made from, the notes that a model saves, and the copies of transcripts. */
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
    /** Adds whole lines to a file, and makes it if need be. It refuses a link, and a path that leads out of `dir`. */
    readonly appendInside: (dir: string, path: string, text: string) => Effect.Effect<void, Problem>;
    /** Adds to a file of `size` bytes, and gives its new size, or nothing if it has another. With 0 it starts anew. */
    readonly extend: (path: string, size: number, text: string) => Effect.Effect<number | undefined, Problem>;
    readonly remove: (path: string) => Effect.Effect<void, Problem>;
    readonly platform: string;
    readonly hasProgram: (name: string) => boolean;
  }
>() {}
