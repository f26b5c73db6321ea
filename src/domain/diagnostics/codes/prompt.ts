export const promptCodes = {
  skill_invalid: [
    "A skill that a plugin lists is missing, unreadable, outside the plugin's folder, or has no description. It is not offered.",
    "Correct the file or the manifest's `skills`, and reload.",
  ],
  skill_shadowed: ["Two skills have one name. The first in load order is offered.", "Rename one of the two."],
  skill_unavailable: [
    "A skill needs a system, program, variable or setting that this host lacks. It is not offered.",
    "Supply what the message names and reload, or set `skills.entries.<name>.enabled` to false.",
  ],
  prompt_file_unreadable: [
    "A file of the workspace or of a skill cannot be read as text, so the model does not get it.",
    "Make it a readable text file of at most 2 MiB.",
  ],
  prompt_truncated: [
    "A workspace file, or the list of skills, is longer than its limit, so the model gets only a part.",
    "Shorten it, or raise the limit that the message names.",
  ],
} as const;
