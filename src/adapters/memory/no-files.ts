import * as Effect from "effect/Effect";
import type { PromptFiles } from "../../services/ports/prompt-files.js";
import { lacking } from "./lacking.js";

export const noPromptFiles: PromptFiles["Type"] = {
  read: () => Effect.succeed(undefined),
  readInside: () => Effect.fail(lacking("read files")),
  findSkills: () => Effect.succeed({ folders: [], problems: [lacking("read skills")] }),
  appendInside: () => Effect.fail(lacking("write files")),
  extend: () => Effect.fail(lacking("write files")),
  remove: () => Effect.void,
  platform: "memory",
  hasProgram: () => false,
};
